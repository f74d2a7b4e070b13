"""Requests, harms and stray complaints, each in groups by their points, with quotes."""

import polars as pl

from tenor.analysis.catalogue import OVERALL, Catalogue
from tenor.analysis.findings.levels import Levels
from tenor.analysis.findings.quotes import Quoter
from tenor.analysis.queries import Queries, among, run
from tenor.analysis.summary import Alike, Flagged, Quote

_GROUPS, _QUOTES = 12, 5
_IS_SPECIFIC = pl.col("theme").ne_missing(OVERALL)


def requests(levels: Levels, quoter: Quoter) -> Flagged:
    asked = levels.filed.filter(kind="request")
    specific = asked.filter(_IS_SPECIFIC)
    quotes = quoter.typical(specific, ["point"], _GROUPS)
    by_point = {point: own for (point,), own in quotes.items()}
    return Flagged(
        reviews=asked["row"].n_unique(), groups=_groups(specific, by_point, levels.catalogue)
    )


def unfiled(levels: Levels, quoter: Quoter) -> Flagged:
    complaints = levels.filed.filter(_IS_SPECIFIC, kind="complaint")
    covered = complaints.drop_nulls("point")["row"]
    stray = complaints.filter(~pl.col("row").is_in(covered.implode()))
    quotes = quoter.typical(stray, ["point"], _QUOTES).get((None,), [])
    return Flagged(
        reviews=stray["row"].n_unique(), groups=_groups(stray, {None: quotes}, levels.catalogue)
    )


def harms(sentences: pl.LazyFrame, queries: Queries, catalogue: Catalogue) -> Flagged:
    """Whole sentences, since the harm may be in one clause and its cause in another."""
    found = run(
        among(sentences.filter("harm"), queries.reviews()).select(
            "row", "start", "end", "offensive"
        )
    )
    own = queries.all_mentions.filter(pl.col("row").is_in(found["row"].implode()), _IS_SPECIFIC)
    points = run(own.drop_nulls("point").select("row", "point", first="start", last="end"))
    found = found.sort("end").join_asof(
        points.sort("first"), left_on="end", right_on="first", by="row", check_sortedness=False
    )
    found = found.with_columns(point=pl.when(pl.col("last") > pl.col("start")).then("point"))
    shown = found.sort("row", "start").filter(pl.int_range(pl.len()).over("point") < _GROUPS)
    by_point: dict[str | None, list[Quote]] = {}
    for point, quote in zip(shown["point"], Quoter(queries).quotes(shown), strict=True):
        by_point.setdefault(point, []).append(quote)
    return Flagged(reviews=found["row"].n_unique(), groups=_groups(found, by_point, catalogue))


def _groups(
    said: pl.DataFrame, quotes: dict[str | None, list[Quote]], catalogue: Catalogue
) -> list[Alike]:
    """The largest first, and then statements that have no point, each alone."""
    names = {point.id: point.name for point in catalogue.points}
    sizes = said.drop_nulls("point").group_by(pl.col("point").cast(pl.String))
    counts = sizes.agg(pl.len(), pl.n_unique("row")).sort("len", "point", descending=[True, False])
    groups = [
        Alike(
            sentences=size,
            quotes=quotes[point][:_QUOTES],
            name=names[point] if size > 1 else None,
            point=point,
            reviews=reviews,
        )
        for point, size, reviews in counts.iter_rows()
    ]
    alone = [Alike(sentences=1, quotes=[quote], name=None) for quote in quotes.get(None, [])]
    return [*groups, *alone][:_GROUPS]
