"""Split delimited text into records of cells, never merging two records at a stray quote."""

import csv
import io
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from tenor.corpus import limits
from tenor.corpus.header import is_number_or_date
from tenor.errors import InputError

_BLOCK_CHARACTERS = 2**18
_LINE_END = re.compile(r"\r\n?|\n")
_FIELD_LIMIT_LOCK = threading.Lock()
# No text holds this, so a reader that splits on it finds one cell in each record.
NO_SEPARATOR = "\0"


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
        yield from io.StringIO(text[start:end], newline="")
        start = end


def records(name: str, text: str, dialect: Dialect) -> Iterator[Record]:
    """Every record that is not blank, with the line on which it starts."""
    consumed: list[str] = []

    def feed() -> Iterator[str]:
        for line in lines(text):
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
    """Whether an open quote was closed by chance, by a later record's 12" or opening quote.

    That is valid CSV, so the sign is that the first and last lines are each a whole record.
    """
    mark = re.escape(separator)
    if not re.search(rf'(\d|{mark}|^)"({mark}|\s*$)', record_lines[-1]):
        return False
    first, last = (record_lines[i].rstrip("\r\n").split(separator) for i in (0, -1))
    if min(len(first), len(last)) < width:
        return False
    # Prose around the quote may hold separators, so cells are lined up from the nearer end.
    ends = [(first[0], last[0]), (first[-1], last[-1])]
    if len(first) == len(last) == width:
        ends = list(zip(first, last, strict=True))
    return any(_same_kind(a, b) for a, b in ends)


def _same_kind(first: str, second: str) -> bool:
    """Two numbers, two dates, or two ids such as r17 and r18."""
    if is_number_or_date(first) and is_number_or_date(second):
        return True
    return first != second and re.sub(r"\d+", "0", first) == re.sub(r"\d+", "0", second)
