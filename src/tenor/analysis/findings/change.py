"""What changed over time, with the quotes behind it, or why the dates cannot tell."""

from datetime import date
from typing import cast

import polars as pl

from tenor.analysis.findings.alerts import find_alerts
from tenor.analysis.findings.levels import Levels
from tenor.analysis.findings.periods import Periods, collection_doubt
from tenor.analysis.findings.quotes import Quoter
from tenor.analysis.findings.shifts import Priced, RatingHistory
from tenor.analysis.findings.trends import rating_trend, trends
from tenor.analysis.summary import Alert, Change, Period, Rise, Shift

MIN_DATED = 60
MAX_ALERTS = 50


def study_change(
    levels: Levels, quoter: Quoter
) -> tuple[list[Alert], Change, dict[str, pl.DataFrame]]:
    """The summary's `alerts` and `change`, and the tables of rates over time."""
    is_dated = pl.col("date").is_not_null()
    reviews = levels.by_theme.reviews.filter(is_dated)
    dates = reviews["date"]
    if len(dates) < MIN_DATED:
        cause = f"Only {len(dates)} reviews have dates" if len(dates) else "There are no dates"
        cause += ", so tenor cannot tell what changed."
        return [], Change(grain=None, periods=[], shifts=[], steps=[], cannot_tell=cause), {}

    doubt = collection_doubt(dates)
    periods = Periods.suiting(dates, coarse=doubt is not None)
    is_rated = is_dated & pl.col("rating").is_not_null()
    history = RatingHistory(
        Priced.of(levels.by_theme.where(is_rated), levels.themes),
        Priced.of(levels.by_point.where(is_rated), levels.points),
        periods,
    )
    by_period = rating_trend(reviews, periods).cast({"start": pl.String})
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
    _quote_shifts(change["shifts"], reviews, levels.filed, quoter)
    read = [each.where(is_dated & pl.col("read")) for each in (levels.by_point, levels.by_theme)]
    rises = [] if doubt else find_alerts(read, periods, change["shifts"])[:MAX_ALERTS]
    tables = {"point_trends": trends(read[0], periods), "trends": trends(read[1], periods)}
    return _with_evidence(rises, reviews, levels.filed, quoter), change, tables


def _quote_shifts(
    shifts: list[Shift], reviews: pl.DataFrame, filed: pl.DataFrame, quoter: Quoter
) -> None:
    """Of the points that grew with each, or else of what was said on its side at the time."""
    said = []
    for number, shift in enumerate(shifts):
        inside = _during(shift, reviews).drop_nulls("rating")
        own = filed.filter(pl.col("row").is_in(inside["row"].implode()))
        grown = [each["point"] for each in shift["by_point"] if each["is_commoner"]]
        side = pl.col("kind") == ("complaint" if shift["change"] < 0 else "praise")
        own = own.filter(pl.col("point").is_in(grown) if grown else side)
        said.append(own.with_columns(shift=number))
    quotes = quoter.typical(pl.concat(said), ["shift"], 3) if said else {}
    for number, shift in enumerate(shifts):
        shift["quotes"] = quotes.get((number,), [])


def _during(change: Rise | Shift, reviews: pl.DataFrame) -> pl.DataFrame:
    start, end = map(date.fromisoformat, (change["start"], change["end"]))
    is_of_item = pl.col("item") == change["item"] if change["item"] else True
    own = reviews.lazy().filter(is_of_item, pl.col("date").is_between(start, end))
    return own.select("row", "rating").collect()


def _with_evidence(
    rises: list[Rise], reviews: pl.DataFrame, filed: pl.DataFrame, quoter: Quoter
) -> list[Alert]:
    alerts: list[Alert] = []
    complaints = []
    for number, rise in enumerate(rises):
        start, inside = date.fromisoformat(rise["start"]), _during(rise, reviews)
        scope = reviews.lazy().filter(pl.col("item") == rise["item"] if rise["item"] else True)
        before = scope.filter(pl.col("date") < start).select(pl.mean("rating")).collect().item()
        rating = inside.select(pl.mean("rating")).item()
        alerts.append({**rise, "rating": rating, "rating_before": before, "quotes": []})
        said = (
            filed.filter(point=rise["point"])
            if rise["point"]
            else filed.filter(theme=rise["theme"], kind="complaint")
        )
        complaints.append(
            said.filter(pl.col("row").is_in(inside["row"].implode())).with_columns(alert=number)
        )
    if complaints:
        quotes = quoter.typical(pl.concat(complaints), ["alert"], 5)
        for number, alert in enumerate(alerts):
            alert["quotes"] = quotes[number,]
    return alerts
