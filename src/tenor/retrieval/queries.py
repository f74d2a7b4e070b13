"""Queries or questions, from a string, a list or a file."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from tenor.corpus import read
from tenor.corpus.frames import as_strings
from tenor.corpus.names import listed, match_column
from tenor.errors import InputError


@dataclass(frozen=True)
class Queries:
    rows: list[int]
    texts: list[str]
    ids: list[str]  # the rows, if there is no id column
    id_column: str | None = None
    unnamed_ids: Sequence[str] = ()

    @classmethod
    def of(cls, given: Any) -> "Queries":
        """A string is one query. A file is named by a `Path`."""
        if isinstance(given, Queries):
            return given
        if isinstance(given, str):
            if not given.strip():
                raise InputError("The query is empty. Write some words to look for.")
            return cls([0], [given.encode(errors="replace").decode()], ["0"])
        corpus = read(given, usual_text=[["question"], ["query"]], date="none", rating="none")
        rows, ids = corpus.table["row"], corpus.role("id")
        named = None if ids is None else ids.name
        return cls(
            rows.to_list(),
            corpus.table["text"].to_list(),
            as_strings(rows if ids is None else ids).to_list(),
            named,
            [] if named else [c.name for c in corpus.table[:, 2:] if _are_numbers_of_rows(c)],
        )

    def among(self, ids: Collection[str], option: str) -> "Queries":
        """Rows stand in for ids only if the queries have no column that might be them."""
        if self.unnamed_ids:
            raise InputError(
                f"{option} needs to know the queries' ids. Name their column id, if it is"
                f" {listed(self.unnamed_ids)}; or else add such a column."
            )
        if not (kept := [at for at, each in enumerate(self.ids) if each in ids]):
            raise InputError(
                f"{option} has none of the queries' ids, such as {listed(self.ids[:3])}.\n"
                "Give the queries an id column, or use their rows, from 0, as the ids."
            )
        return Queries(
            [self.rows[at] for at in kept],
            [self.texts[at] for at in kept],
            [self.ids[at] for at in kept],
        )

    def ids_in(self, table: pl.DataFrame) -> list[str]:
        """Which query each row of another table is about."""
        if self.id_column and (column := match_column(self.id_column, table.columns)):
            return as_strings(table[column]).to_list()
        if len(table) != len(self.ids):
            raise InputError(
                f"There are {len(self.ids):,} questions and {len(table):,} answers, and no id"
                " column in both."
            )
        return self.ids


def _are_numbers_of_rows(column: pl.Series) -> bool:
    numbers = as_strings(column).cast(pl.Int64, strict=False)
    return len(column) > 1 and not numbers.null_count() and numbers.is_unique().all()
