"""Find the column that holds the product's version, and put versions in order of release."""

import re
from collections.abc import Iterable

import polars as pl

from tenor.corpus import Corpus

_NAMED = re.compile(r"(?i)version|(?<![a-z])(?:build|release|firmware|ver)(?![a-z])")
# The version of the phone's system or of the survey is not the product's.
_OF_SOMETHING_ELSE = re.compile(
    r"(?i)(?<![a-z])(?:os|ios|android|browser|sdk|api|survey|schema)|conversion|date"
)
_VERSION = r"^(?i:v|ver\.?|version|build)? ?\d+(?:\.\w+)*(?:[-+ ]\(?[\w.]+\)?)?$"
_MOSTLY = 0.8


def version_column(corpus: Corpus) -> str | None:
    for name in corpus.other_columns:
        if _NAMED.search(name) and not _OF_SOMETHING_ELSE.search(name):
            cells = corpus.parts.select(name).sample(2_000).to_series()
            if cells.dtype.is_nested() or cells.dtype.is_temporal():
                continue
            cells = cells.cast(pl.String).str.strip_chars().replace("", None).drop_nulls()
            if len(cells) and cells.str.contains(_VERSION).sum() >= _MOSTLY * len(cells):
                return name
    return None


def version_in(column: str) -> pl.Expr:
    cell = pl.col(column).cast(pl.String).str.strip_chars()
    return pl.when(cell.str.contains(_VERSION)).then(cell).cast(pl.Categorical)


def in_release_order(versions: Iterable[str]) -> list[str]:
    """2.9 comes before 2.10, and 2.10-beta before that too. What is no version comes last."""

    def order(version: str) -> tuple[bool, list[int], bool, list[int], str]:
        match = re.search(r"(\d+(?:\.\d+)*)(.*)", version)
        numbers, rest = match.groups() if match else ("", "")
        is_early = bool(re.search(r"(?i)alpha|beta|rc|pre|dev|^[ab]\d", rest))
        release, build = ([int(n) for n in re.findall(r"\d+", each)] for each in (numbers, rest))
        return not match, release, not is_early, build, version

    return sorted(versions, key=order)
