"""Reviews that deserve a second look, each with its reason. None is thereby shown to be false."""

import numpy as np
import polars as pl
from scipy import special

from tenor.stats.minhash import earliest_copy

REASONS = {
    "copy": "Copies an earlier review, or nearly",
    "burst": "One of a burst of like ratings for one product on one day",
    "reviewer": "One of many equal, extreme ratings by one reviewer on one day",
    "contradiction": "The rating says the opposite of the text",
}
MIN_COPY_WORDS = 12
_BURST, _BURST_RATIO, _BURST_CHANCE, _BURST_DAYS = 6, 5, 1e-7, 30
_SPREE = 8
_CLEAR_SCORE = 0.9


def find_suspects(
    reviews: pl.DataFrame, scale: tuple[float, float] | None, *, trust_dates: bool
) -> pl.DataFrame:
    """`row, reason, copy_of`, with a row for each reason that applies to a review."""
    low, high = scale or (np.nan, np.nan)
    top, bottom = pl.col("rating") == high, pl.col("rating") <= max(low, high / 5)
    side = pl.when(top).then(1).when(bottom).then(-1).otherwise(0) if scale else pl.lit(0)
    reviews = reviews.with_columns(side=side)
    opposed = (pl.col("side") * pl.col("score") < -_CLEAR_SCORE) & (pl.col("sentiment") != "mixed")
    found = {"copy": _copies(reviews), "contradiction": reviews.filter(opposed).select("row")}
    if trust_dates:
        dated = reviews.drop_nulls("date")
        found |= {"burst": _bursts(dated).select("row"), "reviewer": _sprees(dated).select("row")}
    reasons = [rows.with_columns(reason=pl.lit(reason)) for reason, rows in found.items()]
    return (
        pl.concat(reasons, how="diagonal").select("row", "reason", "copy_of").sort("row", "reason")
    )


def with_own_words(reviews: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """`text` without what was not read, since a shared disclaimer makes no review a copy."""
    length = pl.col("end") - pl.col("start")
    read = sentences.group_by("row").agg(read_length=(length + 2).sum())
    cut = reviews.select("row", "text").join(read, on="row")
    cut = cut.filter(pl.col("read_length") < 0.9 * pl.col("text").str.len_chars())
    own = (
        sentences.join(cut, on="row", maintain_order="left")
        .group_by("row")
        .agg(pl.col("text").str.slice("start", length).str.join(" "))
    )
    return reviews.update(own, on="row")


def _copies(reviews: pl.DataFrame) -> pl.DataFrame:
    ordered = reviews.filter("read").sort("date", "row", nulls_last=True)
    source = earliest_copy(ordered["text"], MIN_COPY_WORDS)
    rows = ordered["row"].to_numpy()
    return pl.DataFrame({"row": rows[source >= 0], "copy_of": rows[source[source >= 0]]})


def _bursts(reviews: pl.DataFrame) -> pl.DataFrame:
    # Only days with reviews count, so that dates rounded to the month are not bursts.
    reviews = reviews.with_columns(day=pl.col("date").rank("dense").cast(pl.Int64))
    days = reviews.group_by("item", "day").agg(count=pl.len()).sort("item", "day")
    around = days.rolling(
        "day", period=f"{2 * _BURST_DAYS + 1}i", offset=f"-{_BURST_DAYS + 1}i", group_by="item"
    ).agg(around=pl.sum("count"))
    day, last = pl.col("day"), reviews["day"].n_unique()
    others = (day - 1).clip(0, _BURST_DAYS) + (last - day).clip(0, _BURST_DAYS)
    days = days.join(around, on=["item", "day"], nulls_equal=True).select(
        "item", "day", "count", usual=(pl.col("around") - pl.col("count") + 1) / others
    )
    days = days.filter(pl.col("count") >= (_BURST_RATIO * pl.col("usual")).clip(_BURST))
    chance = special.pdtrc(days["count"].to_numpy() - 1.0, days["usual"].to_numpy())
    members = reviews.join(
        days.filter(chance < _BURST_CHANCE), on=["item", "day"], nulls_equal=True
    )
    alike = pl.len().over("item", "day", "side") >= 0.9 * pl.col("count")
    return members.filter(alike & (pl.col("side") != 0))


def _sprees(reviews: pl.DataFrame) -> pl.DataFrame:
    # A name such as "A customer" stands for many people.
    is_one_person = pl.len().over("user") <= max(100, len(reviews) // 100)
    same_day = "user", "date"
    alike = (pl.len().over(same_day) >= _SPREE) & (pl.col("side").n_unique().over(same_day) == 1)
    return reviews.drop_nulls("user").filter(is_one_person & alike & (pl.col("side") != 0))
