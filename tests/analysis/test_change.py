import re
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy import sparse

from tenor.analysis.findings.alerts import find_alerts
from tenor.analysis.findings.impact import theme_table
from tenor.analysis.findings.periods import Periods, collection_doubt
from tenor.analysis.findings.shifts import Priced, RatingHistory
from tenor.analysis.findings.tally import Tally
from tenor.report.findings import cause
from tenor.report.findings import shift as in_words

MONTH = np.repeat(np.arange(1, 13), 300)


def corpus(lid_rate, cheap_share=0.5, seed=0):
    """A year of two products. Complaints of the lid cost two stars, and the cheap one has more."""
    random = np.random.default_rng(seed)
    cheap = random.random(len(MONTH)) < cheap_share
    rates = np.stack([lid_rate(cheap) + 0 * MONTH, 0.02 + 0.2 * cheap], 1)
    complaints = random.random(rates.shape) < rates
    reviews = pl.DataFrame(
        {
            "row": np.arange(len(MONTH)),
            "date": [date(2025, month, 1 + at % 28) for at, month in enumerate(MONTH)],
            "item": np.where(cheap, "cheap", "dear"),
            "rating": 4.5 - 0.6 * cheap - complaints @ [2, 0.5] + random.normal(0, 0.5, len(MONTH)),
            "length": random.integers(20, 400, len(MONTH)),
        }
    ).with_columns(read=True, segment=pl.lit(None, pl.String))
    sides = complaints, np.zeros_like(complaints), complaints
    mentions = Tally(
        reviews, pl.DataFrame({"theme": ["lid", "noise"]}), *map(sparse.csr_array, sides)
    )
    return mentions, Periods.suiting(reviews["date"])


def as_points(mentions):
    """Each theme has one point."""
    subjects = mentions.subjects.select(
        point="p" + pl.col("theme"), name="Bad " + pl.col("theme"), theme="theme"
    )
    return replace(mentions, subjects=subjects)


def alerts_in(mentions, periods):
    return find_alerts([as_points(mentions), mentions], periods)


def overall_shift(mentions, periods):
    table = theme_table(mentions)
    points = Priced.of(as_points(mentions), table.with_columns(point="p" + pl.col("theme")))
    shifts = RatingHistory(Priced.of(mentions, table), points, periods).shifts()
    [shift] = [each for each in shifts if each["item"] is None]
    assert shift["mix"] + shift["themes"] + shift["unexplained"] == pytest.approx(shift["change"])
    return shift


@pytest.mark.parametrize(
    ("rate", "kind", "item", "end"),
    [
        (lambda cheap: 0.03 + 0.15 * (MONTH == 3), "jump", None, "2025-03-31"),
        (lambda cheap: 0.03 + 0.3 * (MONTH == 3) * cheap, "jump", "cheap", "2025-03-31"),
        (lambda cheap: 0.08 * (MONTH >= 10), "new", None, "2025-12-31"),
        (lambda cheap: 0.02 + MONTH**3 / 9000, "drift", None, "2025-12-31"),
    ],
)
def test_one_event_gives_one_alert(rate, kind, item, end):
    [alert] = alerts_in(*corpus(rate))
    assert (alert["theme"], alert["kind"], alert["item"], alert["end"]) == ("lid", kind, item, end)
    assert alert["name"] == "Bad lid"


def test_a_rise_too_small_for_the_search_is_found_where_the_rating_fell():
    found = []
    for seed in range(10):
        mentions, periods = corpus(lambda _: 0.05 + 0.022 * (MONTH >= 10), seed=seed)
        fall = {"item": None, "start": "2025-10-01", "end": "2025-12-31", "change": -0.3, "mix": 0}
        found.append([len(find_alerts([mentions], periods, each)) for each in ([], [fall])])
    searched, pointed = np.sum(found, 0)
    assert pointed >= searched + 3


def test_steady_complaints_rarely_raise_an_alert():
    assert sum(bool(alerts_in(*corpus(lambda _: 0.05, seed=seed))) for seed in range(40)) <= 2


def test_a_new_mix_of_products_is_reported_as_that():
    mentions, periods = corpus(lambda _: 0.05, np.where(MONTH >= 7, 0.9, 0.1))
    assert alerts_in(mentions, periods) == []
    shift = overall_shift(mentions, periods)
    assert shift["mix"] / shift["change"] == pytest.approx(1, abs=0.1)


def test_a_fall_is_traced_to_its_theme():
    shift = overall_shift(*corpus(lambda _: 0.03 + 0.3 * (MONTH == 3)))
    assert (shift["start"], shift["by_theme"][0]["theme"]) == ("2025-03-01", "lid")
    assert shift["themes"] / shift["change"] == pytest.approx(1, abs=0.15)


def test_a_sentence_names_only_what_explains_its_claim():
    shift = overall_shift(*corpus(lambda _: 0.03 + 0.3 * (MONTH == 3)))
    assert cause(shift).endswith("goes with more reviews saying “Bad lid”.")
    spread = [{"theme": name, "stars": 0.09} for name in ("service", "price")]
    rise = shift | {"change": 1.46, "mix": 0, "themes": 0.9, "by_theme": spread, "by_point": []}
    assert cause(rise) == "No one point or theme accounts for much of it."


def test_a_shift_that_comes_with_a_flood_of_short_reviews_says_so():
    mentions, periods = corpus(lambda _: 0.05)
    summary = {"change": {"grain": "month"}, "rating_scale": (1, 5)}
    is_late = pl.col("date").dt.month() > 6
    reviews = mentions.reviews.with_columns(pl.col("rating") + is_late)
    assert "suddenly" not in in_words(
        overall_shift(replace(mentions, reviews=reviews), periods), summary
    )
    reviews = reviews.with_columns(pl.col("length") // (1 + 3 * is_late))
    flooded = replace(mentions, reviews=reviews).where(is_late | (pl.col("row") % 3 == 0))
    assert re.search(
        r"became 3.0 times as many and 2\d% as long",
        in_words(overall_shift(flooded, periods), summary),
    )


def test_themes_are_ranked_by_cost_or_else_by_complaints():
    mentions, _ = corpus(lambda _: 0.06)
    table = theme_table(mentions)
    assert table["theme"].to_list() == ["lid", "noise"]
    assert table["impact"].to_list() == pytest.approx([-2, -0.5], abs=0.1)
    unrated = mentions.reviews.with_columns(rating=pl.lit(None, pl.Float64))
    table = theme_table(replace(mentions, reviews=unrated))
    assert table["theme", "impact"].rows() == [("noise", None), ("lid", None)]


def test_dates_piled_on_the_day_of_scraping_are_doubted():
    year = pl.date_range(date(2025, 1, 1), date(2025, 12, 31), eager=True).alias("date")
    assert collection_doubt(year) is None
    assert "2025-12-31" in collection_doubt(year.extend_constant(date(2025, 12, 31), 300))


@pytest.mark.parametrize(
    ("days", "grain"), [(10, "day"), (70, "week"), (700, "month"), (9000, "year")]
)
def test_the_grain_suits_the_span(days, grain):
    dates = pl.Series(np.linspace(0, days, 3000).astype(int)).cast(pl.Date)
    assert Periods.suiting(dates).grain == grain
