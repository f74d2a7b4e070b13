"""The rating and the rates of each point and theme, period by period."""

import numpy as np
import polars as pl

from tenor.analysis.findings.periods import Periods
from tenor.analysis.findings.tally import Tally
from tenor.stats.regression import group_sums


def rating_trend(reviews: pl.DataFrame, periods: Periods) -> pl.DataFrame:
    rating = pl.col("rating")
    return (
        reviews.group_by(start=pl.Series(periods.starts).gather(periods.number(reviews["date"])))
        .agg(
            reviews=pl.len(),
            rating=rating.mean(),
            margin=1.96 * rating.std() / rating.count().sqrt(),
        )
        .sort("start")
    )


def trends(tally: Tally, periods: Periods) -> pl.DataFrame:
    """A row for each subject and period, from reviews that were read."""
    period = periods.number(tally.reviews["date"])
    spans = pl.DataFrame(
        {
            "start": pl.Series(periods.starts, dtype=pl.Date),
            "end": pl.Series(periods.ends, dtype=pl.Date),
            "reviews": np.bincount(period, minlength=len(periods)),
        }
    )
    sides = {"negative": tally.complaints, "positive": tally.praise}
    counted = {"raising": tally.mentioned} if tally.has_points else sides
    return tally.subjects.join(spans, how="cross", maintain_order="left_right").with_columns(
        pl.Series(name, group_sums(flags, period, len(periods)).T.ravel())
        for name, flags in counted.items()
    )
