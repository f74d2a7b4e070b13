"""Note down all that findings need from a record's text, so that they never read it again."""

import polars as pl

from tenor.privacy import blanked
from tenor.stats.minhash import signatures

MIN_COPY_WORDS = 12


def with_quotes(statements: pl.DataFrame, texts: pl.DataFrame) -> pl.DataFrame:
    """With each one's `quote`, and whether that is `private`: whether it has a personal detail."""
    # Python slices a string at once, where Polars counts the characters from its start each time.
    text_of = {row: both for row, *both in texts.select("row", "text", "blanked").iter_rows()}
    cut = [
        (quote := text_of[row][0][start:end], quote != text_of[row][1][start:end])
        for row, start, end in statements.select("row", "start", "end").iter_rows()
    ]
    return statements.hstack(
        pl.DataFrame(cut, {"quote": pl.String, "private": pl.Boolean}, orient="row")
    )


def with_aspects(statements: pl.DataFrame, opinions: pl.DataFrame) -> pl.DataFrame:
    """With the first `aspect` of each. The opinions have their statements' `place`."""
    first = opinions.drop_nulls().unique("place", keep="first", maintain_order=True)
    placed = statements.with_columns(place=pl.int_range(pl.len(), dtype=pl.Int64))
    return placed.join(first, on="place", how="left", maintain_order="left").drop("place")


def with_blanks(rows: pl.Series, texts: pl.Series) -> pl.DataFrame:
    return pl.DataFrame({"row": rows, "text": texts, "blanked": blanked(texts)})


def copy_signatures(texts: pl.DataFrame, sentences: pl.DataFrame) -> pl.Series:
    """Of the sentences that were read, since a shared disclaimer makes no review a copy."""
    text_of = dict(texts.select("row", "blanked").iter_rows())
    read: dict[int, list[str]] = {row: [] for row in text_of}
    for row, start, end in sentences.select("row", "start", "end").iter_rows():
        read[row].append(text_of[row][start:end])
    return signatures(pl.Series(map(" ".join, read.values()), dtype=pl.String), MIN_COPY_WORDS)
