"""Answer from a table: the row that a question names, and the column that it asks for."""

import re
from collections.abc import Iterator, Sequence

from tenor.languages.english.words import content_words, stems, without_accents
from tenor.retrieval.answers import Answer, citation
from tenor.retrieval.ranking import Hit

_TABLE = re.compile(
    r"^(?P<header>.*\|.*)\n[ |:]*-[-|: ]*\r?\n(?P<rows>(?:.*\|.*(?:\n|$))+)", re.MULTILINE
)
Row = tuple[dict[str, str], int, int]  # its cells by their headers, and where it is in the chunk


def is_in_a_table(hit: Hit, place: int) -> bool:
    return any(start <= place < end for table in _tables(hit) for _, start, end in table)


def from_a_table(question: str, hits: Sequence[Hit]) -> Answer | None:
    """None unless the question holds more of one row's cells than of any other's."""
    asked = _words(question)
    named = [
        (sum(len(_words(cell)) for cell in row[0].values() if _words(cell) <= asked), hit, row)
        for hit in hits
        for table in _tables(hit)
        for row in table
    ]
    most = max((count for count, _, _ in named), default=0)
    best = [(hit, row) for count, hit, row in named if count == most]
    # The first table to have such a row is the most relevant.
    if not most or sum(hit is best[0][0] for hit, _ in best) > 1:
        return None
    hit, (cells, start, end) = best[0]
    others = {name: cell for name, cell in cells.items() if not _words(cell) <= asked}
    shared = {name: len(_words(name) & asked) / max(len(_words(name)), 1) for name in others}
    wanted = [name for name in others if shared[name] == max(shared.values())]
    if not wanted:
        return None
    text = others[wanted[0]] if len(wanted) == 1 else "; ".join(f"{n}: {others[n]}" for n in wanted)
    return Answer(text, "cell", [citation(hit, start, end)])


def _words(cell: str) -> set[str]:
    return stems(content_words(without_accents(cell)))


def _tables(hit: Hit) -> Iterator[list[Row]]:
    """A chunk that starts in the middle of a table has the header just before its text."""
    shift = len(hit["content"]) - len(hit["text"])
    for table in _TABLE.finditer(hit["content"]):
        header, start = _cells(table["header"]), table.start("rows") - shift
        yield [
            (
                dict(zip(header, _cells(row[0]), strict=False)),
                start + row.start(),
                start + row.end(),
            )
            for row in re.finditer(r"[^\r\n]+", table["rows"])
        ]


def _cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
    return [re.sub(r"\\(?=[^\w\s])", "", each).strip(" `*") for each in cells]
