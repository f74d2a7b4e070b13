"""Choose the sentences that stand for a finding, in reviewers' own words."""

from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs

from tenor.analysis.queries import Queries, run
from tenor.analysis.summary import Alike, Quote
from tenor.analysis.themes.grouping import Embed, cluster
from tenor.privacy import blanked, masked_pieces
from tenor.segmentation.cleaning import readable

_CANDIDATES = 1000
_GROUPED = 500
_ALIKE = 0.5


class Quoter:
    """Fetches only the opinions and texts that may be quoted."""

    def __init__(self, queries: Queries) -> None:
        self._queries = queries

    def candidates(self, opinions: pl.DataFrame, by: list[str]) -> pl.DataFrame:
        """A sample of each group's opinions, in full and with their `merit` as quotes.

        `opinions` has the columns `by`, and each one's `index` among all the opinions.
        """
        drawn = opinions.group_by(by).agg(pl.col("index").shuffle(0).head(_CANDIDATES))
        drawn = drawn.explode("index").with_columns(cs.enum().cast(pl.String))
        every = self._queries.all_opinions.with_row_index()
        whole = run(every.filter(pl.col("index").is_in(drawn["index"].implode())))
        side = pl.when(pl.col("polarity") == "negative").then(-1).otherwise(1)
        merit = pl.col("confidence") + side * pl.col("sentence_score") - pl.col("flaws")
        whole = whole.with_columns(merit=merit).drop(by, strict=False)
        return drawn.join(whole, on="index").sort("index", *by)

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
        if spans.is_empty():
            return []
        wanted = pl.col("row").is_in(spans["row"].implode())
        facts = run(self._queries.facts.filter(wanted).select("row", "rating", "date", "item"))
        about = {row: rest for row, *rest in facts.cast({"date": pl.String}).iter_rows()}
        texts = run(self._queries.texts.filter(wanted))
        # Blanked before they are cut, so that no highlight can split a personal detail.
        text_of = dict(zip(texts["row"], blanked(texts["text"]), strict=True))
        quotes = []
        for span in spans.to_dicts():
            rating, day, item = about[row := span["row"]]
            parts = _parts(text_of[row], span)
            quotes.append(
                Quote(
                    parts=parts,
                    offensive=span["offensive"],
                    row=row,
                    rating=rating,
                    date=day,
                    item=item,
                )
            )
        return quotes

    def alike(self, sentences: pl.DataFrame, embed: Embed, groups: int) -> list[Alike]:
        """Sentences that say much the same, in groups, largest first, from an even sample."""
        sample = sentences.gather_every(-(-len(sentences) // _GROUPED) or 1)
        quotes = self.quotes(sample.rename({"start": "first", "end": "last"}))
        vectors = embed([plain(quote) for quote in quotes])
        labels = cluster(vectors, np.ones(len(quotes)), _ALIKE)
        found: list[Alike] = []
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
