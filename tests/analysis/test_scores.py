import numpy as np
import polars as pl
import pytest

import tenor
from tenor.cli.findings import findings

QUESTION = "How likely are you to recommend us?"


@pytest.fixture(scope="module")
def survey(feedback):
    """Trouble with signing in makes a detractor, and is all on the old plan. Some write nothing."""
    texts, subjects = feedback("login", "no ads", "battery", "verdict", times=6)
    answers = {"login": [2, 6, 5, 7], "no ads": [9, 10], "battery": [8, 9, 7], None: [10, 0, 9, 9]}
    answers["verdict"] = [7, 8, 3, 9]
    subjects = [*subjects, *[None] * 40]
    return pl.DataFrame(
        {
            "id": range(len(subjects)),
            "Why?": [*texts, *[None] * 40],
            QUESTION: [answers[each][at % len(answers[each])] for at, each in enumerate(subjects)],
            "plan": [
                "old" if each == "login" or at % 5 == 0 else "new"
                for at, each in enumerate(subjects)
            ],
            "date": [f"2026-0{1 + at % 4}-{10 + at % 17}" for at in range(len(subjects))],
        }
    )


def score_of(answers):
    return 100 * (np.mean(answers.to_numpy() >= 9) - np.mean(answers.to_numpy() <= 6))


def test_nps_counts_every_answer_and_prices_each_point(survey):
    analysis = tenor.analyze(survey, by="plan")
    nps = analysis.summary["nps"]
    assert nps["overall"]["score"] == pytest.approx(score_of(survey[QUESTION]))
    assert nps["overall"]["low"] < nps["overall"]["score"] - 10
    assert sum(each["answers"] for each in nps["periods"]) == len(survey)
    assert {each["group"]: each["score"] for each in nps["groups"]} == pytest.approx(
        {plan: score_of(survey.filter(plan=plan)[QUESTION]) for plan in ("old", "new")}
    )
    worst = analysis.points.row(0, named=True)
    assert worst["nps_lost"] == pytest.approx(-worst["nps_impact"] * worst["reviews"] / len(survey))
    assert worst["nps_lost"] > 10 and "points of NPS" in analysis.report()
    old = findings(analysis.summary, by_group=True).split("  old: ")[1].splitlines()
    assert "NPS −" in old[0] and f"“{worst['name']}”" in old[1]


def test_nps_is_found_beside_stars_and_not_in_a_scale_of_five(survey):
    stars = (pl.col(QUESTION) // 2).clip(1).alias("stars")
    assert tenor.analyze(survey.with_columns(stars)).summary["nps"]["overall"]["answers"] == len(
        survey
    )
    assert tenor.analyze(survey.with_columns(stars.alias(QUESTION))).summary["nps"] is None


def test_a_yes_or_no_rating_is_worded_as_a_share(survey):
    said = pl.when(pl.col(QUESTION) > 6).then(pl.lit("Yes")).otherwise(pl.lit("No"))
    analysis = tenor.analyze(
        survey.with_columns(said.alias("Would you recommend us?")).drop(QUESTION)
    )
    for text in analysis.report().split("</style>")[1], findings(analysis.summary):
        assert "percentage points" in text and "stars" not in text and "mean rating" not in text
    assert "share who recommend 75%" in analysis.report()


def test_one_real_group_is_no_comparison(survey):
    plan = pl.when(pl.col("id") < 6).then(pl.col("id").cast(pl.String)).otherwise(pl.lit("main"))
    analysis = tenor.analyze(survey.with_columns(plan=plan), by="plan")
    assert "Comparison" not in analysis.report()
    assert "Fewer than two groups" in findings(analysis.summary, by_group=True)
