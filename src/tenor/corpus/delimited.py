"""Read CSV and its relatives: choose the separator, and check each record against the header."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

import polars as pl

from tenor.corpus import limits
from tenor.corpus.frames import Part
from tenor.corpus.header import (
    HEAD_ROWS,
    count_names,
    extent,
    find_layout,
    is_number_or_date,
    to_part,
)
from tenor.corpus.names import counted, quoted
from tenor.corpus.records import NO_SEPARATOR, Dialect, Record, long_cells, records, unclosed_quote
from tenor.errors import InputError
from tenor.parts import Parts

_SEPARATORS = "\t,;|"
_DECLARED = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_BATCH_CELLS, _LEAST_BATCH_ROWS = 25_000, 1_000


def read_delimited(name: str, text: str, more: Iterable[str], named: Collection[str]) -> Part:
    """`text` is the start of the file, and `more` the blocks of lines that follow."""
    with long_cells():
        if declared := _DECLARED.match(text):
            text, dialect = text[declared.end() :], Dialect(declared[1])
        else:
            dialect = _choose_dialect(text, named)
        stream = records(name, chain([text], more), dialect)
        head = list(islice(stream, HEAD_ROWS))
        rows = [record.cells for record in head]
        layout = find_layout(rows, named)
        width = _usual_width(rows) if layout.header is None else len(rows[layout.header])
        limits.check_width(name, width)
        short: list[int] = []
        body = _fitted(name, chain(head[layout.first_record :], stream), width, short)
        part = to_part(name, Parts.of(_grids(body, width)), rows, layout)
    if len(part.table.columns) == 1:
        part.notes += _on_a_lone_long_cell(name, part.table.scan())
    if short:
        part.notes.append(
            f"{name} has {counted(len(short), 'record')} with too few cells, first on line "
            f"{short[0]}. The missing cells are read as empty."
        )
    return part


def _on_a_lone_long_cell(name: str, cells: pl.LazyFrame) -> list[str]:
    """With one column, an open quote that a later 12" closes leaves a file that is valid."""
    long = cells.filter(pl.first().str.contains("[\r\n]")).head(2).collect().to_series()
    if len(long) != 1 or not long[0][-1].isdigit():
        return []
    return [
        f"In {name}, quotes make one record of several lines, from {quoted(long[0])}. If they are "
        "several records, close the quote on the first."
    ]


def is_table(text: str, named: Collection[str]) -> bool:
    """Whether a text of unknown format is delimited, rather than lines of prose."""
    with long_cells():
        if _DECLARED.match(text) or _choose_dialect(text, named).separator != NO_SEPARATOR:
            return True
        return count_names(next(iter(_sample(text, Dialect(NO_SEPARATOR))), []), named) > 0


def _sample(text: str, dialect: Dialect) -> list[list[str]]:
    rows: list[list[str]] = []
    # A wrong separator breaks the quoting; a real fault is reported by the full pass.
    with suppress(InputError):
        for record in islice(records("", [text], dialect), HEAD_ROWS):
            rows.append(record.cells[: limits.MAX_COLUMNS + 1])
    return rows


def _usual_width(rows: Sequence[Sequence[str]]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0] if rows else 1


def _choose_dialect(text: str, named: Collection[str]) -> Dialect:
    best, best_fit = Dialect(NO_SEPARATOR), (False, 0, 0.0, 0)
    for separator in _SEPARATORS:
        if separator not in text[:100_000]:
            continue
        rows = _sample(text, Dialect(separator))
        fit = _fit(rows, separator, named)
        if fit and fit > best_fit:
            first = rows[find_layout(rows, named).header or 0]
            padded = separator != "\t" and all(cell.startswith(" ") for cell in first[1:])
            best, best_fit = Dialect(separator, padded), fit
    return best


def _fit(
    rows: Sequence[Sequence[str]], separator: str, named: Collection[str]
) -> tuple[bool, int, float, int] | None:
    """Whether all rows fit a first row of names; known names; share of even rows; and width.

    None if the separator makes no table.
    """
    if not rows:
        return None
    header = find_layout(rows, named).header
    width = _usual_width(rows) if header is None else len(rows[header])
    if width < 2:
        return None
    body = rows[header or 0 :]
    even = [row for row in body if len(row) == width]
    share = len(even) / len(body)
    names = 0 if header is None else count_names(rows[header], named)
    # In prose a space follows the comma, and a line does not start or end with a number.
    seconds = [row[1] for row in even]
    spaced = separator != "\t" and sum(cell.startswith(" ") for cell in seconds) >= len(even) / 2
    numeric = any(all(is_number_or_date(row[i]) for row in even[1:] or even) for i in (0, -1))
    if header is None or header > 0 or spaced:
        is_even = share >= 0.8 and (numeric or not spaced)
        if not is_even and names < (2 if spaced else 1):
            return None
    return header == 0 and names > 0 and share == 1, names, share, width


def _fitted(name: str, body: Iterable[Record], width: int, short: list[int]) -> Iterator[list[str]]:
    """Rows of exactly `width` cells. The lines of those that fell short are added to `short`."""
    for line, cells, mended in body:
        if len(cells) == width:
            yield cells
        elif mended:
            raise unclosed_quote(name, line)
        elif extent(cells) > width:
            raise InputError(
                f"{name}, line {line}: this record has {extent(cells)} cells, but the table has "
                f"{width} columns.\nPut double quotes around each cell that holds the separator."
            )
        else:
            if len(cells) < width:
                short.append(line)
            yield (cells + [""] * width)[:width]


def _grids(rows: Iterator[list[str]], width: int) -> Iterator[pl.DataFrame]:
    """Rows as frames, in batches so that few Python strings are alive at once."""
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    yield pl.DataFrame(schema=schema)
    while batch := list(islice(rows, max(_LEAST_BATCH_ROWS, _BATCH_CELLS // width))):
        columns = dict(zip(schema, zip(*batch, strict=True), strict=True))
        yield pl.DataFrame(columns, schema=schema).select(pl.all().replace("", None))
