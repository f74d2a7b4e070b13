"""The corpus: what the reader returns and every verb takes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from html import escape
from typing import Literal, cast

import numpy as np
import numpy.typing as npt
import polars as pl

from tenor.corpus.names import find_column
from tenor.parts import Parts

# No column of the input has a name that starts with a space.
SPELLED_DATE = " spelled date"


def length_column(field: int) -> str:
    return f" length {field}"


def field_text(lengths: list[pl.Expr]) -> pl.Expr:
    """One field out of `text`, given its length and those of the fields before it."""
    *before, length = lengths
    return pl.col("text").str.slice(sum((each + (each > 0) for each in before), pl.lit(0)), length)


@dataclass(frozen=True)
class Field:
    """One input column of the text. `stance` is set when its header asks for one side."""

    name: str
    stance: Literal["positive", "negative"] | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Records with their text, and what the reader made of the other columns."""

    parts: Parts
    """The columns of `table`, then each field's length and the date as it was written."""
    columns: dict[str, str | list[str]]
    """The input's column for each role that was found; a list for "text"."""
    fields: tuple[Field, ...]
    rating_scale: tuple[float, float] | None = None
    name: str = "table"
    notes: tuple[str, ...] = ()
    renamed: dict[str, str] = field(default_factory=dict)
    """The name in `table` of each input column whose own name was taken."""
    is_selection: bool = False
    """Whether the user asked for only some of the input's records."""

    def __len__(self) -> int:
        return len(self.parts)

    @cached_property
    def table(self) -> pl.DataFrame:
        """`row`, `text`, then the input's other columns, all in memory."""
        return self.parts.select("row", "text", *self.other_columns).collect()

    @property
    def other_columns(self) -> list[str]:
        return [name for name in self.parts.columns[2:] if not name.startswith(" ")]

    @cached_property
    def field_lengths(self) -> npt.NDArray[np.int64]:
        """Code points of each field in `text`, a row per record. A newline parts filled fields."""
        lengths = self.parts.select("row", *map(length_column, range(len(self.fields))))
        return lengths.collect().to_numpy()[:, 1:]

    def in_parts(self, most: int = 2**31) -> Iterator["Corpus"]:
        """The records in order, as corpora that each fit in memory and have at `most` so many."""
        pieces = (piece for part in self.parts for piece in part.iter_slices(most))
        return (replace(self, parts=Parts([piece.lazy()], [len(piece)])) for piece in pieces)

    def filter(self, keep: pl.Series, *notes: str) -> "Corpus":
        return replace(self, parts=self.parts.filter(keep), notes=(*self.notes, *notes))

    def name_of(self, role: str) -> str | None:
        """The name in `table` of the column that plays a role, such as "rating"."""
        column = self.columns.get(role)
        return "text" if isinstance(column, list) else column and self.renamed.get(column, column)

    def role(self, name: str) -> pl.Series | None:
        """The parsed column that plays a role, if there is one."""
        return self.parts.column(column) if (column := self.name_of(name)) else None

    def role_or_null(self, name: str, dtype: type[pl.DataType]) -> pl.Expr:
        """The same for a query over `parts`, with nulls of that type where there is none."""
        return pl.col(column) if (column := self.name_of(name)) else pl.lit(None, dtype)

    @property
    def date_range(self) -> tuple[date, date] | None:
        """The first and last day, if any record has a date."""
        dates = self.role("date")
        if dates is None or not dates.count():
            return None
        return cast(date, dates.min()), cast(date, dates.max())

    def column(self, name: str) -> pl.Series:
        """A column by the name that the user typed, in any letter case."""
        return self.parts.column(self.expression(name))

    def expression(self, name: str) -> pl.Expr:
        """The same, for a query over `parts`."""
        fields = [field.name for field in self.fields]
        own = [column for column in ("row", "text") if column not in fields]
        found = find_column(name, [*fields, *self.renamed, *self.other_columns, *own], self.name)
        if found not in fields:
            return pl.col(self.renamed.get(found, found))
        if len(fields) == 1:
            return pl.col("text").alias(found)
        lengths = [pl.col(length_column(at)) for at in range(fields.index(found) + 1)]
        return field_text(lengths).alias(found)

    def _summary(self) -> str:
        roles = "; ".join(
            f"{role}: {' + '.join(column) if isinstance(column, list) else column}"
            for role, column in self.columns.items()
        )
        return f"{self.name}, {len(self):,} record{'' if len(self) == 1 else 's'} ({roles})"

    def __repr__(self) -> str:
        return f"<Corpus {self._summary()}>"

    def _repr_html_(self) -> str:
        lines = "".join(f"<p>{escape(line)}</p>" for line in (self._summary(), *self.notes))
        return f"<div>{lines}{next(self.in_parts()).table.head(5)._repr_html_()}</div>"
