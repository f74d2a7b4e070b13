"""The blocks of one PDF page in reading order: paragraphs, and tables with or without rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median
from typing import Any, NamedTuple

from pdfminer.layout import LTChar, LTCurve, LTFigure, LTTextBox

from tenor.retrieval.documents import superscripts

# As shares of a letter's height: the gap that parts two cells, and how far a superscript is raised.
_CELL_GAP, _RAISED = 0.9, 0.2
_LEAST_ROWS, _MOST_WORDS_A_CELL, _LEAST_RULES = 3, 3, 4
_MARGIN = 0.12

Box = tuple[float, float, float, float]  # left, bottom, right, top
Table = tuple[Box, list[list[str]]]


@dataclass(frozen=True)
class Block:
    lines: list[str]
    size: float = 0
    """Of its letters."""
    is_table: bool = False
    is_code: bool = False
    is_in_margin: bool = False


class _Cell(NamedTuple):
    text: str
    left: float
    right: float
    bottom: float
    top: float


def blocks_of(page: Any) -> list[Block]:
    """`page` is pdfplumber's."""
    boxes = list(_text_boxes(page.layout))
    tables = _ruled_tables(page)
    free = [line for box in boxes for line in box if _table_at(line, tables) is None]
    tables += _unruled_tables([cell for line in free for cell in _cells(line)])
    blocks, placed = list[Block](), set[int]()
    for box in boxes:
        for at, own in groupby(box, lambda line: _table_at(line, tables)):
            if at is None:
                blocks += _paragraphs(list(own), page.layout.height)
            elif at not in placed:
                placed.add(at)
                blocks.append(Block(_as_markdown(tables[at][1]), is_table=True))
    return blocks


def _text_boxes(layout: Any) -> Iterator[Any]:
    for each in layout:
        if isinstance(each, LTTextBox):
            yield each
        elif isinstance(each, LTFigure):
            yield from _text_boxes(each)


def _paragraphs(lines: list[Any], height: float) -> Iterator[Block]:
    """A heading often lies in one box with the text under it, so a new size starts a new block."""
    for size, same in groupby(lines, lambda line: round(median(c.size for c in _letters(line)))):
        own = list(same)
        letters = [each for line in own for each in _letters(line)]
        yield Block(
            [" ".join(cell.text for cell in _cells(line)) for line in own],
            size,
            is_code=len(letters) > 8
            and len({round(each.width, 1) for each in letters}) == 1
            and any(each.get_text().isascii() and each.get_text().isalpha() for each in letters),
            is_in_margin=not any(_MARGIN < line.y0 / height < 1 - _MARGIN for line in own),
        )


def _letters(line: Any) -> list[Any]:
    return [each for each in line if isinstance(each, LTChar)]


def _cells(line: Any) -> list[_Cell]:
    """A line's stretches of text between wide gaps."""
    letters = _letters(line)
    size, base = median(each.size for each in letters), median(each.y0 for each in letters)
    stretches: list[list[Any]] = []
    right = float("-inf")
    for each in line:
        if isinstance(each, LTChar) and each.get_text().strip():
            if each.x0 - right > _CELL_GAP * size:
                stretches.append([])
            right = each.x1
        if stretches:
            stretches[-1].append(each)

    def is_raised(each: Any) -> bool:
        return isinstance(each, LTChar) and each.size < size and each.y0 > base + _RAISED * size

    cells = []
    for stretch in stretches:
        text = ""
        for raised, run in groupby(stretch, is_raised):
            words = "".join(each.get_text() for each in run)
            text += superscripts.as_read(words, text) if raised else words
        cells.append(
            _Cell(text.strip(), stretch[0].x0, _letters(stretch)[-1].x1, base, base + size)
        )
    return cells


def _ruled_tables(page: Any) -> list[Table]:
    # Looking for them takes longer than all the rest.
    if sum(isinstance(each, LTCurve) for each in page.layout) < _LEAST_RULES:
        return []
    tables = []
    for found in page.find_tables():
        rows, (left, top, right, bottom) = found.extract(), found.bbox
        if len(rows) > 1 and len(rows[0]) > 1:
            # A cell that is merged into the one above it comes as None.
            for above, row in pairwise(rows):
                row[:] = [
                    old if cell is None else cell for old, cell in zip(above, row, strict=True)
                ]
            cells = [[" ".join((cell or "").split()) for cell in row] for row in rows]
            tables.append(((left, page.height - bottom, right, page.height - top), cells))
    return tables


def _unruled_tables(cells: list[_Cell]) -> list[Table]:
    """Rows of short cells that line up. Columns of prose line up too, but are not short."""
    in_order = sorted(cells, key=lambda cell: (-round(cell.bottom), cell.left))
    runs: list[list[list[_Cell]]] = []
    for _, own in groupby(in_order, lambda cell: round(cell.bottom)):
        row = list(own)
        if not (runs and _lines_up(runs[-1][-1], row)):
            runs.append([])
        runs[-1].append(row)
    tables = []
    for rows in runs:
        every = [cell for row in rows for cell in row]
        is_short = median(len(cell.text.split()) for cell in every) <= _MOST_WORDS_A_CELL
        if len(rows) >= _LEAST_ROWS and is_short:
            left, right = min(cell.left for cell in every), max(cell.right for cell in every)
            box = left, every[-1].bottom, right, every[0].top
            tables.append((box, [[cell.text for cell in row] for row in rows]))
    return tables


def _lines_up(above: list[_Cell], row: list[_Cell]) -> bool:
    return 1 < len(row) == len(above) and all(
        one.left < other.right and other.left < one.right
        for one, other in zip(above, row, strict=True)
    )


def _table_at(line: Any, tables: list[Table]) -> int | None:
    x, y = (line.x0 + line.x1) / 2, (line.y0 + line.y1) / 2
    boxes = enumerate(box for box, _ in tables)
    return next((at for at, b in boxes if b[0] <= x <= b[2] and b[1] <= y <= b[3]), None)


def _as_markdown(rows: list[list[str]]) -> list[str]:
    header, *body = rows
    cells = (
        [each.replace("|", r"\|") for each in row] for row in [header, ["---"] * len(header), *body]
    )
    return [f"| {' | '.join(row)} |" for row in cells]
