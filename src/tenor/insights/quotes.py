"""Choose the sentences that stand for a finding, in reviewers' own words."""

from typing import Any

import numpy as np
import polars as pl

from tenor.insights.themes.grouping import Embed, cluster
from tenor.privacy import masked_pieces
from tenor.segmentation.cleaning import readable

Quote = dict[str, Any]
_IDEAL_LENGTH = 55
_CANDIDATES = 2000
_GROUPED = 500
_ALIKE = 0.5


def _place(spans: pl.DataFrame) -> pl.Series:
    """One sorted number for a place in the corpus, so that finding a sentence needs no join."""
    return spans["row"] * 2**32 + spans["start"]


class Quoter:
    def __init__(
        self, reviews: pl.DataFrame, sentences: pl.DataFrame, opinions: pl.DataFrame
    ) -> None:
        self._reviews = reviews.select("row", "text", "rating", "date", "item")
        self._places = _place(sentences)
        crowding = np.bincount(self._sentence_of(opinions), minlength=len(sentences))
        self._sentences = sentences.select(
            "score",
            "offensive",
            first="start",
            last="end",
            crowding=pl.Series(crowding, dtype=pl.Int16),
        )

    def _sentence_of(self, opinions: pl.DataFrame) -> pl.Series:
        return self._places.search_sorted(_place(opinions), "right") - 1

    def candidates(self, opinions: pl.DataFrame, by: list[str]) -> pl.DataFrame:
        """A sample of each group's opinions, with their sentences' spans and `merit` as quotes."""
        groups = opinions.select(by).with_row_index().drop_nulls().group_by(by)
        drawn = groups.agg(pl.col("index").shuffle(0).head(_CANDIDATES))["index"].explode()
        opinions = opinions[drawn.drop_nulls().sort()]
        side = pl.when(pl.col("polarity") == "negative").then(-1).otherwise(1)
        odd_length = ((pl.col("last") - pl.col("first")) / _IDEAL_LENGTH).log().abs()
        flaws = 0.3 * odd_length + 0.1 * pl.col("crowding") + pl.col("offensive")
        merit = pl.col("confidence") + side * pl.col("score") - flaws
        return opinions.hstack(self._sentences[self._sentence_of(opinions)]).with_columns(
            merit=merit
        )

    def typical(
        self, candidates: pl.DataFrame, by: list[str], count: int
    ) -> dict[Any, list[Quote]]:
        """For each group, the best sentence for each of its commonest terms, then the next best."""
        within = [*by, "term"]
        turn = pl.col("merit").rank("ordinal", descending=True).over(within)
        priority = pl.len().over(within).log() - 1.5 * turn + 4 * pl.col("merit")
        chosen = (
            candidates.with_columns(priority=priority)
            .filter(pl.col("priority").rank("ordinal", descending=True).over(by) <= 2 * count)
            .sort("priority", descending=True, maintain_order=True)
            .unique([*by, "row"], keep="first", maintain_order=True)
            .filter(pl.int_range(pl.len()).over(by) < count)
        )
        quotes: dict[Any, list[Quote]] = {}
        for key, quote in zip(chosen.select(by).iter_rows(), self.quotes(chosen), strict=True):
            quotes.setdefault(key, []).append(quote)
        return quotes

    def quotes(self, spans: pl.DataFrame) -> list[Quote]:
        """For rows with a sentence's `first` and `last`, and maybe an opinion to mark in it."""
        reviews = self._reviews[self._reviews["row"].search_sorted(spans["row"])]
        return [
            {"parts": _parts(review.pop("text"), span), "offensive": span["offensive"], **review}
            for span, review in zip(spans.to_dicts(), reviews.to_dicts(), strict=True)
        ]

    def alike(self, sentences: pl.DataFrame, embed: Embed, groups: int) -> list[dict[str, Any]]:
        """Sentences that say much the same, in groups, largest first, from an even sample."""
        sample = sentences.gather_every(-(-len(sentences) // _GROUPED) or 1)
        quotes = self.quotes(sample.rename({"start": "first", "end": "last"}))
        vectors = embed([plain(quote) for quote in quotes])
        labels = cluster(vectors, np.ones(len(quotes)), _ALIKE)
        found = []
        for label in np.argsort(-np.bincount(labels), kind="stable")[:groups]:
            if len(members := np.flatnonzero(labels == label)):
                central = np.argsort(
                    -(vectors[members] @ vectors[members].mean(0)).round(4), kind="stable"
                )
                found.append(
                    {
                        "sentences": round(len(members) * len(sentences) / len(sample)),
                        "quotes": [quotes[at] for at in members[central[:5]]],
                    }
                )
        return found


def plain(quote: Quote) -> str:
    return "".join(text for text, _ in quote["parts"])


def _parts(text: str, span: dict[str, Any]) -> list[tuple[str, bool]]:
    """The sentence in pieces, each with whether it is the aspect or the words said of it."""
    marks = [(span["start"], span["end"])] if span.get("aspect") else []
    marks += [(span["phrase_start"], span["phrase_end"])] if span.get("phrase") else []
    parts, done = [], span["first"]
    for start, end in sorted(marks):
        start = max(start, done)
        parts += [(text[done:start], False), (text[start:end], True)]
        done = max(end, done)
    parts.append((text[done : span["last"]], False))
    return masked_pieces([(readable(piece), marked) for piece, marked in parts])
