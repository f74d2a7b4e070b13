"""Combine a review's sentences into its score and its sentiment."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

# A review is mixed when its smaller side has this share of its confident opinions, or when it
# has both sides and its score is this close to zero.
MIXED_SHARE = 0.33
MIXED_CONFIDENCE = 0.45
MIXED_SCORE = 0.3
SURE = 0.995
LEAST_WEIGHT = 1e-4


def position_features() -> list[pl.Expr]:
    """Is a sentence the first, is it the last, and how far in is it."""
    place, count = pl.int_range(pl.len()).over("row"), pl.len().over("row")
    return [
        (place == 0).cast(pl.Float64).alias("first"),
        (place == count - 1).cast(pl.Float64).alias("last"),
        (place / count).alias("depth"),
    ]


def combine(
    sentences: pl.DataFrame, opinions: pl.DataFrame, position_weights: NDArray[np.float32]
) -> pl.DataFrame:
    """`row, sentiment, score`, from sentences that still have their `weight` and `vote`.

    The score is a weighted mean of the sentences' scores on the log-odds scale. A sentence's
    learned vote corrects it for its role in a longer text, and fades to nothing when it is alone.
    No review scores further from zero than its strongest sentence.
    """
    pairs = zip(position_features(), position_weights.tolist(), strict=True)
    weight = (pl.col("weight") + sum(feature * each for feature, each in pairs)).exp()
    # Sentences that take no side must not drown the one that does, however many they are.
    weight *= pl.col("score") ** 2 + LEAST_WEIGHT
    value = (SURE * pl.col("score")).arctanh() + pl.col("vote") * (1 - 1 / pl.len().over("row"))
    strongest = pl.col("score").abs().max()
    reviews = (
        sentences.with_columns(weight=weight, value=value * weight)
        .group_by("row", maintain_order=True)
        .agg(
            score=(pl.col("value").sum() / pl.col("weight").sum())
            .tanh()
            .clip(-strongest, strongest),
            polar=(pl.col("sentiment") != "neutral").any(),
        )
    )
    sides = (
        opinions.filter(pl.col("confidence") >= MIXED_CONFIDENCE)
        .unique(["row", "start", "end", "polarity"])
        .group_by("row")
        .agg((pl.col("polarity") == side).sum().alias(side) for side in ("positive", "negative"))
    )
    smaller = pl.min_horizontal("positive", "negative")
    balanced = smaller >= MIXED_SHARE * (pl.col("positive") + pl.col("negative"))
    sentiment = (
        pl.when((smaller > 0) & (balanced | (pl.col("score").abs() < MIXED_SCORE)))
        .then(pl.lit("mixed"))
        .when(~pl.col("polar"))
        .then(pl.lit("neutral"))
        .when(pl.col("score") > 0)
        .then(pl.lit("positive"))
        .otherwise(pl.lit("negative"))
    )
    reviews = reviews.join(sides, on="row", how="left", maintain_order="left")
    return reviews.select("row", sentiment=sentiment, score=pl.col("score").cast(pl.Float32))
