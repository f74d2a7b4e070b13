import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenor.segmentation.cleaning import clean, readable
from tenor.segmentation.language import other_language
from tenor.segmentation.records import FOREIGN, TEMPLATE, Column, split_record
from tenor.segmentation.sentences import MAX_BYTES, sentence_spans

noisy = st.lists(
    st.text(max_size=8)
    | st.sampled_from(["<br />", "&amp;", "😍", "👍🏽 ", "sooo", "!!!!!", ". The ", "\r\n", " n't"])
    | st.sampled_from(["word ", "한국어" * 60, "x y" * 200, "<b>", "https://a.example/b "]),
    max_size=12,
).map("".join)


def sentences(text, one_sided=False):
    found, *_ = split_record(text, [len(text)], [Column(one_sided)])
    return [text[slice(*each.locate(0, len(each.text)))] for each in found]


@given(noisy)
def test_sentences_hold_every_character_once_and_fit_the_encoder(text):
    cleaned = clean(text).text
    pieces = [cleaned[start:end] for start, end in sentence_spans(cleaned)]
    assert "".join("".join(pieces).split()) == "".join(cleaned.split())
    assert all(0 < len(piece.encode()) <= MAX_BYTES for piece in pieces)


@given(noisy, noisy)
def test_a_word_is_found_in_the_text_as_read_whatever_surrounds_it(before, after):
    text = f"{before} QUARTZ {after}"
    cleaned = clean(text)
    at = cleaned.text.index("QUARTZ")
    assert cleaned.original_span(at, at + 6) == (len(before) + 1, len(before) + 7)


@pytest.mark.parametrize(
    "parts",
    [
        ["Love it!!! ", "would buy again"],
        ["It broke.", "Then it leaked."],
        ["it broke. ", "then it leaked"],
        ["Waited and waited... ", "Nothing came."],
        ["Great tea 😍 ", "Awful box"],
        ["Too small\n", "The seams split"],
        ["Dr. Lee and Mrs. Park were kind. :) ", "We got tea, jam etc. for free."],
        ["Bed was soft and clean ", "The staff were kind"],
        ["A hard-wrapped line that\ngoes on here."],
    ],
)
def test_sentences_break_where_reviewers_end_them(parts):
    assert sentences("".join(parts)) == [part.strip() for part in parts]


def test_emoji_reach_the_model_as_names_without_repeats_or_skin_tones():
    assert clean("ok 👍🏽👍🏽 💔").text == "ok «thumbs up, broken heart»"


def test_angle_brackets_that_are_not_markup_stay():
    text = "it costs <a lot less than> the other <3"
    assert clean(text).text == readable(text) == text


@pytest.mark.parametrize("text", ["Five Stars", "No Negative", " N/A "])
def test_template_text_alone_is_skipped(text):
    assert split_record(text, [len(text)], [Column()])[:2] == ([], TEMPLATE)


def test_template_text_around_a_review_is_left_out():
    assert sentences("✅ Trip Verified |  Cramped seats. Read more") == ["Cramped seats."]


@pytest.mark.parametrize("one_sided", [False, True])
def test_a_non_answer_is_skipped_under_any_header(one_sided):
    for text in ("Nothing at all!", "idk", "--", "No cons.", "no further comments", "N.A.", "??"):
        assert split_record(text, [len(text)], [Column(one_sided)])[:2] == ([], TEMPLATE)
    for text in ("Nothing worked", "No signal", "Not sure it is safe", "10/10", ":)"):
        assert sentences(text, one_sided) == [text]


def test_a_german_letter_keeps_its_abbreviations_and_loses_its_form():
    text = "Guten Tag,\ndie Tür bzw. ihr Schloss klemmt.\nMit freundlichen Grüßen\nKim Muster"
    found, *_ = split_record(text, [len(text)], [Column()], "de")
    assert [each.text for each in found] == ["die Tür bzw. ihr Schloss klemmt."]


def test_no_complaints_is_praise_unless_complaints_were_asked_for():
    assert sentences("No complaints so far", one_sided=True) == []
    assert sentences("No complaints so far") == ["No complaints so far"]


def test_a_title_cut_from_the_body_is_read_once():
    title, body = "The strap came loose on the ...", "The strap came loose on the first day."
    found, *_ = split_record(f"{title}\n{body}", [len(title), len(body)], [Column(), Column()])
    assert [(each.field, each.text) for each in found] == [(1, body)]


@pytest.mark.parametrize(
    "text",
    [
        "Le colis est arrivé cassé et personne ne répond.",
        "Muy buen producto, llegó a tiempo.",
        "Het is een goed product maar de levering was te laat.",
        "очень плохо",
        "很好用",
    ],
)
def test_other_languages_are_not_split_as_english(text):
    assert split_record(text, [len(text)], [Column()])[:2] == ([], FOREIGN)


@pytest.mark.parametrize(
    "text",
    [
        "ok",
        "meh",
        "Fab",
        "Super duper",
        "Nice al dente pasta",
        "10/10",
        "SOLID TUNER, FAST",
        "A+++",
    ],
)
def test_short_english_is_not_taken_for_another_language(text):
    assert not other_language(text)


def test_a_terminals_colour_codes_are_no_part_of_the_text():
    text = "It is \x1b[1;31mbad\x1b[0m now"
    assert clean(text).text == readable(text) == "It is bad now"


def test_a_japanese_sentence_ends_at_its_stop_though_a_number_follows():
    first, second = "蓋がすぐに外れる。", "3回使っただけです。"
    assert sentence_spans(first + second, "ja") == [(0, len(first)), (len(first), 19)]
