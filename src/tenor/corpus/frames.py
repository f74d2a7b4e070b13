"""Build tables that Parquet can hold, from Python values, other libraries' tables and parts."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

import polars as pl

from tenor.corpus.names import folded
from tenor.parts import Parts

_to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


@dataclass
class Part:
    """The table from one file, and what the user should know about how it was read."""

    name: str
    table: Parts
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
        value = _to_json(value)
    # Half of an emoji, as left by a tool that cut a text short, has no UTF-8 form.
    return text if (text := str(value)).isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)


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


def stacked(tables: Sequence[Parts]) -> Parts:
    """Rows of all the tables, lined up by name. A column whose types disagree becomes strings."""
    if len(tables) == 1 == len(tables[0].frames):
        return tables[0].lazily(lambda frame: frame.cast({pl.Null: pl.String}))
    spellings: dict[str, str] = {}

    def respelled(frame: pl.LazyFrame) -> pl.LazyFrame:
        """Each column gets the spelling that it has in the first table to hold it."""
        columns = frame.collect_schema().names()
        if len(keys := dict.fromkeys(map(folded, columns))) < len(columns):
            return frame
        return frame.rename(
            dict(zip(columns, map(spellings.setdefault, keys, columns), strict=True))
        )

    parts = Parts.joined(tables).lazily(respelled)
    types: dict[str, set[pl.DataType]] = {}
    for frame in parts.frames:
        for name, dtype in frame.collect_schema().items():
            types.setdefault(name, set()).update({dtype} - {pl.Null()})
    schema = {name: _common_type(seen) for name, seen in types.items()}

    def conformed(frame: pl.LazyFrame) -> pl.LazyFrame:
        own = frame.collect_schema()
        added = frame.with_columns(pl.lit(None).alias(name) for name in schema if name not in own)
        return added.select(_as_type(name, own.get(name), dtype) for name, dtype in schema.items())

    return parts.lazily(conformed)


def _common_type(seen: set[pl.DataType]) -> pl.DataType:
    if len(seen) > 1 and all(dtype.is_numeric() for dtype in seen):
        empty = (pl.DataFrame(schema={"": dtype}) for dtype in seen)
        return pl.concat(empty, how="vertical_relaxed").dtypes[0]
    return next(iter(seen)) if len(seen) == 1 else pl.String()


def _as_type(name: str, own: pl.DataType | None, wanted: pl.DataType) -> pl.Expr:
    if wanted == pl.String and own not in (None, pl.String):
        return pl.col(name).map_batches(as_strings, pl.String, is_elementwise=True)
    return pl.col(name).cast(wanted)
