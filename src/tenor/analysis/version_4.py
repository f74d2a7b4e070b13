"""Upgrade an analysis from before there were other languages: all that it read was English."""

import polars as pl

from tenor.corpus.assembly import new_names
from tenor.languages.names import ENGLISH

LANGUAGE = pl.when(pl.col("skipped").is_null()).then(pl.lit(ENGLISH)).alias("language")


def with_language(reviews: pl.LazyFrame) -> pl.LazyFrame:
    """An input's own column of that name makes way."""
    renamed = new_names(reviews.collect_schema().names(), ["language"])
    reviews = reviews.rename(renamed).with_columns(LANGUAGE)
    first = ["row", "text", "sentiment", "score", "skipped", "repeat_of", "suspect", "language"]
    return reviews.select(*first, pl.exclude(first))
