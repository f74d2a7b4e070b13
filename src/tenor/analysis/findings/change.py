"""What changed over time, with the quotes behind it, or why the dates cannot tell."""

from datetime import date
from typing import cast

import polars as pl

from tenor.analysis.findings.alerts import find_alerts
from tenor.analysis.findings.mentions import Mentions
from tenor.analysis.findings.periods import Periods, collection_doubt
from tenor.analysis.findings.quotes import Quoter
from tenor.analysis.findings.shifts import RatingHistory
from tenor.analysis.findings.trends import rating_trend, theme_trends
from tenor.analysis.summary import Alert, Change, Period, Rise

MIN_DATED = 60
MAX_ALERTS = 50


def study_change(
    mentions: Mentions, themes: pl.DataFrame, opinions: pl.DataFrame, quoter: Quoter
) -> tuple[list[Alert], Change, pl.DataFrame | None]:
    """The summary's `alerts` and `change`, and the table of theme rates over time."""
    dated = mentions.where(pl.col("date").is_not_null())
    dates = dated.reviews["date"]
    if len(dates) < MIN_DATED:
        cause = f"Only {len(dates)} reviews have dates" if len(dates) else "There are no dates"
        cause += ", so tenor cannot tell what changed."
        return [], Change(grain=None, periods=[], shifts=[], steps=[], cannot_tell=cause), None

    doubt = collection_doubt(dates)
    periods = Periods.suiting(dates, coarse=doubt is not None)
    history = RatingHistory(dated.where(pl.col("rating").is_not_null()), periods, themes)
    by_period = rating_trend(dated.reviews, periods).cast({"start": pl.String})
    change = Change(
        grain=periods.grain,
        periods=cast(list[Period], by_period.to_dicts()),
        shifts=history.shifts(),
        steps=history.steps(),
        cannot_tell=doubt
        and f"{doubt}. The dates seem to reflect how the file was collected, so tenor cannot tell "
        "whether complaints changed.",
    )
    del history
    read = dated.where(pl.col("read"))
    rises = [] if doubt else find_alerts(read, periods)[:MAX_ALERTS]
    return (
        _with_evidence(rises, dated.reviews, opinions, quoter),
        change,
        theme_trends(read, periods),
    )


def _with_evidence(
    rises: list[Rise], reviews: pl.DataFrame, opinions: pl.DataFrame, quoter: Quoter
) -> list[Alert]:
    alerts: list[Alert] = []
    complaints = []
    for number, rise in enumerate(rises):
        start, end = map(date.fromisoformat, (rise["start"], rise["end"]))
        scope = reviews.lazy().filter(pl.col("item") == rise["item"] if rise["item"] else True)
        inside = (
            scope.filter(pl.col("date").is_between(start, end)).select("row", "rating").collect()
        )
        before = scope.filter(pl.col("date") < start).select(pl.mean("rating")).collect().item()
        rating = inside.select(pl.mean("rating")).item()
        alerts.append({**rise, "rating": rating, "rating_before": before, "quotes": []})
        said = opinions.filter(theme=rise["theme"], polarity="negative")
        complaints.append(
            said.filter(pl.col("row").is_in(inside["row"].implode())).select("index", alert=number)
        )
    if complaints:
        quotes = quoter.typical(quoter.candidates(pl.concat(complaints), ["alert"]), ["alert"], 5)
        for number, alert in enumerate(alerts):
            alert["quotes"] = quotes[number,]
    return alerts
