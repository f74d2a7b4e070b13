import json
import re

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import tenor
from tenor.models.int8 import Int8Encoder


def test_the_planted_story_leads(example):
    [shift] = [each for each in example.summary["change"]["shifts"] if each["item"]]
    assert (shift["item"], shift["by_theme"][0]["theme"]) == ("Halo Headphones", "battery")
    assert (shift["start"], shift["end"]) == ("2026-07-01", "2026-08-31")
    worst = example.points.row(0, named=True)
    causes = {each["point"]: each["name"] for each in shift["by_point"][:2]}
    assert worst["theme"] == "battery" and worst["point"] in causes
    assert all(re.search("(?i)battery|firmware", name) for name in causes.values())
    assert worst["impact_high"] < 0 and example.themes.filter(theme="battery")["impact_high"][0] < 0


def test_tables_keep_the_input_and_join_on_row(example):
    reviews = example.reviews
    assert reviews["row"].to_list() == list(range(320))
    assert reviews["review_id", "product"].row(0) == ("r001", "Brio Kettle")
    assert set(example.opinions["theme"].drop_nulls()) <= set(example.themes["theme"])
    assert set(example.opinions["field"]) == {"title", "review"}
    assert set(example.sentences["row"]) == set(reviews.filter(pl.col("skipped").is_null())["row"])
    assert reviews.filter(pl.col("rating") < 3)["score"].mean() < -0.3
    assert reviews.filter(pl.col("rating") > 3)["score"].mean() > 0.3


def test_a_new_complaint_is_the_first_alert_with_its_quotes(example_file):
    added = pl.Series([" It arrived rusty.", " The rust is awful.", ""] * 107)[:320]
    in_march = pl.col("date").str.starts_with("2026-03")
    review = pl.when(in_march).then(pl.col("review") + added).otherwise("review")
    analysis = tenor.analyze(pl.read_csv(example_file).with_columns(review))
    alert = analysis.summary["alerts"][0]
    assert alert["theme"].startswith("rust")
    assert (alert["kind"], alert["start"], alert["end"]) == ("new", "2026-03-01", "2026-03-31")
    assert {quote["date"][:7] for quote in alert["quotes"]} == {"2026-03"}
    assert "appeared, Mar 2026" in analysis.report()


def test_rows_repeated_by_the_export_change_no_finding(example, example_file):
    table = pl.read_csv(example_file)
    doubled = tenor.analyze(pl.concat([table, table.head(99)]))
    assert doubled.reviews["repeat_of"].drop_nulls().to_list() == list(range(99))
    assert_frame_equal(doubled.themes, example.themes)
    assert doubled.summary["suspects"] == example.summary["suspects"]


def test_results_do_not_depend_on_the_batch_the_cores_or_the_rating(example, example_file):
    rows = list(range(0, 320, 7))
    some = pl.read_csv(example_file)[rows].select("title", "review")
    alone = tenor.analyze(some, workers=1, languages="english")
    for name, dropped in (
        ("sentences", []),
        ("opinions", ["theme"]),
        ("mentions", ["point", "theme"]),
    ):
        together = getattr(example, name).filter(pl.col("row").is_in(rows))
        assert_frame_equal(
            getattr(alone, name).drop("row", *dropped),
            together.drop("row", *dropped),
            check_exact=True,
        )
    assert alone.reviews["score"].to_list() == example.reviews["score"][rows].to_list()


def test_findings_are_the_same_on_every_run(example, example_file):
    again = tenor.analyze(example_file, workers=1)
    assert again.summary == example.summary


def test_a_repeated_sentence_is_encoded_once(monkeypatch):
    monkeypatch.setattr("tenor.analysis.extraction.BATCH_CHARACTERS", 200)
    encoded = []

    class Counting(Int8Encoder):
        def __call__(self, ids):
            encoded.extend(ids)
            return super().__call__(ids)

    monkeypatch.setattr("tenor.models.background.open_encoder", lambda model, _: Counting(model, 1))
    assert len(tenor.analyze(["Great tea. Poor box."] * 50).sentences) == 100
    # Each sentence by the opinion model, and the passage by the meaning model.
    assert len(encoded) == 2 + 1


@settings(max_examples=15)
@given(st.lists(st.text(max_size=12), min_size=3, max_size=3))
def test_spans_slice_any_unicode_text(noise):
    text = f"{noise[0]} The staff were very rude {noise[1]} but the food is great {noise[2]}"
    opinions = tenor.analyze([text]).opinions
    assert {"staff", "food"} <= {
        word for each in opinions["aspect"].drop_nulls() for word in each.split()
    }
    for row in opinions.to_dicts():
        assert row["aspect"] in (None, text[row["start"] : row["end"]])
        assert row["phrase"] in (None, text[row["phrase_start"] : row["phrase_end"]])


def test_input_columns_make_way_for_results():
    table = pd.DataFrame({"review": ["Lovely room"], "score": [5], "sentiment": ["x"]})
    reviews = tenor.analyze(table).reviews
    assert reviews["input_score", "input_sentiment", "sentiment"].row(0) == (5, "x", "positive")


@pytest.mark.parametrize("texts", [[""], ["ok"], ["很好用"], ["\x00"], ["[SEP]"]])
def test_next_to_nothing_still_gives_a_report(tmp_path, texts):
    analysis = tenor.analyze(texts, tmp_path, xlsx=True)
    assert len(analysis.reviews) == 1
    assert "There are no dates" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_saved_analysis_opens_whole(example, tmp_path):
    example.save(tmp_path)
    loaded = tenor.load(tmp_path)
    for name in (
        "reviews",
        "sentences",
        "opinions",
        "mentions",
        "points",
        "point_trends",
        "point_comparison",
        "themes",
        "trends",
        "comparison",
        "theme_terms",
    ):
        assert_frame_equal(getattr(loaded, name), getattr(example, name))
    assert loaded.summary == example.summary == json.loads((tmp_path / "summary.json").read_bytes())
    assert loaded.report() == example.report()


def test_a_sample_keeps_its_row_numbers(example, example_file):
    sampled = tenor.analyze(example_file, sample=20)
    rows = sampled.reviews["row"]
    assert len(rows) == 20
    assert sampled.reviews["text"].equals(example.reviews["text"][rows])
    assert sampled.summary["sampled_from"] == 320


def test_items_give_products_names_and_groups():
    reviews = pl.DataFrame(
        {"sku": ["007", "008"] * 12, "review": [f"The lid leaks, day {n}" for n in range(24)]}
    )
    items = pl.DataFrame({"code": ["008", "007"], "name": ["Mug", "Jug"], "brand": ["B", "A"]})
    assert set(tenor.analyze(reviews, items=items).comparison["group"]) == {"Mug", "Jug"}
    assert set(tenor.analyze(reviews, items=items, by="Brand").comparison["group"]) == {"A", "B"}
    with pytest.raises(tenor.InputError, match="No column of the --items table"):
        tenor.analyze(reviews, items=items.drop("code"))


def test_reviewers_cannot_be_compared_by_name(example_file):
    with pytest.raises(tenor.InputError, match="reviewers' names"):
        tenor.analyze(example_file, by="user")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda table: table.drop("rating"),
        lambda table: table.drop("product", "user"),
        lambda table: table.with_columns(rating=5),
        lambda table: table.with_columns(date=pl.lit("2026-01-01")),
        lambda table: table.with_columns(
            pl.when(pl.int_range(pl.len()) % step > 0).then(name)
            for name, step in (("rating", 2), ("date", 5), ("product", 3), ("user", 7))
        ),
        lambda table: table.with_columns(review=pl.lit("очень плохо")),
    ],
    ids=["no rating", "no product", "one rating", "one date", "gaps", "nothing readable"],
)
def test_thin_data_shows_what_it_supports(example_file, tmp_path, spoil):
    table = spoil(pl.read_csv(example_file).gather_every(3).drop("title"))
    summary = tenor.analyze(table, tmp_path, text="review").summary
    assert summary["counts"]["analyzed"] + summary["counts"]["skipped"] == len(table)
    assert (summary["rating"] is None) == ("rating" not in table.columns)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not re.search(r"\b(nan|None|inf)\b", re.sub(r"(?s)<q .*?</q>", "", page))


def test_the_headlines_figures_describe_the_same_reviews():
    table = pl.DataFrame(
        {"review": ["Awful lid", "Poor cord", None, "很好"], "stars": [1, 2, 5, 5]}
    )
    analysis = tenor.analyze(table, languages="english")
    assert (analysis.summary["counts"]["analyzed"], analysis.summary["rating"]) == (2, 1.5)
    header = re.sub(r"<.*?>", "", analysis.report().split("</header>")[0])
    assert "2 reviews · mean rating 1.50 of 5 · 100% negative" in header
    assert (
        "With 2 more rated records, whose text could not be used, the mean rating is 3.25" in header
    )


def test_rows_that_differ_only_in_the_time_of_day_are_no_repeats():
    table = pl.DataFrame(
        {"review": "Good", "user": "kim_42", "date": ["2026-03-01 09:00", "2026-03-01 17:30"]}
    )
    assert tenor.analyze(table).summary["counts"]["repeats"] == 0


def test_any_themes_file_that_tenor_writes_is_read_back(tmp_path):
    themes = {
        "page": ["title", "rating", "review", "date", "text"],
        "=lid, top": ["lid"],
        "Total": ["5"],
    }
    first = tenor.analyze(["The lid leaks"], tmp_path, themes=themes)
    again = tenor.analyze(["The lid leaks"], themes=tmp_path / "themes.csv")
    assert_frame_equal(again.theme_terms, first.theme_terms)
    assert set(again.theme_terms["theme"]) >= set(themes)


def test_a_review_scraped_twice_counts_once():
    table = pl.DataFrame({"review_id": [1, 2, 1], "review": "Good", "helpful": [0, 0, 3]})
    assert tenor.analyze(table).reviews["repeat_of"].to_list() == [None, None, 0]
