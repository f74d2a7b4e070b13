"""Find the header among the first rows of a grid of cells, and make a table of the grid."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, repeat

import polars as pl

from tenor.corpus.frames import Part, unique_names
from tenor.corpus.names import counted, folded, is_question, is_usual_name, quoted
from tenor.corpus.totals import rows_of_totals
from tenor.parts import Parts

Row = Sequence[str]
HEAD_ROWS = 100
_MOST_TITLE_ROWS = 30
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d\s.,:/TZ+-]*|\d[\d.,]* (out of|of|stars?)\b.*")
_IDENTIFIER = re.compile(r"[A-Za-z]+(_\w+|\d+[a-z]?|(?<=[a-z]{2})[A-Z][a-z]\w*)")


@dataclass(frozen=True)
class Layout:
    """Where a grid's parts are, counting rows that are not blank."""

    header: int | None
    first_record: int


@dataclass(frozen=True)
class Merged:
    """A range of a grid that shows as one cell."""

    rows: range
    columns: range


def is_number_or_date(cell: str) -> bool:
    return bool(_NUMBER_OR_DATE.fullmatch(cell.strip()))


def extent(row: Row) -> int:
    """Width of a row without its trailing empty cells."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1].strip()), 0)


def count_names(row: Row, named: Collection[str]) -> int:
    """Cells that are usual column names, or among the folded names that the user typed."""
    return sum(is_usual_name(cell) or folded(cell[:500]) in named for cell in row)


def find_layout(rows: Sequence[Row], named: Collection[str]) -> Layout:
    header = _header_by_names(rows, named)
    if header is None:
        header = _header_by_shape(rows)
    if header is None:
        return Layout(None, 0)
    below = [" ".join(row) for row in rows[header + 1 : header + 3]]
    # Qualtrics writes codes, then the questions, then import ids.
    if len(below) == 2 and '{"ImportId"' in below[1]:
        return Layout(header + 1, header + 3)
    # SurveyMonkey writes the kind of each question under it.
    if below and "Open-Ended Response" in rows[header + 1]:
        return Layout(header, header + 2)
    return Layout(header, header + 1)


def _header_by_names(rows: Sequence[Row], named: Collection[str]) -> int | None:
    """The row with the most known names, of those that have only titles above them."""
    best, most, widest_above = None, 0, 0
    for position, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        names = count_names(row, named)
        values = sum(map(is_number_or_date, row))
        wider = extent(row) > widest_above
        only_names = names >= 2 and names == extent(row) == widest_above and position < 6
        under_title = best is None or extent(rows[best]) == 1
        if names > values and ((wider and names >= most) or (only_names and under_title)):
            best, most = position, names
        widest_above = max(widest_above, extent(row))
    if best is not None and extent(rows[best]) == 1 and widest_above > 1:
        # A title such as "Customer reviews" is made of known words too.
        return _header_by_shape(rows) or best
    return best


def _header_by_shape(rows: Sequence[Row]) -> int | None:
    extents = Counter(map(extent, rows))
    # One overlong row must not make the rows above it look like titles.
    repeated = [width for width, count in extents.items() if count > 1 and width > 1]
    widest = max(repeated or extents, default=0)
    if widest <= 1:
        return _lone_header([row[0].strip() for row in rows[:2]])
    position = next(i for i, row in enumerate(rows) if extent(row) > widest / 2)
    if position >= _MOST_TITLE_ROWS:
        return None
    cells = [cell.strip() for cell in rows[position]]
    if [cell for cell in cells if cell] == [str(i) for i in range(sum(map(bool, cells)))]:
        return position  # pandas numbers columns that have no names
    below = rows[position + 1 :]
    for column, cell in enumerate(cells):
        if not cell or is_question(cell):
            continue
        values = [row[column].strip() for row in below if column < len(row) and row[column]]
        if is_number_or_date(cell) or (cell in values and rows[position] not in below):
            return None
        if values and all(map(is_number_or_date, values)) and not re.search(r"\d", cell):
            return position
    sentences = (c for c in cells if len(c.split()) > 5 or c.endswith((".", "!")))
    return position if all(map(is_question, sentences)) else None


def _lone_header(cells: Sequence[str]) -> int | None:
    """Over a single column, a doubtful first line is kept as a record rather than lost."""
    if cells and (cells[0] == "0" or _IDENTIFIER.fullmatch(cells[0])):
        return 0
    asks_reader = bool(cells) and re.search(r"(?i)\b(your?|us|we|our|comments?)\b", cells[0])
    return 0 if asks_reader and is_question(cells[0]) else None


def to_part(name: str, records: Parts, head: Sequence[Row], layout: Layout) -> Part:
    """Name the columns of the records, and drop what spreadsheets leave around a table."""
    header = chain([] if layout.header is None else head[layout.header], repeat(""))
    cells = {
        column: cell
        for column, cell in zip(records.columns, header, strict=False)
        if cell.strip() or any(part.item() for part in records.select(pl.col(column).count()))
    }
    notes = []
    if layout.header is None:
        notes.append(f"{name} seems to have no header, so its first row is read as a record.")
    elif layout.header:
        start = quoted(next((cell for cell in head[0] if cell.strip()), ""))
        notes.append(
            f"Passed over {counted(layout.header, 'row')} above the header of {name}, from {start}."
        )
    records = records.select(*cells)
    if len(cells) > 1:
        records = _without_other_rows(name, records, {} if layout.header is None else cells, notes)
    names = dict(zip(cells, unique_names(cells.values()), strict=True))
    return Part(name, records.lazily(lambda frame: frame.rename(names)), notes)


def _without_other_rows(name: str, rows: Parts, header: dict[str, str], notes: list[str]) -> Parts:
    """Without the header where it comes again, and without totals."""
    same = (
        pl.col(column).str.strip_prefix("\ufeff").eq_missing(cell or None)
        for column, cell in header.items()
    )
    is_header = pl.all_horizontal(same) if header else pl.repeat(False, pl.len())
    headers, totals = list[int](), list[int]()
    for place, part in rows.with_places():
        headers += [place.start + at for at in part.select(is_header).to_series().arg_true()]
        totals += [place.start + at for at in rows_of_totals(part, place.stop == len(rows))]
    if headers:
        notes.append(f"Passed over {counted(len(headers), 'repeated header')} in {name}.")
    if totals:
        notes.append(f"Passed over {counted(len(totals), 'row')} of totals in {name}.")
    return rows.filter(pl.repeat(True, len(rows), eager=True).scatter(headers + totals, False))


def grid_to_part(
    name: str, grid: pl.DataFrame, named: Collection[str], merged: Sequence[Merged] = ()
) -> Part:
    """The table in a grid of strings that may hold titles, blank rows and a header."""
    is_filled = pl.any_horizontal(pl.all().str.contains(r"\S")) if grid.width else pl.lit(False)
    rows = grid.select(is_filled).to_series().arg_true()
    head = grid[rows.head(HEAD_ROWS)].fill_null("").rows()
    layout = find_layout(head, named)
    rows = rows.slice(layout.first_record)
    if merged and len(rows):
        grid = _spread(grid, [cell for cell in merged if cell.rows.start >= rows[0]])
    return to_part(name, Parts.held(grid[rows].select(pl.all().replace("", None))), head, layout)


def _spread(grid: pl.DataFrame, merged: Sequence[Merged]) -> pl.DataFrame:
    """Each merged cell's value in all of its range, which a workbook holds only in the first."""
    has_values = [column.null_count() < len(column) for column in grid]
    columns = [column.to_list() for column in grid]
    for cell in merged:
        # A cell that is merged only to be wider does not make new columns.
        across = [at for at in cell.columns if at < grid.width and has_values[at]]
        is_banner = len(across) == sum(has_values) > 1
        if across and not is_banner and cell.rows.start < grid.height:
            value = columns[cell.columns.start][cell.rows.start]
            for at in across:
                for row in range(cell.rows.start, min(cell.rows.stop, grid.height)):
                    columns[at][row] = value
    return pl.DataFrame(dict(zip(grid.columns, columns, strict=True)), grid.schema)
