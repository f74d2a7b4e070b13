from datetime import date, timedelta

import polars as pl
import pytest

from tenor.analysis.context import MIN_COPY_WORDS
from tenor.analysis.findings.comparison import POOLED, membership, tags_of
from tenor.analysis.findings.suspects import suspect_table, with_suspicions
from tenor.analysis.repeats import repeats_in
from tenor.corpus import read
from tenor.parts import Parts
from tenor.stats.minhash import signatures

LONG = [
    f"Review number {n} says enough that nobody else would write it by chance." for n in range(3)
]


def repeats(texts, identified=False, **columns):
    table = pl.DataFrame(
        {"text": texts, "stars": 5, **columns, **({"id": "r1"} if identified else {})}
    )
    return repeats_in(read(table, id="id" if identified else None)).to_list()


def test_short_twins_are_two_reviews_unless_the_export_repeats_rows():
    assert repeats(["Good", "Good"]) == [None, None]
    assert repeats(["Good", "Good"], identified=True) == [None, 0]
    assert repeats([*LONG, "Good"] * 2) == [None] * 4 + [0, 1, 2, 3]


@pytest.mark.parametrize("name", [None, "", "Anonymous", "A Play user", "Shop Customer", "Maria"])
def test_a_shared_or_blank_name_identifies_nobody(name):
    users = [name, name, "kim_42", "kim_42"]
    assert repeats(["Good"] * 4, user=users) == [None, None, None, 2]


def test_a_name_that_alone_has_a_crowd_of_equal_rows_identifies_nobody():
    assert repeats(["Good"] * 5, user=["Nutzer der App"] * 5) == [None] * 5


def test_a_faulty_export_loses_only_its_own_copies_of_a_short_text():
    fresh = [f"{text} And more." for text in LONG] + [f"{text} And again." for text in LONG]
    page_twice = [*LONG, "Good"] * 2 + [*fresh[:3], "Good", *fresh[3:]]
    assert repeats(page_twice) == [None] * 4 + [0, 1, 2, 3] + [None] * 7
    sorted_twice = ["Good"] * 4 + [text for text in LONG for _ in range(2)]
    assert sum(each is None for each in repeats(sorted_twice)[:4]) == 2


def test_a_line_number_does_not_hide_a_repeat_but_an_id_does():
    assert repeats([LONG[0]] * 2, column_1=["0", "1"]) == [None, 0]
    assert repeats([LONG[0]] * 2, review_id=["0", "1"]) == [None, None]


def suspects(*extra):
    days = [date(2025, 1, 1) + timedelta(n) for n in range(90)]
    usual = [{"date": day, "user": f"u{day}"} for day in days]
    base = {"text": "Fine", "rating": 5.0, "score": 0.9, "sentiment": "positive", "item": "a"}
    rows = [base | {"date": days[40], "user": None} | each for each in [*usual, *extra]]
    reviews = pl.DataFrame(rows).with_columns(row=pl.int_range(pl.len()), repeat_of=None)
    signed = reviews.select("row", signature=signatures(reviews["text"], MIN_COPY_WORDS))
    facts = with_suspicions(reviews, Parts.held(signed.drop_nulls()), (1, 5))
    return suspect_table(facts.lazy(), (1, 5)).collect()


def test_ordinary_reviews_are_not_suspect():
    assert suspects().is_empty()


def test_each_suspect_has_its_reason():
    assert suspects({"score": -0.99, "sentiment": "negative"})["row", "reason"].rows() == [
        (90, "contradiction")
    ]
    assert suspects(*[{}] * 20)["reason"].to_list() == ["burst"] * 21
    spree = [{"user": "x", "item": f"item {n}"} for n in range(9)]
    assert suspects(*spree)["reason"].to_list() == ["reviewer"] * 9


def test_the_later_of_two_copies_is_the_suspect():
    found = suspects({"text": LONG[0]}, {"text": LONG[0], "date": date(2025, 1, 2)})
    assert found.rows() == [(90, "copy", 91)]


@pytest.mark.parametrize(
    ("cells", "tags"),
    [
        (["[' Solo ', \"Kid's room, top\"]", "[]"], [["Solo", "Kid's room, top"], ["(blank)"]]),
        (["a; b", "b", None], [["a", "b"], ["b"], ["(blank)"]]),
        (["a, b", "b"], [["a", "b"], ["b"]]),
        (["Paris, France", "Lyon, France"], [["Paris, France"], ["Lyon, France"]]),
        ([["a", "a"], ["b"]], [["a"], ["b"]]),
    ],
)
def test_a_cell_may_hold_a_list_of_tags(cells, tags):
    assert tags_of(pl.Series(cells)).to_list() == tags


def test_small_groups_are_pooled_and_count_a_review_once():
    reviews = pl.DataFrame({"row": range(11), "tags": [["big"]] * 10 + [["x", "y"]]})
    assert membership(reviews)["group"].to_list() == ["big"] * 10 + [POOLED]
