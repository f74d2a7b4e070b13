"""What changed over time, with the quotes behind it, or why the dates cannot tell."""

from typing import Any

import polars as pl

from tenor.insights.alerts import find_alerts
from tenor.insights.mentions import Mentions
from tenor.insights.periods import Periods, collection_doubt
from tenor.insights.quotes import Quoter
from tenor.insights.shifts import RatingHistory
from tenor.insights.trends import rating_trend, theme_trends

MIN_DATED = 60
MAX_ALERTS = 50


def study_change(
    mentions: Mentions, themes: pl.DataFrame, opinions: pl.DataFrame, quoter: Quoter
) -> tuple[dict[str, Any], pl.DataFrame | None]:
    """The summary's `alerts` and `change`, and the table of theme rates over time."""
    dated = mentions.where(pl.col("date").is_not_null())
    dates = dated.reviews["date"]
    change: dict[str, Any] = {"grain": None, "periods": [], "shifts": [], "steps": []}
    if len(dates) < MIN_DATED:
        cause = f"Only {len(dates)} reviews have dates" if len(dates) else "There are no dates"
        change["cannot_tell"] = f"{cause}, so tenor cannot tell what changed."
        return {"alerts": [], "change": change}, None

    doubt = collection_doubt(dates)
    periods = Periods.suiting(dates, coarse=doubt is not None)
    read, rated = dated.where(pl.col("read")), dated.where(pl.col("rating").is_not_null())
    history = RatingHistory(rated, periods, themes)
    change |= {
        "grain": periods.grain,
        "periods": rating_trend(dated.reviews, periods).to_dicts(),
        "shifts": history.shifts(),
        "steps": history.steps(),
        "cannot_tell": doubt
        and f"{doubt}. The dates seem to reflect how the file was collected, so tenor cannot tell "
        "whether complaints changed.",
    }
    alerts = [] if doubt else find_alerts(read, periods)[:MAX_ALERTS]
    complaints = opinions.filter(pl.col("polarity") == "negative")
    for alert in alerts:
        scope = dated.reviews.filter(pl.col("item") == alert["item"] if alert["item"] else True)
        inside = scope.filter(pl.col("date").is_between(alert["start"], alert["end"]))
        said = complaints.filter(pl.col("theme") == alert["theme"]).join(
            inside, on="row", how="semi", maintain_order="left"
        )
        alert["rating"] = inside["rating"].mean()
        alert["rating_before"] = scope.filter(pl.col("date") < alert["start"])["rating"].mean()
        candidates = quoter.candidates(said, ["theme"])
        alert["quotes"] = quoter.typical(candidates, ["theme"], 5)[alert["theme"],]
    return {"alerts": alerts, "change": change}, theme_trends(read, periods)
