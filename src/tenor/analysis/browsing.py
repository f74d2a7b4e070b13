"""A page of an analysis's reviews, with their opinions marked."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from tenor.analysis.catalogue import OVERALL
from tenor.analysis.editing import opinions_of
from tenor.analysis.edits import Correction
from tenor.analysis.queries import POLARITY, Filters, run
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
    themes: list[str]
    opinions: list[dict[str, Any]]
    parts: list[tuple[str, str | None]]
    """The text in pieces, each with its polarity if it is what the filters ask for."""


def page_of(state: State, filters: Filters, page: int) -> list[Review]:
    """Pages count from 1."""
    facts = state.queries.reviews(filters).select(
        "row", "sentiment", "skipped", "item", "rating", "date"
    )
    facts_shown = run(facts.slice(min(max(page - 1, 0) * PAGE, 2**31), PAGE))
    rows = pl.col("row").is_in(facts_shown["row"].implode())
    texts = dict(run(state.queries.texts.filter(rows)).iter_rows())
    opinions, marked = opinions_of(state, texts), _marked(state, filters, rows)
    corrected = {each.text for each in state.edits if isinstance(each, Correction)}
    themes = run(state.queries.all_mentions.filter(rows, pl.col("theme") != OVERALL))
    return [
        Review(
            **each,
            text=(text := texts[each["row"]]),
            is_corrected=text in corrected,
            themes=themes.filter(row=each["row"])["theme"].unique().sort().to_list(),
            opinions=opinions[each["row"]],
            parts=_highlighted(text, marked.filter(row=each["row"])),
        )
        for each in facts_shown.to_dicts()
    ]


def _marked(state: State, filters: Filters, rows: pl.Expr) -> pl.DataFrame:
    """`row, start, end, polarity` of the mentions that are asked for, or else of the opinions."""
    if filters.names_mentions:
        mentions = state.queries.mentions(filters).filter(rows)
        return run(mentions.select("row", "start", "end", polarity=POLARITY))
    side = pl.col("polarity") == filters.polarity if filters.polarity else True
    opinions = run(state.queries.all_opinions.filter(rows, side))
    named = opinions.filter(pl.col("aspect").is_not_null() | pl.col("phrase").is_null())
    phrases = opinions.drop_nulls("phrase").with_columns(start="phrase_start", end="phrase_end")
    return pl.concat([named, phrases]).select("row", "start", "end", "polarity")


def _highlighted(text: str, marked: pl.DataFrame) -> list[tuple[str, str | None]]:
    parts, done = list[tuple[str, str | None]](), 0
    for start, end, polarity in sorted(marked.drop("row").rows()):
        if start >= done:
            parts += (text[done:start], None), (text[start:end], polarity)
            done = end
    return [
        ("\n".join(map(readable, part.split("\n"))), side)
        for part, side in [*parts, (text[done:], None)]
    ]
