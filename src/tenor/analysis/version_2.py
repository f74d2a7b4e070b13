"""Upgrade an analysis from before there were points, whose themes were those of its opinions."""

import polars as pl

from tenor.analysis.catalogue import Catalogue, Themes
from tenor.analysis.queries import KIND_OF
from tenor.analysis.unedited import Unedited
from tenor.opinions.batch import OPINIONS


def unedited(
    records: pl.LazyFrame,
    facts: pl.LazyFrame,
    sentences: pl.LazyFrame,
    opinions: pl.LazyFrame,
    themes: Themes,
) -> Unedited:
    """Each opinion becomes a mention of its sentence, so that every count stays as it was."""
    opinions = (
        opinions.select(*OPINIONS, "theme").with_row_index("mention").cast({"mention": pl.Int64})
    )
    place = (pl.col("row") * 2**32 + pl.col("start")).alias("place")
    around = sentences.select(place, "offensive", first="start", last="end").sort("place")
    has_phrase = pl.col("phrase").is_not_null()
    core = [
        pl.when(has_phrase & pl.col("aspect").is_null())
        .then(f"phrase_{side}")
        .otherwise(side)
        .alias(f"core_{side}")
        for side in ("start", "end")
    ]
    mentions = (
        opinions.with_columns(place)
        .sort("place")
        .join_asof(around, on="place")
        .join(records.select("row", "text"), on="row", how="left")
        .sort("mention")
        .select(
            *("row", "theme", "offensive"),
            *core,
            start="first",
            end="last",
            quote=pl.col("text").str.slice("first", pl.col("last") - pl.col("first")),
            kind=pl.col("polarity").replace_strict(KIND_OF, default="statement"),
            point=pl.lit(None, pl.String),
            merit=pl.col("confidence") - pl.col("offensive"),
        )
    )
    return Unedited(records, facts, sentences, opinions, mentions, Catalogue([], themes))
