import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tenor
from tenor.statements.batch import finished, statement_spans
from tenor.statements.reader import Core


def said(text):
    return tenor.analyze([text]).mentions.select("quote", "kind").rows()


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("The zip tore off on the second day.", "complaint"),
        ("Please add a way to export my notes.", "request"),
        ("How do I change the name on my booking?", "question"),
        ("The guide explained everything clearly.", "praise"),
        ("I bought this for my nephew.", "statement"),
    ],
)
def test_each_statement_has_its_kind(text, kind):
    assert said(text) == [(text, kind)]


def cores_in(sentence, texts):
    spans = ((start := sentence.index(each), start + len(each)) for each in texts)
    return [Core(0, *span, 1, 0, 0, [], b"") for span in spans]


def test_a_sentence_that_says_two_things_is_cut_between_them():
    assert said("The screen is lovely and bright, but the battery dies by noon.") == [
        ("The screen is lovely and bright", "praise"),
        ("the battery dies by noon.", "complaint"),
    ]


@pytest.mark.parametrize(
    ("sentence", "cores", "statements"),
    [
        (
            "a big flat with a lovely balcony",
            ["big flat", "lovely balcony"],
            ["a big flat", "with a lovely balcony"],
        ),
        (
            "no room for my legs at all",
            ["no room for my", "legs at all"],
            ["no room for my legs at all"],
        ),
    ],
)
def test_no_statement_ends_in_the_middle_of_a_phrase(sentence, cores, statements):
    marked = cores_in(sentence, cores)
    assert [
        sentence[a:b] for a, b in statement_spans(sentence, finished(sentence, marked))
    ] == statements


@pytest.mark.parametrize(
    ("sentence", "cores", "statements"),
    [
        (
            "箱が潰れていたので返品しました。",
            ["箱が潰", "返品しました"],
            ["箱が潰れていたので返品しました。"],
        ),
        (
            "箱が潰れていて、説明書もありません。",
            ["箱が潰れて", "説明書もありません"],
            ["箱が潰れていて", "説明書もありません。"],
        ),
        ("盒子压坏了 说明书也没有", ["盒子压坏", "也没有"], ["盒子压坏了", "说明书也没有"]),
    ],
)
def test_a_script_without_spaces_is_cut_only_at_a_mark_or_a_space(sentence, cores, statements):
    whole = finished(sentence, cores_in(sentence, cores), is_english=False)
    spans = statement_spans(sentence, whole, is_english=False)
    assert [sentence[start:end] for start, end in spans] == statements


def test_a_sentence_that_only_adds_to_the_last_belongs_with_it():
    text = "The map freezes when I zoom in. It happens every time."
    assert said(text) == [(text, "complaint")]


def test_a_column_that_asks_for_one_side_gives_its_answers_that_kind():
    table = pl.DataFrame({"pros": ["The canteen and the parking"], "cons": ["The night shifts"]})
    kinds = dict(tenor.analyze(table).mentions.select("quote", "kind").rows())
    assert kinds.pop("The night shifts") == "complaint"
    assert set(kinds.values()) == {"praise"}


@settings(max_examples=20)
@given(st.lists(st.text(max_size=15), min_size=3, max_size=3))
def test_mentions_slice_any_text_in_order_and_never_overlap(noise):
    text = f"{noise[0]} The staff can't be bothered {noise[1]} but the check-in is quick {noise[2]}"
    mentions = tenor.analyze([text]).mentions
    assert mentions["quote"].to_list() == [text[a:b] for a, b in mentions["start", "end"].rows()]
    assert len(mentions) and (mentions["start"][1:] >= mentions["end"][:-1]).all()
