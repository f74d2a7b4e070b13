"""Read the sheets of an Excel workbook that hold its records."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection

import polars as pl

from tenor.corpus import limits
from tenor.corpus.frames import Part, stacked
from tenor.corpus.header import Merged, count_names, grid_to_part
from tenor.corpus.names import folded, listed
from tenor.errors import InputError
from tenor.parts import Parts

_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')


def read_workbook(name: str, data: bytes, named: Collection[str]) -> Part:
    import fastexcel

    sheets: dict[str, Part] = {}
    try:
        may_have_merged_cells = _check_archive(name, data) if data.startswith(b"PK") else True
        book = fastexcel.read_excel(data)
        for title in book.sheet_names:
            sheet = book.load_sheet(title, header_row=None, dtypes="string")
            if sheet.visible == "visible" and sheet.height:
                limits.check_width(name, sheet.width)
                merged = _merged_cells(data, title) if may_have_merged_cells else []
                sheets[title] = grid_to_part(name, _unescaped(sheet.to_polars()), named, merged)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(
            f"{name} is not a workbook that can be read: it may be damaged, locked with a "
            "password, or another kind of archive.\nUnpack it, or save it again as XLSX or CSV."
        ) from error
    return _records_of(name, sheets, named) if sheets else Part(name, Parts.held(pl.DataFrame()))


def _check_archive(name: str, data: bytes) -> bool:
    """Refuse a workbook that is too large, and say whether any sheet has merged cells."""
    has_merged_cells = False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        limits.check_unpacked_size(name, len(data), sum(member.file_size for member in members))
        for member in members:
            if not member.filename.startswith("xl/worksheets/"):
                continue
            # A sheet is loaded as a full rectangle, so one far cell can take all the memory.
            sheet = archive.read(member)
            last = _LAST_CELL.search(sheet, 0, 4096)
            has_merged_cells |= b"mergeCell " in sheet
            if last and _column_number(last[1]) * int(last[2]) > limits.MAX_SHEET_CELLS:
                raise InputError(
                    f"{name} has a sheet that reaches cell {(last[1] + last[2]).decode()}, past "
                    f"the limit of {limits.MAX_SHEET_CELLS:,} cells.\n"
                    "Delete the rows and columns outside the table, or save it as CSV."
                )
    return has_merged_cells


def _merged_cells(data: bytes, title: str) -> list[Merged]:
    """fastexcel, which is much the quicker at reading cells, does not give these."""
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    # Both libraries leave out the empty rows and columns before the first value.
    top, left = sheet.start or (0, 0)
    return [
        Merged(range(row - top, last_row + 1 - top), range(column - left, last_column + 1 - left))
        for (row, column), (last_row, last_column) in sheet.merged_cell_ranges
        if row >= top and column >= left
    ]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**i for i, letter in enumerate(reversed(letters)))


def _unescaped(grid: pl.DataFrame) -> pl.DataFrame:
    """Excel stores a carriage return in a cell as _x000D_."""
    return grid.select(pl.all().str.replace_all("_x000D_", "\r", literal=True))


def _records_of(name: str, sheets: dict[str, Part], named: Collection[str]) -> Part:
    """The sheet with the most text, and every other that has the same columns."""

    def weight(part: Part) -> tuple[bool, bool, int]:
        columns = part.table.columns
        is_named = any(folded(column) in named for column in columns)
        size = sum(int(column.str.len_bytes().sum()) for column in part.table.collect())
        return is_named, size > 0 and count_names(columns, ()) > 0, size

    def header(part: Part) -> set[str]:
        return set(map(folded, part.table.columns))

    main = max(sheets.values(), key=weight)
    chosen = {title: part for title, part in sheets.items() if header(part) == header(main)}
    notes = [note for part in chosen.values() for note in part.notes]
    if len(sheets) > 1:
        others = [title for title in sheets if title not in chosen]
        passed = f", and passed over {listed(others)} (other columns)" if others else ""
        noun = "sheets" if len(chosen) > 1 else "sheet"
        notes.append(f"Read the {noun} {listed(list(chosen))} of {name}{passed}.")
    return Part(name, stacked([part.table for part in chosen.values()]), notes)
