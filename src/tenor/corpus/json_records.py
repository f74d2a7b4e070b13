"""Read JSON and JSON Lines, wherever in the document the records are."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from operator import length_hint
from typing import Any

import polars as pl

from tenor.corpus import limits
from tenor.corpus.conversations import with_customers_words
from tenor.corpus.frames import Part, as_strings, from_columns, series_of, stacked
from tenor.corpus.header import grid_to_part
from tenor.corpus.json_values import json_values
from tenor.corpus.names import counted, listed, rank
from tenor.errors import InputError
from tenor.parts import Parts

_BATCH_RECORDS = 2_000
_RECORD_KEYS = (
    r"(.* )?(review|comment|ticket|conversations?|response|feedback|tweet|post|document|text)",
    r"(.* )?(data|results?|records?|rows?|item|entry|entries|hits|edges|nodes)",
)
_TEXT_KEYS = (r"(review )?(review|text|body|content|comment|feedback)",)


def read_json(name: str, text: str, more: Iterator[str], named: Collection[str]) -> Part:
    """`text` is the start of the file, and `more` the blocks of lines that follow."""
    notes: list[str] = []
    try:
        values = json_values(name, text, more)
        head = list(islice(values, 2))
        if head and all(isinstance(value, list) for value in head):
            return _from_rows(name, list(chain(head, values)), named)
        records: Iterable[Any] = chain(head, values)
        if head and all(map(_is_page, head)):
            records = chain.from_iterable(_unwrapped(name, page, notes) for page in records)
        elif len(head) == 1 and not re.match(r"\s*\[", text):
            records = _unwrapped(name, head[0], notes)
        part = from_records(name, records)
        return Part(name, part.table, [*dict.fromkeys(notes), *part.notes])
    except RecursionError:
        raise _too_deep(name) from None


def from_records(name: str, records: Iterable[Any]) -> Part:
    """A table of objects or bare texts. Nested objects give dotted column names."""
    stream, conversations = iter(records), 0

    def tables() -> Iterator[pl.DataFrame]:
        nonlocal conversations
        seen, first = set[str](), 0
        while batch := list(islice(stream, _BATCH_RECORDS)):
            rows = [_flat(name, r if isinstance(r, dict) else {"text": r}) for r in batch]
            for at, row in enumerate(rows):
                if (threads := _threads(name, row)) and (own := with_customers_words(row, threads)):
                    rows[at], conversations = own, conversations + 1
            keys = dict.fromkeys(chain.from_iterable(rows)) or {"text": None}
            seen.update(keys)
            limits.check_width(name, len(seen))
            yield from_columns(keys, (_column(name, key, rows, first) for key in keys))
            first += len(rows)
        if not first:
            yield pl.DataFrame()

    part = Part(name, stacked([Parts.of(tables())]))
    if conversations:
        part.notes.append(
            f"In {counted(conversations, 'conversation')} of {name}, the text is all of the "
            "customer's messages and none of the staff's."
        )
    return part


def _threads(name: str, row: dict[str, Any]) -> list[list[dict[str, Any]]]:
    """The row's lists of objects, any of which may be a thread of messages."""
    if list not in map(type, row.values()):
        return []
    lists = (
        value for value in row.values() if isinstance(value, list) and dict in map(type, value)
    )
    return [[_flat(name, each) for each in cell if isinstance(each, dict)] for cell in lists]


def _column(name: str, key: str, rows: list[dict[str, Any]], first: int) -> pl.Series:
    """A huge cell is refused here already, since Polars would copy it several times."""
    cells = [row.get(key) for row in rows]
    if length_hint(longest := max(cells, key=length_hint)) > limits.MAX_CELL_CHARACTERS:
        raise limits.cell_too_long(f"{name}, column {key!r}, row {first + cells.index(longest)},")
    return series_of(cells)


def _too_deep(name: str) -> InputError:
    return InputError(
        f"{name} nests JSON more than {limits.MAX_JSON_DEPTH} levels deep, which is the limit.\n"
        "Save the records as a list of flat objects."
    )


def _flat(name: str, record: dict[Any, Any], depth: int = 1) -> dict[str, Any]:
    if depth > limits.MAX_JSON_DEPTH:
        raise _too_deep(name)
    if dict not in map(type, record.values()):
        return record
    row: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            row |= {f"{key}.{k}": v for k, v in _flat(name, value, depth + 1).items()}
        else:
            row[key] = value
    return row


def _has_text(record: dict[str, Any]) -> bool:
    return any(isinstance(v, str) and rank(k, _TEXT_KEYS) is not None for k, v in record.items())


def _is_page(value: Any) -> bool:
    """Whether a value is one of many that each hold reviews, as a product or an API's page does."""
    if not isinstance(value, dict):
        return False
    lists = [v for k, v in value.items() if isinstance(v, list) and rank(k, ["review"]) == 0]
    return any(lists) or (bool(lists) and not _has_text(value))


def _unwrapped(name: str, document: Any, notes: list[str]) -> list[Any]:
    """The records inside a top-level object."""
    if not isinstance(document, dict) or not document:
        return [document]
    if _has_text(document) and not _is_page(document):
        return [document]
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        header = [str(column) for column in document["columns"]]
        if all(isinstance(row, list) and len(row) == len(header) for row in document["data"]):
            return [dict(zip(header, row, strict=True)) for row in document["data"]]
    if (records := _from_columns_or_keys(document)) is not None:
        return records
    flat = _flat(name, document)
    lists = {key: value for key, value in flat.items() if _holds_records(key, value)}
    if not lists:
        return [document]
    ranks = {key: 2 if (r := rank(key, _RECORD_KEYS)) is None else r for key in lists}
    best = [key for key in lists if ranks[key] == min(ranks.values())]
    if len(best) > 1:
        notes.append(f"Read the lists {listed(best)} in {name}, one after the other.")
    if others := [key for key in lists if key not in best]:
        notes.append(f"Read {listed(best)} in {name}, and passed over {listed(others)}.")
    # What the wrapper says of its records, such as their product, goes with each of them.
    shared = {k: v for k, v in flat.items() if rank(k, [r"asin|(product|item|app) id"]) == 0}
    return [{**shared, **r} if isinstance(r, dict) else r for key in best for r in lists[key]]


def _holds_records(key: str, value: Any) -> bool:
    if not isinstance(value, list):
        return False
    return rank(key, _RECORD_KEYS) is not None or (bool(value) and isinstance(value[0], dict))


def _from_columns_or_keys(document: dict[str, Any]) -> list[Any] | None:
    """Records of {"text": [...]}, {"text": {"0": ...}} or {"r1": {"text": ...}}."""
    values = list(document.values())
    if all(isinstance(v, dict) and v and all(map(str.isdigit, v)) for v in values):
        index = dict.fromkeys(chain.from_iterable(values))
        if len(values) > 1 or not isinstance(next(iter(values[0].values())), dict):
            return [{key: column.get(i) for key, column in document.items()} for i in index]
    if all(isinstance(v, list) and len(v) == len(values[0]) for v in values) and not any(
        isinstance(cell, dict) for v in values for cell in v[:1]
    ):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if len(values) > 1 and all(isinstance(v, dict) and v.keys() & values[0].keys() for v in values):
        return [{"key": key, **record} for key, record in document.items()]
    return None


def _from_rows(name: str, rows: list[Any], named: Collection[str]) -> Part:
    if any(isinstance(cell, dict) for cell in rows[0][:1]):
        pages = (row if isinstance(row, list) else [row] for row in rows)
        return from_records(name, chain.from_iterable(pages))
    cells = (enumerate(row if isinstance(row, list) else [row]) for row in rows)
    grid = from_records(name, ({str(i): cell for i, cell in row} for row in cells)).table.collect()
    return grid_to_part(name, pl.DataFrame([as_strings(column) for column in grid]), named)
