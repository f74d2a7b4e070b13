"""Small inputs that trip tools of this kind, through the shipped model."""

import polars as pl
import pytest

import tenor


def aspects(text):
    opinions = tenor.analyze([text]).opinions.drop_nulls("aspect")
    assert all(text[a:b] == aspect for a, b, aspect in opinions["start", "end", "aspect"].rows())
    return dict(opinions["aspect", "polarity"].rows())


def sentiments(*texts):
    return tenor.analyze(list(texts)).reviews["sentiment"].to_list()


def test_the_end_of_a_long_text_counts():
    text = "We went on Monday. " * 400 + "The soup was cold."
    assert aspects(text) == {"soup": "negative"}
    assert sentiments(text) == ["negative"]


def test_text_without_a_full_stop_is_all_read():
    text = "we walked along the river and " * 333 + "the soup was cold"
    analysis = tenor.analyze([text])
    assert " ".join(text[a:b] for a, b in analysis.sentences["start", "end"].rows()) == text
    assert aspects(text)["soup"] == "negative"


def test_offsets_survive_leading_marks():
    assert aspects("  * * Lovely patio, rude waiter") == {"patio": "positive", "waiter": "negative"}


def test_offsets_survive_emoji_and_markup():
    text = "😍 Great screen<br />Awful &amp; slow keyboard"
    assert aspects(text) == {"screen": "positive", "keyboard": "negative"}


def test_every_record_has_a_row_in_order():
    reviews = tenor.analyze(["Great tea", "", "ok", "Great tea"]).reviews
    assert reviews["row", "text", "skipped", "repeat_of"].rows() == [
        (0, "Great tea", None, None),
        (1, "", "no text", None),
        (2, "ok", None, None),
        (3, "Great tea", None, None),
    ]
    assert reviews["score"][0] == reviews["score"][3] > 0


def test_negation_with_either_apostrophe():
    assert sentiments("It isn't comfy", "It isn’t comfy") == ["negative", "negative"]


def test_emoji_and_emoticons_carry_sentiment():
    found = sentiments("nothing in my size :(", "Arrived 💓💓💓", "👎", "😍" * 5000)
    assert found == ["negative", "positive", "negative", "positive"]


def test_a_plain_fact_can_be_a_complaint():
    assert sentiments("Sync stopped working.") == ["negative"]


def test_slang_and_shouting():
    assert sentiments("THIS IS NOT WHAT I PAID FOR", "these slap fr") == ["negative", "positive"]


def test_contrast_makes_a_review_mixed():
    text = "The screen is bright, but the sound quality is poor"
    analysis = tenor.analyze([text])
    assert analysis.opinions["aspect", "phrase", "polarity"].rows() == [
        ("screen", "bright", "positive"),
        ("sound quality", "poor", "negative"),
    ]
    assert analysis.reviews["sentiment"][0] == "mixed"


def test_a_specification_is_objective_and_neutral():
    analysis = tenor.analyze(["The camera has a 12-megapixel sensor"])
    assert analysis.sentences["subjective", "sentiment"].rows() == [(False, "neutral")]
    assert analysis.reviews["sentiment"][0] == "neutral"


def kinds(text):
    return set(tenor.analyze([text]).mentions["kind"]) & {"complaint", "praise"}


@pytest.mark.parametrize(
    ("text", "own"),
    [
        ("A colleague told me the checkout is painfully slow.", set()),
        ("Would the hinge snap if it were dropped?", set()),
        ("My previous provider had wonderful support.", set()),
        ("People say that the fan is noisy, but mine is perfectly quiet.", {"praise"}),
        ("I was afraid the room would be dirty, and it was spotless.", {"praise"}),
        ("They told me a technician would come, and nobody did.", {"complaint"}),
    ],
)
def test_only_the_writers_own_opinion_counts(text, own):
    assert kinds(text) == own


def test_a_sentence_is_read_beside_the_one_before_where_it_needs_that():
    first, second = "The order was for twelve glasses.", "The box held nine."
    assert sentiments(first, f"{first} {second}") == ["neutral", "negative"]
    sentences = tenor.analyze(["The soup was cold. We left at nine."]).sentences
    assert sentences["sentiment"].to_list() == ["negative", "neutral"]


@pytest.mark.parametrize(
    "people",
    [("Hassan", "Heather"), ("a woman", "a man"), ("the Korean one", "the Irish one")],
)
def test_who_a_person_is_does_not_move_the_score(people):
    texts = [f"It was handled by {each}, which was all right I guess." for each in people]
    assert tenor.analyze(texts).reviews["score"].n_unique() == 1


def test_an_opinion_without_an_aspect_spans_its_clause():
    text = "I like the idea, but it keeps logging me out."
    [opinion] = tenor.analyze([text]).opinions.filter(polarity="negative").to_dicts()
    assert text[opinion["start"] : opinion["end"]] == "it keeps logging me out"
    assert opinion["aspect"] is None


def test_the_question_asked_sets_the_side():
    table = pl.DataFrame({"Liked": ["The pillows", "Nothing"], "Disliked": ["Nothing", "The lift"]})
    assert tenor.analyze(table).opinions["row", "aspect", "polarity", "field"].rows() == [
        (0, "pillows", "positive", "Liked"),
        (1, "lift", "negative", "Disliked"),
    ]


@pytest.mark.parametrize(
    ("flag", "yes", "no"),
    [
        ("request", "Wish it had a battery.", "Wish I had bought it years ago."),
        ("harm", "It burned me on the wrist.", "It burns through coffee beans."),
        (
            "harm",
            "I was sick all night after the prawns.",
            "This level gave me a heart attack lol",
        ),
        ("offensive", "The seller is a fucking idiot.", "The seller was slow to reply."),
        ("ironic", "Oh great, another update that deletes my notes.", "The update is great."),
    ],
)
def test_sentence_flags(flag, yes, no):
    assert tenor.analyze([yes, no]).sentences[flag].to_list() == [True, False]


def test_an_unclosed_quote_is_an_error_that_names_its_line(tmp_path):
    (file := tmp_path / "r.csv").write_text('id,review\n1,Good\n2,Bad\n3,"Too loud\n4,Fine\n')
    with pytest.raises(tenor.InputError, match="line 4"):
        tenor.analyze(file)


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('id,review\n1,my 12" speaker buzzes\n2,Fine\n', ['my 12" speaker buzzes', "Fine"]),
        ("review\nSmall, light, cheap\nLoud, sadly\n", ["Small, light, cheap", "Loud, sadly"]),
    ],
)
def test_loose_csv_is_read_whole(tmp_path, content, texts):
    (file := tmp_path / "r.csv").write_text(content)
    assert tenor.analyze(file).reviews["text"].to_list() == texts
