"""Choose the statements that stand for a finding, in reviewers' own words."""

from typing import Any

import polars as pl
import polars.selectors as cs

from tenor.analysis.queries import Queries, run
from tenor.analysis.summary import Quote
from tenor.privacy import blanked, masked_pieces
from tenor.segmentation.cleaning import readable

# So many times the quotes that are shown are fetched, since some repeat a review or a text.
_SPARE = 3
_AT_ONCE = 200_000


class Quoter:
    """Fetches only the mentions and texts that may be quoted."""

    def __init__(self, queries: Queries) -> None:
        self._queries = queries

    def typical(self, filed: pl.DataFrame, by: list[str], count: int) -> dict[Any, list[Quote]]:
        """For each group, the best statement of each of its commonest points, then the next best.

        `filed` has the columns `by`, and each mention's `index`, `point` and `merit`.
        """
        within = list(dict.fromkeys([*by, "point"]))
        best = pl.col("index", "merit").top_k_by(
            ["merit", "index"], _SPARE * count, reverse=[False, True]
        )
        # A slice at a time, since grouping millions of mentions at once takes a copy of them all.
        slices = filed.iter_slices(_AT_ONCE) if len(filed) else [filed]
        top = pl.concat(each.group_by(within).agg(best, said=pl.len()) for each in slices)
        top = top.with_columns(pl.sum("said").over(within)).explode("index", "merit").sort("index")
        turn = pl.col("merit").rank("ordinal", descending=True).over(within)
        said = pl.when(pl.col("point").is_null()).then(1).otherwise("said")
        top = top.with_columns(priority=said.log() - 1.5 * turn + pl.col("merit"))
        top = top.sort("priority", descending=True, maintain_order=True)
        top = top.filter(pl.int_range(pl.len()).over(by) < _SPARE * count)
        every = self._queries.all_mentions.with_row_index().drop(
            "point", "merit", *by, strict=False
        )
        whole = run(every.filter(pl.col("index").is_in(top["index"].implode())))
        chosen = (
            top.with_columns(cs.enum().cast(pl.String))
            .join(whole, on="index", maintain_order="left")
            .unique([*by, "row"], keep="first", maintain_order=True)
            .filter(pl.col("quote").str.to_lowercase().is_first_distinct().over(by))
            .filter(pl.int_range(pl.len()).over(by) < count)
        )
        quotes: dict[Any, list[Quote]] = {}
        for key, quote in zip(chosen.select(by).iter_rows(), self.quotes(chosen), strict=True):
            quotes.setdefault(key, []).append(quote)
        return quotes

    def quotes(self, spans: pl.DataFrame) -> list[Quote]:
        """For rows with a `start` and an `end`, and maybe a core to mark between them."""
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


def plain(quote: Quote) -> str:
    return "".join(text for text, _ in quote["parts"])


def _parts(text: str, span: dict[str, Any]) -> list[tuple[str, bool]]:
    """The statement in pieces, each with whether it is the core."""
    start, end = span["start"], span["end"]
    first, last = span.get("core_start", start), span.get("core_end", start)
    pieces = (text[start:first], False), (text[first:last], True), (text[last:end], False)
    return masked_pieces([(readable(piece), marked) for piece, marked in pieces])
