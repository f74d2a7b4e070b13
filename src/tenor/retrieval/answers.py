"""An answer, and the places that it rests on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from tenor.retrieval.ranking import Hit

PLACE = {
    "doc": pl.String,
    "source": pl.String,
    "row": pl.Int64,
    "page": pl.Int32,
    "heading": pl.String,
}
CITATION = pl.Struct(
    PLACE
    | {
        "start": pl.Int64,
        "end": pl.Int64,
        "text": pl.String,
        "before": pl.String,
        "after": pl.String,
    }
)
_FIGURE = pl.Struct({"name": pl.String, "count": pl.Int64, "of": pl.Int64, "filters": pl.String})
_ANSWERS: dict[str, Any] = {
    "query_row": pl.Int64,
    "answer": pl.String,
    "doc": pl.String,
    "citations": pl.List(CITATION),
    "question": pl.String,
    "kind": pl.String,
    "withheld": pl.Int64,
    "closest": pl.List(CITATION),
    "reading": pl.String,
    "figures": pl.List(_FIGURE),
}
_CONTEXT = 300


@dataclass(frozen=True)
class Answer:
    text: str | None = None
    kind: str | None = None  # span, cell, list, passage, parts, opinions, generated or passages
    citations: list[dict[str, Any]] = field(default_factory=list)
    withheld: int = 0  # generated sentences that failed their checks
    closest: list[dict[str, Any]] = field(default_factory=list)  # where there is no answer
    reading: str | None = None  # of a question about feedback
    figures: list[dict[str, Any]] = field(default_factory=list)


def as_table(answers: Sequence[tuple[int, str, Answer]]) -> pl.DataFrame:
    """Each comes with the row and the words of its question."""
    rows = [
        vars(each)
        | {"query_row": row, "question": question, "answer": each.text}
        | {"doc": each.citations[0]["doc"] if each.citations else None}
        for row, question, each in answers
    ]
    return pl.DataFrame([[row[name] for name in _ANSWERS] for row in rows], _ANSWERS, orient="row")


def citation(hit: Hit, start: int, end: int) -> dict[str, Any]:
    """For a stretch of a chunk, with offsets into its document."""
    place = {name: hit[name] for name in PLACE}
    text, offsets = hit["text"], {"start": hit["start"] + start, "end": hit["start"] + end}
    around = {"before": text[max(start - _CONTEXT, 0) : start], "after": text[end : end + _CONTEXT]}
    return place | offsets | {"text": text[start:end]} | around
