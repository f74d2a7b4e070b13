"""Reviews that deserve a second look, each with its reason. None is thereby shown to be false."""

import numpy as np
import polars as pl
from scipy import special

from tenor.analysis.findings.periods import collection_doubt
from tenor.corpus.scales import Scale
from tenor.parts import Parts
from tenor.stats.minhash import earliest_copy

REASONS = {
    "copy": "Copies an earlier review, or nearly",
    "burst": "One of a burst of like ratings for one product on one day",
    "reviewer": "One of many equal, extreme ratings by one reviewer on one day",
    "contradiction": "The rating says the opposite of the text",
}
ANY = "any"
_BURST, _BURST_RATIO, _BURST_CHANCE, _BURST_DAYS = 6, 5, 1e-7, 30
_SPREE = 8
_CLEAR_SCORE = 0.9


def with_suspicions(facts: pl.DataFrame, signatures: Parts, scale: Scale | None) -> pl.DataFrame:
    """With `copy_of, burst` and `spree`, which no edit changes. `signatures` are by `row`."""
    reviews = facts.lazy().filter(pl.col("repeat_of").is_null(), pl.col("date").is_not_null())
    dated = reviews.select("row", "date", "item", "user", side=_side(scale)).collect()
    if collection_doubt(dated["date"]):
        dated = dated.clear()
    return facts.with_columns(
        _copies(facts, signatures),
        burst=pl.col("row").is_in(_bursts(dated)["row"].implode()),
        spree=pl.col("row").is_in(_sprees(dated)["row"].implode()),
    )


def suspect_table(reviews: pl.LazyFrame, scale: Scale | None) -> pl.LazyFrame:
    """`row, reason, copy_of`, with a row for each reason that applies to a review."""
    reasons = (
        reviews.filter(applies).select(
            "row", reason=pl.lit(reason), copy_of=pl.when(reason == "copy").then("copy_of")
        )
        for reason, applies in _tests(scale).items()
    )
    return pl.concat(reasons).sort("row", "reason")


def reasons_of(scale: Scale | None) -> pl.Expr:
    """A review's reasons as one text, or null."""
    reasons = (pl.when(test).then(pl.lit(reason)) for reason, test in _tests(scale).items())
    listed = pl.concat_str(reasons, separator=", ", ignore_nulls=True).replace("", None)
    return pl.when(pl.col("repeat_of").is_null()).then(listed)


def is_suspect(scale: Scale | None, reason: str = ANY) -> pl.Expr:
    tests = (test for own, test in _tests(scale).items() if reason in (own, ANY))
    return pl.any_horizontal(tests).fill_null(False)


def _tests(scale: Scale | None) -> dict[str, pl.Expr]:
    side, sentiment = _side(scale), pl.col("sentiment")
    # The score is the model's, and the sentiment may have been corrected.
    opposed = ((side > 0) & (sentiment == "negative")) | ((side < 0) & (sentiment == "positive"))
    return {
        "burst": pl.col("burst"),
        "contradiction": opposed & (side * pl.col("score") < -_CLEAR_SCORE),
        "copy": pl.col("copy_of").is_not_null(),
        "reviewer": pl.col("spree"),
    }


def _side(scale: Scale | None) -> pl.Expr:
    """1 for the top rating, -1 for the bottom one, and otherwise 0."""
    if scale is None:
        return pl.lit(0, pl.Int8)
    top, bottom = pl.col("rating") == scale[1], pl.col("rating") <= max(scale[0], scale[1] / 5)
    return pl.when(top).then(1).when(bottom).then(-1).otherwise(0).cast(pl.Int8)


def _copies(facts: pl.DataFrame, signatures: Parts) -> pl.Series:
    copy_of = pl.repeat(None, len(facts), dtype=pl.Int64, eager=True).alias("copy_of")
    if not len(rows := signatures.column("row")):
        return copy_of
    places = facts["row"].search_sorted(rows)
    order = facts.select("date", "row")[places].select(
        pl.arg_sort_by("date", "row", nulls_last=True)
    )
    source = earliest_copy(signatures, order.to_series().to_numpy().astype(np.intp))
    return copy_of.scatter(places.filter(source >= 0), rows.gather(source[source >= 0]))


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
    # Only those with enough reviews are grouped further, which is hardly anybody.
    busy = reviews["user"].drop_nulls().value_counts().filter(pl.col("count") >= _SPREE)["user"]
    most = max(100, len(reviews) // 100)
    reviews = reviews.filter(pl.col("user").is_in(busy.implode()))
    # A name such as "A customer" stands for many people.
    is_one_person = pl.len().over("user") <= most
    same_day = "user", "date"
    alike = (pl.len().over(same_day) >= _SPREE) & (pl.col("side").n_unique().over(same_day) == 1)
    return reviews.filter(is_one_person & alike & (pl.col("side") != 0))
