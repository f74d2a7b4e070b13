"""Pages of an analysis's reviews, with what the filters ask for marked."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from tenor.analysis.catalogue import OVERALL
from tenor.analysis.corrections import Opinion, opinions_of
from tenor.analysis.edits import Correction, edits_of, stamp_of
from tenor.analysis.findings.suspects import reasons_of
from tenor.analysis.queries import POLARITY, Filters, Queries, among, pattern_of, run
from tenor.analysis.state import View
from tenor.segmentation.cleaning import readable

# Each order's column, and whether the highest comes first.
ORDERS = {
    "file": ("row", False),
    "newest": ("date", True),
    "oldest": ("date", False),
    "lowest": ("rating", False),
    "highest": ("rating", True),
}
Span = tuple[int, int, str]


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    kind: str
    point: str | None
    theme: str | None


@dataclass(frozen=True)
class Review:
    row: int
    text: str
    sentiment: str | None
    skipped: str | None
    repeat_of: int | None
    suspect: str | None
    language: str | None
    item: str | None
    rating: float | None
    date: date | None
    is_corrected: bool
    mentions: list[Mention]
    marked: list[Span]
    """The start, end and polarity of what the filters ask for."""

    @property
    def themes(self) -> list[str]:
        return sorted({each.theme for each in self.mentions if each.theme} - {OVERALL})

    @property
    def parts(self) -> list[tuple[str, str | None]]:
        """The text in pieces, each with its polarity if it is marked."""
        parts, done = list[tuple[str, str | None]](), 0
        for start, end, polarity in self.marked:
            parts += (self.text[done:start], None), (self.text[start:end], polarity)
            done = end
        return [
            ("\n".join(map(readable, part.split("\n"))), side)
            for part, side in [*parts, (self.text[done:], None)]
        ]


@dataclass(frozen=True)
class Page:
    total: int
    reviews: list[Review]


@dataclass(frozen=True)
class InFull:
    review: Review
    opinions: list[Opinion]
    stamp: str
    """It changes whenever the text, or anything that can be edited, does."""


def page_of(state: View, filters: Filters, page: int, order: str, size: int) -> Page:
    """Pages count from 1."""
    column, descending = ORDERS[order]
    chosen = run(state.queries.reviews(filters).select("row", key=column))
    total = len(chosen)
    if column != "row":
        chosen = chosen.sort("key", descending=descending, nulls_last=True, maintain_order=True)
    rows = chosen["row"].slice(min((page - 1) * size, total), size)
    return Page(total, reviews_of(state, rows.to_list(), filters))


def reviews_of(state: View, rows: Sequence[int], filters: Filters) -> list[Review]:
    """Those of the rows that there are, in the order given."""
    own = state.queries.only(wanted := pl.Series("row", rows, pl.Int64))
    facts = own.facts.join(own.texts, on="row").select(
        *("row", "text", "sentiment", "skipped", "repeat_of", "language", "item", "rating", "date"),
        suspect=reasons_of(own.rating_scale),
    )
    mentions = run(own.all_mentions.select("row", "start", "end", "kind", "point", "theme"))
    said = mentions.rows_by_key("row")
    spans = run(_asked_for(own, filters).select("row", "start", "end", "polarity")).rows_by_key(
        "row"
    )
    corrected = {each.text for each in state.edits if isinstance(each, Correction)}
    return [
        Review(
            **each,
            is_corrected=each["text"] in corrected,
            mentions=[Mention(*mention) for mention in said.get(each["row"], [])],
            marked=_apart([*spans.get(each["row"], []), *_words_in(each["text"], filters)]),
        )
        for each in wanted.to_frame().join(run(facts), on="row", maintain_order="left").to_dicts()
    ]


def with_filing(reviews: pl.DataFrame, state: View) -> pl.DataFrame:
    """With the names of each review's `themes` and `points` after its text."""
    names = {each.id: each.name for each in state.catalogue.points}
    point = pl.col("point").cast(pl.String).replace_strict(names, default=None)
    lists = {"themes": pl.col("theme").cast(pl.String), "points": point.cast(pl.String)}
    filing = run(
        among(state.queries.all_mentions, reviews.lazy())
        .group_by("row")
        .agg(
            **{
                name: each.drop_nulls().unique().sort().str.join("; ")
                for name, each in lists.items()
            }
        )
    )
    reviews = reviews.rename({name: f"input_{name}" for name in lists}, strict=False)
    first = ["row", "text", *lists]
    joined = reviews.join(filing, on="row", how="left", maintain_order="left")
    return joined.select(*first, pl.exclude(first))


def in_full(state: View, row: int) -> InFull | None:
    if not (found := reviews_of(state, [row], Filters(with_skipped=True))):
        return None
    review, opinions = found[0], opinions_of(state, [row])[row]
    # A correction that agrees with the model changes nothing else, and can be overwritten too.
    edits = list(map(stamp_of, edits_of(review.text, state.edits)))
    shown = review.text, review.sentiment, review.mentions, opinions, edits
    return InFull(review, opinions, hashlib.sha256(repr(shown).encode()).hexdigest()[:16])


def _asked_for(queries: Queries, filters: Filters) -> pl.LazyFrame:
    """Rows with a `start`, an `end` and a `polarity`. By default, each statement with a side."""
    mentions = queries.all_mentions.with_columns(polarity=POLARITY)
    if filters.names_mentions:
        return queries.mentions(filters).with_columns(polarity=POLARITY)
    if filters.harm:
        return queries.sentences.filter("harm").with_columns(polarity=pl.lit("negative"))
    if filters.mentioning:
        return mentions.filter(filters.mentioning.matches)
    if filters.unfiled:
        return mentions.filter(kind="complaint")
    if filters.polarity:
        opinions = queries.all_opinions.filter(polarity=filters.polarity)
        first = pl.min_horizontal("start", "phrase_start")
        return opinions.with_columns(start=first, end=pl.max_horizontal("end", "phrase_end"))
    return mentions.clear() if filters.words else mentions.filter(pl.col("kind") != "statement")


def _words_in(text: str, filters: Filters) -> list[Span]:
    if not (filters.words or "").strip():
        return []
    found = re.finditer(pattern_of([filters.words or ""]), text)
    return [(*each.span(), "neutral") for each in found]


def _apart(spans: list[Span]) -> list[Span]:
    """In order, and without those that start inside an earlier one."""
    kept: list[Span] = []
    for span in sorted(spans, key=lambda each: (each[0], -each[1])):
        if not kept or span[0] >= kept[-1][1]:
            kept.append(span)
    return kept
