"""The rating and each theme's rates, period by period."""

import numpy as np
import polars as pl

from tenor.analysis.findings.mentions import Mentions
from tenor.analysis.findings.periods import Periods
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


def theme_trends(mentions: Mentions, periods: Periods) -> pl.DataFrame:
    """`theme, start, end, reviews, negative, positive`, from reviews that were read."""
    period, count = periods.number(mentions.reviews["date"]), len(mentions.themes)
    return pl.DataFrame(
        {
            "theme": pl.Series(np.repeat(mentions.themes, len(periods)).tolist(), dtype=pl.String),
            "start": pl.Series(periods.starts * count, dtype=pl.Date),
            "end": pl.Series(periods.ends * count, dtype=pl.Date),
            "reviews": np.tile(np.bincount(period, minlength=len(periods)), count),
            "negative": group_sums(mentions.complaints, period, len(periods)).T.ravel(),
            "positive": group_sums(mentions.praise, period, len(periods)).T.ravel(),
        }
    )
