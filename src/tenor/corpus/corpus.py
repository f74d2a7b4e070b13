"""The corpus: what the reader returns and every verb takes."""

from dataclasses import dataclass, field
from datetime import date
from html import escape
from typing import Literal, cast

import numpy as np
import numpy.typing as npt
import polars as pl

from tenor.corpus.names import find_column


@dataclass(frozen=True)
class Field:
    """One input column of the text. `stance` is set when its header asks for one side."""

    name: str
    stance: Literal["positive", "negative"] | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Records with their text, and what the reader made of the other columns."""

    table: pl.DataFrame
    """`row`, `text`, then the input's other columns."""
    columns: dict[str, str | list[str]]
    """The input's column for each role that was found; a list for "text"."""
    fields: tuple[Field, ...]
    field_lengths: npt.NDArray[np.int64]
    """Code points of each field in `text`, a row per record. One newline parts filled fields."""
    rating_scale: tuple[float, float] | None = None
    name: str = "table"
    notes: tuple[str, ...] = ()
    renamed: dict[str, str] = field(default_factory=dict)
    """The name in `table` of each input column whose own name was taken."""
    spelled_dates: pl.Series | None = None
    """The date column as it was written, by `row`, with any time of day."""

    def __len__(self) -> int:
        return self.table.height

    def role(self, name: str) -> pl.Series | None:
        """The parsed column that plays a role, such as "rating", if there is one."""
        column = self.columns.get(name)
        if column is None:
            return None
        if isinstance(column, list):
            return self.table["text"]
        return self.table[self.renamed.get(column, column)]

    @property
    def date_range(self) -> tuple[date, date] | None:
        """The first and last day, if any record has a date."""
        dates = self.role("date")
        if dates is None or (dates := dates.drop_nulls()).is_empty():
            return None
        return cast(date, dates.min()), cast(date, dates.max())

    def column(self, name: str) -> pl.Series:
        """A column by the name that the user typed, in any letter case."""
        fields = [field.name for field in self.fields]
        own = [column for column in ("row", "text") if column not in fields]
        others = self.table.columns[2:]
        found = find_column(name, [*fields, *self.renamed, *others, *own], self.name)
        if found in fields:
            return self._field_text(fields.index(found))
        return self.table[self.renamed.get(found, found)]

    def _field_text(self, index: int) -> pl.Series:
        before = self.field_lengths[:, :index]
        starts = pl.Series(before.sum(axis=1) + (before > 0).sum(axis=1))
        text = pl.col("text").str.slice(starts, pl.Series(self.field_lengths[:, index]))
        return self.table.select(text.alias(self.fields[index].name)).to_series()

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
        return f"<div>{lines}{self.table.head(5)._repr_html_()}</div>"
