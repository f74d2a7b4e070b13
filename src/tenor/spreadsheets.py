"""Write tables for a spreadsheet, where users' text must stay text."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import IO

import polars as pl

from tenor.corpus.frames import as_strings

_ROWS_A_SHEET = 1_048_575
_CELL_LENGTH, _WIDEST = 32_767, 70
# Excel keeps fifteen digits of a number, and a long id has more.
_ROUNDED_FROM = 10**15
_CUT = " […cut here: a Parquet file holds the rest]"


def as_text_cells(table: pl.DataFrame) -> pl.DataFrame:
    """A leading space keeps a cell from being run as a formula, and readers here trim it."""
    cells = pl.col(pl.String)
    # In tab-separated lines no quotes are added, so a spreadsheet would strip a cell's own.
    is_formula = cells.str.contains(r'^[\t\r\n]*"?[=+@-]') & ~cells.str.contains(
        r"^[+-]?\d+(\.\d+)?$"
    )
    flat = pl.DataFrame(
        [
            as_strings(c)
            if c.dtype.is_nested() or c.dtype in (pl.Binary, pl.Duration, pl.Categorical, pl.Enum)
            else c
            for c in table
        ]
    )
    flat = flat.with_columns(pl.when(is_formula).then(" " + cells).otherwise(cells).name.keep())
    return flat.rename(lambda name: f" {name}" if name.startswith(tuple("=+@-")) else name)


def write_csv(table: pl.DataFrame, path: Path | IO[bytes]) -> None:
    as_text_cells(table).write_csv(path, include_bom=True)


def write_workbook(
    tables: Mapping[str, pl.DataFrame | pl.LazyFrame], path: Path, *, wrapped: bool = False
) -> None:
    """A sheet for each table, and more sheets where a table has more rows than one can hold."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    options = {
        "constant_memory": True,
        "default_date_format": "yyyy-mm-dd",
        "nan_inf_to_errors": True,
        "use_zip64": True,
    }
    try:
        with Workbook(path, options) as book:
            bold = book.add_format({"bold": True})
            style = book.add_format({"text_wrap": True, "valign": "top"}) if wrapped else None
            for name, given in tables.items():
                table = given.lazy().collect()
                for number, first in enumerate(range(0, max(len(table), 1), _ROWS_A_SHEET), 1):
                    sheet = book.add_worksheet(name if number == 1 else f"{name} {number}")
                    # Left alone, `write` makes formulas and links of strings that look like them.
                    sheet.add_write_handler(str, lambda to, *cell: to.write_string(*cell))
                    sheet.freeze_panes(1, 0)
                    for at, column in enumerate(table.head(100)):
                        sheet.set_column(at, at, _width(column), style)
                    sheet.write_row(0, 0, table.columns, bold)
                    for at, row in enumerate(table.slice(first, _ROWS_A_SHEET).iter_rows(), 1):
                        sheet.write_row(at, 0, [_cell(value) for value in row])
    except FileCreateError as error:
        raise OSError(str(error)) from error


def _width(column: pl.Series) -> int:
    """A column that is there to be filled in gets room for that."""
    lengths = [len(str(value)) for value in column.drop_nulls()] or [_WIDEST // 2]
    return min(max(len(column.name), *lengths) + 2, _WIDEST)


def _cell(value: object) -> object:
    if isinstance(value, int) and abs(value) >= _ROUNDED_FROM:
        return str(value)
    if value is None or isinstance(value, int | float) or type(value) is date:
        return value
    text = str(value)
    return text if len(text) <= _CELL_LENGTH else text[: _CELL_LENGTH - len(_CUT)] + _CUT
