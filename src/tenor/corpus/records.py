"""Split delimited text into records of cells, never merging two records at a stray quote."""

import csv
import io
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from tenor.corpus import limits
from tenor.corpus.header import is_number_or_date
from tenor.errors import InputError

_BLOCK_CHARACTERS = 2**18
_LINE_END = re.compile(r"\r\n?|\n")
_LINE = re.compile(r"(?=[\s\S])[^\r\n]*+\r?\n?")
_FIELD_LIMIT_LOCK = threading.Lock()
# No text holds this, so a reader that splits on it finds one cell in each record.
NO_SEPARATOR = "\uffff"


@dataclass(frozen=True)
class Dialect:
    separator: str
    padded: bool = False
    """Whether a space follows each separator."""


class Record(NamedTuple):
    line: int
    cells: list[str]
    mended: bool = False
    """Whether quotes that break the CSV rules were taken as part of the text."""


@contextmanager
def long_cells() -> Iterator[None]:
    """Lift the csv module's limit of 128 KiB a cell, which it keeps for the whole process."""
    with _FIELD_LIMIT_LOCK:
        before = csv.field_size_limit(limits.MAX_CELL_CHARACTERS)
        try:
            yield
        finally:
            csv.field_size_limit(before)


def lines(text: str) -> Iterator[str]:
    """Lines with their ends. StringIO takes four bytes a character, so it gets small blocks."""
    start = 0
    while start < len(text):
        line_end = _LINE_END.search(text, start + _BLOCK_CHARACTERS)
        end = line_end.end() if line_end else len(text)
        if end - start > limits.MAX_CELL_CHARACTERS:
            yield from _LINE.findall(text, start, end)
        else:
            yield from io.StringIO(text[start:end], newline="")
        start = end


def records(name: str, blocks: Iterable[str], dialect: Dialect) -> Iterator[Record]:
    """Every record that is not blank, with the line on which it starts."""
    consumed: list[str] = []

    def feed() -> Iterator[str]:
        for line in chain.from_iterable(map(lines, blocks)):
            consumed.append(line)
            yield line

    separator = dialect.separator
    reader = csv.reader(feed(), delimiter=separator, skipinitialspace=dialect.padded, strict=True)
    line = 1
    while True:
        try:
            record = Record(line, next(reader))
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error) and len(consumed) == 1:
                raise limits.cell_too_long(f"{name}, line {line},") from None
            cells = _split_loosely(consumed[0], separator) if len(consumed) == 1 else None
            if cells is None:
                raise unclosed_quote(name, line) from None
            record = Record(line, cells, mended=True)
        if len(consumed) > 1 and _swallows_records(consumed, separator, len(record.cells)):
            raise unclosed_quote(name, line)
        # Writers put "" on a line to tell an empty text from a blank line.
        if any(map(str.strip, record.cells)) or (len(record.cells) == 1 and '"' in consumed[0]):
            yield record
        line += len(consumed)
        consumed.clear()


def unclosed_quote(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line}: a quote opens a cell of this record and is not closed.\n"
        'Close it at the end of the cell, and write each quote inside the cell as "".'
    )


def _split_loosely(line: str, separator: str) -> list[str] | None:
    """Cells of a line such as `5,"Great" is too kind`; None if a quote stays open."""
    cells: list[str] = []
    pieces: list[str] = []
    quotes = 0
    for piece in line.rstrip("\r\n").split(separator):
        pieces.append(piece)
        quotes += piece.count('"')
        opened = pieces[0].startswith('"')
        closed = quotes > 1 and piece.rstrip().endswith('"')
        if opened and quotes % 2 and not closed:
            continue
        cell = separator.join(pieces)
        if opened and closed:
            cell = re.sub(r'["\\]"', '"', cell.rstrip()[1:-1])
        cells.append(cell)
        pieces, quotes = [], 0
    return None if pieces else cells


def _swallows_records(record_lines: Sequence[str], separator: str, width: int) -> bool:
    """Whether an open quote was closed by chance, by a quote in a later record.

    That is valid CSV, so the sign is that each line would be a whole record without the quotes.
    """
    if width == 1 or not all(line.count(separator) >= width - 1 for line in _filled(record_lines)):
        return False
    rows = [line.rstrip("\r\n").split(separator) for line in _filled(record_lines)]
    if len(rows) < 2:
        return False
    # Prose puts a space after a comma; a table does so on every line or on none.
    left = len({row[1].startswith(" ") for row in rows}) == 1
    right = len({row[-1].startswith(" ") for row in rows}) == 1
    alike = (left and _same_kind([row[0] for row in rows])) or (
        right and _same_kind([row[-1] for row in rows])
    )
    exact = left and right and all(len(row) == width for row in rows)
    mark = re.escape(separator)
    if re.search(rf'\d"({mark}|$)', separator.join(rows[-1])):
        return alike or exact  # closed by an inch mark
    closed_by_opening = re.search(rf'({mark}|^)"({mark}|$)', separator.join(rows[-1]))
    return alike and bool(closed_by_opening or len(rows) > 2 or separator == "\t")


def _filled(record_lines: Sequence[str]) -> Iterator[str]:
    return (line for line in record_lines if not line.isspace())


def _same_kind(cells: Sequence[str]) -> bool:
    """All numbers or dates, or all ids such as r17 and r18."""
    if all(map(is_number_or_date, cells)):
        return True
    return len(set(cells)) > 1 and len({re.sub(r"\d+", "0", cell) for cell in cells}) == 1
