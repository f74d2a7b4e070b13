"""The themes that people have given to records: in a column, by a correction, or in the sample."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.analysis.queries import run


@dataclass(frozen=True)
class Coding:
    """An edit. It goes by the records' texts, since their rows change with every export."""

    codes: dict[str, list[str]]
    """Each text's themes, by the names that they had before any edit."""
    offered: list[str]
    """The frame as it then was. It says nothing of a theme that was added later."""
    is_check: bool
    """Whether the records were coded as part of the random sample."""
    id: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Codes:
    """The coded reviews in order of `row`, and for each a row of each array."""

    themes: list[str]
    rows: pl.Series
    digests: NDArray[np.uint64]
    given: NDArray[np.bool_]
    offered: NDArray[np.bool_]
    is_checked: NDArray[np.bool_]

    @classmethod
    def of(cls, reviews: pl.LazyFrame, themes: list[str], codings: Sequence[Coding]) -> "Codes":
        """`reviews` have a `digest` and the column's `codes`. An edit overrules those."""
        latest = {text: each for each in codings for text in each.codes}
        texts = dict(zip(digests_of(latest).to_list(), latest, strict=True))
        checked = {text for each in codings if each.is_check for text in each.codes}
        is_edited = pl.col("digest").is_in(pl.Series(list(texts), dtype=pl.UInt64).implode())
        coded = run(
            reviews.filter(is_edited | pl.col("codes").is_not_null()).select(
                "row", "digest", "codes"
            )
        )
        number = {theme: at for at, theme in enumerate(themes)}
        given, offered = np.zeros((2, len(coded), len(themes)), bool)
        for at, (digest, own) in enumerate(coded.select("digest", "codes").iter_rows()):
            frame = themes
            if (text := texts.get(digest)) is not None:
                own, frame = latest[text].codes[text], latest[text].offered
            for flags, names in (given, own), (offered, frame):
                flags[at, [number[name] for name in names if name in number]] = True
        is_checked = np.array([texts.get(each) in checked for each in coded["digest"]], bool)
        return cls(themes, coded["row"], coded["digest"].to_numpy(), given, offered, is_checked)

    def places(self, rows: pl.Series) -> NDArray[np.intp]:
        """Where each row is among these, or -1."""
        known = np.append(self.rows.to_numpy(), -1)
        places = np.searchsorted(known[:-1], rows.to_numpy())
        return np.where(known[places] == rows.to_numpy(), places, -1)


def digests_of(texts: Iterable[str]) -> pl.Series:
    """Unlike Polars' hashes, these are the same in every release."""
    joined = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return pl.Series("digest", np.frombuffer(joined, "<u8"))
