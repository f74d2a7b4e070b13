"""Check texts with labelled aspects, and score opinions against them."""

import json
from collections.abc import Sequence, Set
from typing import Any

import polars as pl

from tenor.errors import InputError
from tenor.opinions.heads import POLARITIES

Row = dict[str, Any]
# An aspect that is both praised and blamed. Its span is learned, and it is left out of scores.
CONFLICT = "conflict"
_EXAMPLE = '{"text": "Dim screen", "aspects": [{"start": 4, "end": 10, "polarity": "negative"}]}'


def labelled_rows(table: pl.DataFrame, source: str) -> list[Row]:
    """Rows with `text`, `aspects` and `implicit`, all checked. Incomplete ones are left out."""
    table = table.rename(str.lower)
    if not {"text", "aspects"} <= set(table.columns):
        raise InputError(f"{source} needs the columns 'text' and 'aspects', as in\n  {_EXAMPLE}")
    rows = []
    for number, row in enumerate(table.iter_rows(named=True)):
        try:
            if str(row.get("incomplete")).lower() != "true":
                rows.append(_checked(row))
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
            cause = f"a label lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{source}, row {number}: {cause}.\nA row reads {_EXAMPLE}") from error
    return rows


def _checked(row: Row) -> Row:
    text = row["text"] or ""

    def listed(cell: Any) -> list[Row]:
        found = json.loads(cell) if isinstance(cell, str) and cell else cell
        return [{k: v for k, v in each.items() if v is not None} for each in found or []]

    def span(label: Row, polarity: str = "") -> Row:
        start, end = int(label["start"]), int(label["end"])
        if not 0 <= start < end <= len(text):
            raise ValueError(f"the span {start} to {end} is not in a text of length {len(text)}")
        if label.get("term", text[start:end]) != text[start:end]:
            raise ValueError(f"text[{start}:{end}] is {text[start:end]!r}, not {label['term']!r}")
        return {"start": start, "end": end} | opinion(label, polarity)

    def opinion(label: Row, inherited: str = "") -> Row:
        polarity = str(label.get("polarity") or inherited or label["polarity"]).strip().lower()
        if polarity not in (*POLARITIES, CONFLICT):
            raise ValueError(f"the polarity {polarity!r} is not one of {', '.join(POLARITIES)}")
        phrases = [span(each, polarity) for each in listed(label.get("opinions"))]
        return {"polarity": polarity, "opinions": phrases}

    return {
        "text": text,
        "aspects": [span(each) for each in listed(row["aspects"])],
        "implicit": [opinion(each) for each in listed(row.get("implicit"))],
    }


def f1(found: Set[Any], gold: Set[Any]) -> float:
    return 200 * len(found & gold) / max(len(found) + len(gold), 1)


def aspect_sets(opinions: pl.DataFrame, rows: Sequence[Row]) -> tuple[set[Any], set[Any]]:
    """The found and the gold (row, start, end, polarity), without spans labelled as conflicts."""
    gold = {
        (at, aspect["start"], aspect["end"], aspect["polarity"])
        for at, row in enumerate(rows)
        for aspect in row["aspects"]
    }
    found = opinions.drop_nulls("aspect").select("row", "start", "end", "polarity").iter_rows()
    return (
        {each for each in found if (*each[:3], CONFLICT) not in gold},
        {each for each in gold if each[3] != CONFLICT},
    )
