"""Find the column that asks, from 0 to 10, how likely someone is to recommend."""

import re

import polars as pl

from tenor.corpus import Corpus
from tenor.corpus.names import words

_NAMED = re.compile(r"\bnps\b|promoter|recommend")
# "9", "9.0", "9/10" and "10 - Extremely likely".
_ANSWER = r"^\s*(10|\d)(?:\.0+)?(?:$|[^\d.,])"
_MOSTLY = 0.8


def nps_column(corpus: Corpus) -> str | None:
    for name in corpus.other_columns:
        if _NAMED.search(words(name)) and not re.search(r"\b(id|count|votes?)\b", words(name)):
            cells = corpus.parts.select(name).sample(2_000)
            if not (cells[name].dtype.is_numeric() or cells[name].dtype == pl.String):
                continue
            filled = cells.filter(pl.col(name).cast(pl.String).str.contains(r"\d"))
            answers = filled.select(_answer(name)).to_series().drop_nulls()
            # On a scale of five, nobody would be a promoter.
            if (answers > 7).any() and len(answers) >= _MOSTLY * len(filled):
                return name
    return None


def nps_in(column: str) -> pl.Expr:
    """100 for a promoter, -100 for a detractor and else 0, so that its mean is the score."""
    answer = _answer(column)
    return (100 * ((answer >= 9).cast(pl.Int8) - (answer <= 6).cast(pl.Int8))).cast(pl.Int8)


def _answer(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.String).str.extract(_ANSWER).cast(pl.Int8)
