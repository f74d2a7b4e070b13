"""How often each theme comes up, and the stars that go with its complaints and its praise."""

import numpy as np
import polars as pl
from scipy import sparse

from tenor.analysis.findings.mentions import Mentions
from tenor.stats.rates import wilson_interval
from tenor.stats.regression import within_groups

MIN_RATED = 30
MIN_MENTIONS = 5
MIN_PRODUCT = 5


def theme_table(mentions: Mentions) -> pl.DataFrame:
    """A row for each theme, in the order in which to fix them."""
    total = max(int(mentions.reviews["read"].sum()), 1)
    negative, positive = mentions.complaints.sum(0), mentions.praise.sum(0)
    low, high = wilson_interval(negative, np.array(total))
    table = pl.DataFrame(
        {
            "theme": pl.Series(mentions.themes, dtype=pl.String),
            "reviews": mentions.mentioned.sum(0),
            "positive": positive,
            "negative": negative,
            "complaint_rate": negative / total,
            "complaint_rate_low": low,
            "complaint_rate_high": high,
            "praise_rate": positive / total,
            **_effects(mentions.where(pl.col("read") & pl.col("rating").is_not_null())),
        }
    )
    table = table.fill_nan(None).with_columns(
        stars_lost=-pl.col("impact") * pl.col("complaint_rate"),
        stars_gained=pl.col("praise_impact") * pl.col("praise_rate"),
    )
    order = pl.col("stars_lost").fill_null(0).clip(0).round(9), "negative", "reviews"
    return table.sort(order, descending=True, maintain_order=True)


def _effects(rated: Mentions) -> dict[str, np.ndarray]:
    sides = rated.complaints, rated.praise
    estimable = np.concatenate([side.sum(0) for side in sides]) >= MIN_MENTIONS
    estimates = np.full((3, len(estimable)), np.nan)
    if (
        len(rated.reviews) >= MIN_RATED
        and estimable.any()
        and rated.reviews["rating"].n_unique() > 1
    ):
        products = rated.groups("item", least=MIN_PRODUCT)
        ratings = rated.reviews["rating"].to_numpy()
        flags = sparse.hstack(sides, "csr")[:, estimable]
        estimates[:, estimable] = within_groups(flags, ratings, products)
    return {
        f"{name}{end}": values
        for name, side in zip(("impact", "praise_impact"), np.hsplit(estimates, 2), strict=True)
        for end, values in zip(("", "_low", "_high"), side, strict=True)
    }
