"""Build tables that Parquet can hold, from Python values, other libraries' tables and parts."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

import polars as pl

from tenor.corpus.names import folded


@dataclass
class Part:
    """The table from one file, and what the user should know about how it was read."""

    name: str
    table: pl.DataFrame
    notes: list[str] = field(default_factory=list)


def unique_names(header: Iterable[object]) -> list[str]:
    """Tidy names: a blank one becomes column_3, and a repeated one review_2."""
    names: dict[str, str] = {}
    repeats: dict[str, int] = {}
    for position, cell in enumerate(header, start=1):
        # Polars would take the names * and ^...$ for patterns.
        tidy = re.sub(r"^\*$|^\^+(?=.*\$$)", "", " ".join(_as_string(cell or "").split()))
        name = base = tidy or f"column_{position}"
        while name.casefold() in names:
            repeats[base] = repeats.get(base, 1) + 1
            name = f"{base}_{repeats[base]}"
        names[name.casefold()] = name
    return list(names.values())


def _as_string(value: object) -> str:
    if isinstance(value, list | tuple | dict | bool):
        value = json.dumps(value, ensure_ascii=False, default=str)
    # Half of an emoji, as left by a tool that cut a text short, has no UTF-8 form.
    return re.sub("[\ud800-\udfff]", "\ufffd", str(value))


def series_of(values: Sequence[Any]) -> pl.Series:
    """A typed column if the values agree on a type, and otherwise their spellings."""
    kinds = set(map(type, values)) - {type(None)}
    if float in kinds:
        values = [None if type(value) is float and value != value else value for value in values]
        kinds = set(map(type, values)) - {type(None)}
    try:
        if not kinds:
            return pl.Series(values, dtype=pl.Null)
        if kinds == {int}:
            return pl.Series(values, dtype=pl.Int64)
        if kinds <= {int, float}:
            return pl.Series(values, dtype=pl.Float64)
        if kinds in ({str}, {bool}, {date}, {datetime}):
            return pl.Series(values)
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        pass
    return pl.Series([None if v is None else _as_string(v) for v in values], dtype=pl.String)


def as_strings(column: pl.Series) -> pl.Series:
    """Values as a user would write them: an id that pandas made 7.0 is 7."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        spelled = [None if value is None else _as_string(value) for value in column.to_list()]
        return pl.Series(column.name, spelled, dtype=pl.String)
    return column.cast(pl.String)


def plain_ids(ids: pl.Series) -> pl.Series:
    """The same for ids that were saved as text."""
    return ids.str.replace(r"^(\d+)\.0$", "${1}") if ids.str.ends_with(".0").any() else ids


def from_columns(names: Iterable[object], columns: Iterable[pl.Series]) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(unique_names(names), columns, strict=True)))


def from_pandas(frame: Any) -> pl.DataFrame:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = []
    for _, column in frame.items():
        try:
            columns.append(pl.Series(pl.from_pandas(column.rename(""))))
        except (ImportError, TypeError, ValueError, OverflowError, NotImplementedError):
            # Arrow is missing, or refuses a column of mixed objects.
            columns.append(series_of(column.astype(object).where(column.notna(), None).tolist()))
    return from_columns(map(str, frame.columns), columns)


def flattened(table: pl.DataFrame) -> pl.DataFrame:
    """Spread structs over dotted columns, as nested JSON is, and spell out Python objects."""

    def leaves(column: pl.Series) -> list[pl.Series]:
        if column.dtype == pl.Struct:
            inner = (c.alias(f"{column.name}.{c.name}") for c in column.struct.unnest())
            return [leaf for child in inner for leaf in leaves(child)]
        unwritable = column.dtype in (pl.Object, pl.Null) or "Struct({})" in str(column.dtype)
        return [as_strings(column) if unwritable else column]

    columns = [leaf for column in table for leaf in leaves(column)]
    return from_columns((column.name for column in columns), columns)


def aligned(tables: Sequence[pl.DataFrame]) -> list[pl.DataFrame]:
    """Give each column the spelling that it has in the first table to hold it."""
    spellings: dict[str, str] = {}
    renamed = []
    for table in tables:
        keys = [folded(name) for name in table.columns]
        if len(set(keys)) == len(keys):
            names = map(spellings.setdefault, keys, table.columns)
            table = table.rename(dict(zip(table.columns, names, strict=True)))
        renamed.append(table)
    return renamed


def stacked(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Rows of all the tables. A column whose types disagree becomes strings."""
    types: dict[str, set[pl.DataType]] = {}
    for table in tables:
        for name, dtype in table.schema.items():
            if dtype != pl.Null:
                types.setdefault(name, set()).add(dtype)
    mixed = {
        name
        for name, seen in types.items()
        if len(seen) > 1 and not all(dtype.is_numeric() for dtype in seen)
    }
    agreed = [t.with_columns(as_strings(t[name]) for name in mixed & {*t.columns}) for t in tables]
    return pl.concat(agreed, how="diagonal_relaxed", rechunk=False)
