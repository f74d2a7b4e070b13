"""An answer, and the places that it rests on."""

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
_CONTEXT = 300


@dataclass(frozen=True)
class Answer:
    text: str | None = None
    kind: str | None = None  # span, opinions, generated or passages
    citations: list[dict[str, Any]] = field(default_factory=list)
    withheld: int = 0  # generated sentences that failed their checks


def citation(hit: Hit, start: int, end: int) -> dict[str, Any]:
    """For a stretch of a chunk, with offsets into its document."""
    place = {name: hit[name] for name in PLACE}
    text, offsets = hit["text"], {"start": hit["start"] + start, "end": hit["start"] + end}
    around = {"before": text[max(start - _CONTEXT, 0) : start], "after": text[end : end + _CONTEXT]}
    return place | offsets | {"text": text[start:end]} | around
