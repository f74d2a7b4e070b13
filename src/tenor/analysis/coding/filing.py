"""Put an analysis's mentions, opinions and points under the user's themes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from tenor.analysis.catalogue import OVERALL, Catalogue
from tenor.analysis.coding import sample
from tenor.analysis.coding.coder import Coded, Coder
from tenor.analysis.coding.codes import Codes, Coding
from tenor.analysis.coding.trust import Checks, Merger
from tenor.analysis.queries import among, run
from tenor.analysis.unedited import Unedited

# About so many statements show what the file is like, and so many are coded at a time.
_SAMPLED, _AT_ONCE = 30_000, 40_000
# No more coded records than this teach the model. All of them keep their codes.
_MOST_TAUGHT = 5_000


@dataclass(frozen=True)
class Filed:
    tables: Unedited
    """Each mention has the theme that suits it best."""
    more: pl.DataFrame
    """`mention, theme` for its other themes."""
    checks: Checks | None


def filed(unedited: Unedited, codings: Sequence[Coding], names: dict[str, str]) -> Filed:
    """`names` are the themes' after the edits. Shares go by those, and all else by their own."""
    themes = [each for each in unedited.catalogue.themes if each != OVERALL]
    reviews, nothing = unedited.queries.reviews(), {"mention": pl.UInt32, "theme": pl.String}
    if unedited.cues is None or not themes or (order := sample.drawn(reviews)).is_empty():
        return Filed(unedited, pl.DataFrame(schema=nothing), None)
    codes, statements = Codes.of(reviews, themes, codings), _statements(unedited, themes)
    per_review = max(run(statements.select(pl.len())).item() / len(order), 1)
    taught = order.filter(pl.col("row").is_in(codes.rows.implode())).head(_MOST_TAUGHT)
    coder = Coder(
        unedited.cues,
        codes,
        _of_reviews(statements, order.head(int(_SAMPLED / per_review) + 1)),
        _of_reviews(statements, taught),
        len(unedited.catalogue.points),
    )
    checks = Checks(codes, sample.checked(order, codes), Merger(themes, names), len(order))
    counted, cells = order["row"].sort(), []
    for own in _slices(statements):
        coded = coder(own)
        rows = own["row"].unique(maintain_order=True)
        is_counted = rows.is_in(counted.implode()).to_numpy()
        checks.add(rows.filter(is_counted), coded.chances[is_counted], coded.unaided[is_counted])
        cells.append(_cells(own, coded, themes))
    every = pl.concat(cells)
    is_first = pl.col("mention").is_first_distinct()
    more = every.filter(~is_first).cast({"theme": pl.String})
    return Filed(_with_themes(unedited, every.filter(is_first)), more, checks)


def _statements(unedited: Unedited, themes: list[str]) -> pl.LazyFrame:
    """Those that say something, and the first of each record, which can carry its codes."""
    is_first = (pl.col("row") != pl.col("row").shift()).fill_null(True)
    return (
        unedited.mentions.with_row_index("mention")
        .filter(pl.col("vector").is_not_null() | is_first)
        .select(
            *("mention", "row", "quote", "kind", "vector"),
            pl.col("point").cast(pl.Enum(unedited.catalogue.ids)).to_physical().cast(pl.Int32),
            pl.col("theme").cast(pl.Enum(themes), strict=False).to_physical().cast(pl.Int32),
            is_verdict=pl.col("theme").eq_missing(OVERALL),
        )
    )


def _without_idle_openings(statements: pl.DataFrame) -> pl.DataFrame:
    return statements.filter(pl.col("vector").is_not_null() | (pl.len().over("row") == 1))


def _of_reviews(statements: pl.LazyFrame, reviews: pl.DataFrame) -> pl.DataFrame:
    """In the order of the reviews, so that no sum depends on the order of the file's rows."""
    own = _without_idle_openings(run(among(statements, reviews.lazy())))
    return reviews.select("row").join(own, on="row", maintain_order="left_right")


def _slices(statements: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    """Whole records, a few at a time."""
    left = None
    for batch in statements.collect_batches(chunk_size=_AT_ONCE, engine="streaming"):
        batch = batch if left is None else pl.concat([left, batch])
        if len(batch):
            whole = batch["row"].search_sorted(batch["row"][-1])
            left = batch[whole:]
            if whole:
                yield _without_idle_openings(batch[:whole])
    if left is not None:
        yield _without_idle_openings(left)


def _cells(statements: pl.DataFrame, coded: Coded, themes: list[str]) -> pl.DataFrame:
    """`mention, theme`, with each mention's best theme first."""
    places, numbers = np.nonzero(coded.themes)
    order = np.lexsort((-coded.evidence[places, numbers], places))
    named = pl.Series(themes, dtype=pl.Enum([*themes, OVERALL])).gather(numbers[order])
    return statements.select(pl.col("mention").gather(places[order]), theme=named)


def _with_themes(unedited: Unedited, best: pl.DataFrame) -> Unedited:
    narrow = run(
        unedited.mentions.select(
            pl.col("point").cast(pl.Enum(unedited.catalogue.ids)),
            # A verdict that fits none of the themes stays one.
            theme=pl.when(pl.col("theme") == OVERALL).then("theme").cast(best["theme"].dtype),
        )
    )
    narrow = narrow.with_row_index("mention").update(best, on="mention")
    of_opinions = narrow["theme"].gather(run(unedited.opinions.select("mention")).to_series())
    return replace(
        unedited,
        mentions=_with_theme(unedited.mentions, narrow["theme"]),
        opinions=_with_theme(unedited.opinions, of_opinions),
        catalogue=_with_points_filed(unedited.catalogue, narrow),
    )


def _with_theme(table: pl.LazyFrame, themes: pl.Series) -> pl.LazyFrame:
    beside = pl.concat([table.drop("theme"), themes.to_frame().lazy()], how="horizontal")
    return beside.cast({"theme": pl.String})


def _with_points_filed(catalogue: Catalogue, mentions: pl.DataFrame) -> Catalogue:
    """A point is under the commonest theme of its statements, if half of them have any."""
    counts = mentions.drop_nulls("point").group_by("point", "theme").len()
    is_framed = pl.col("len").filter(pl.col("theme").is_not_null()).sum() >= pl.sum("len") / 2
    commonest = (
        counts.filter(is_framed.over("point"), pl.col("theme").is_not_null())
        .sort("len", "theme", descending=[True, False])
        .unique("point", keep="first")
    )
    theme_of = dict(commonest.select("point", "theme").iter_rows())
    points = [replace(each, theme=each.theme or theme_of.get(each.id)) for each in catalogue.points]
    return replace(catalogue, points=points)
