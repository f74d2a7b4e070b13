"""A page of an analysis's reviews, with their opinions marked."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from tenor.analysis.editing import opinions_of
from tenor.analysis.edits import Correction
from tenor.analysis.queries import Filters, run
from tenor.analysis.state import State
from tenor.segmentation.cleaning import readable

PAGE = 20


@dataclass(frozen=True)
class Review:
    row: int
    text: str
    sentiment: str | None
    skipped: str | None
    item: str | None
    rating: float | None
    date: date | None
    is_corrected: bool
    opinions: list[dict[str, Any]]
    parts: list[tuple[str, str | None]]
    """The text in pieces, each with its polarity if it is an opinion that passes the filters."""


def page_of(state: State, filters: Filters, page: int) -> list[Review]:
    """Pages count from 1."""
    facts = state.queries.reviews(filters).select(
        "row", "sentiment", "skipped", "item", "rating", "date"
    )
    facts_shown = run(facts.slice(min(max(page - 1, 0) * PAGE, 2**31), PAGE))
    rows = pl.col("row").is_in(facts_shown["row"].implode())
    texts = dict(run(state.queries.texts.filter(rows)).iter_rows())
    opinions, marked = opinions_of(state, texts), run(state.queries.opinions(filters).filter(rows))
    corrected = {each.text for each in state.edits if isinstance(each, Correction)}
    return [
        Review(
            **each,
            text=(text := texts[each["row"]]),
            is_corrected=text in corrected,
            opinions=opinions[each["row"]],
            parts=_highlighted(text, marked.filter(row=each["row"])),
        )
        for each in facts_shown.to_dicts()
    ]


def _highlighted(text: str, opinions: pl.DataFrame) -> list[tuple[str, str | None]]:
    spans = set()
    for each in opinions.to_dicts():
        if each["aspect"] or not each["phrase"]:
            spans.add((each["start"], each["end"], each["polarity"]))
        if each["phrase"]:
            spans.add((each["phrase_start"], each["phrase_end"], each["polarity"]))
    parts, done = list[tuple[str, str | None]](), 0
    for start, end, polarity in sorted(spans):
        if start >= done:
            parts += (text[done:start], None), (text[start:end], polarity)
            done = end
    return [
        ("\n".join(map(readable, part.split("\n"))), side)
        for part, side in [*parts, (text[done:], None)]
    ]
