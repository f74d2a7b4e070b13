"""Filter and count an analysis. Every figure comes through here, so no two can disagree."""

from dataclasses import dataclass

import polars as pl

from tenor.analysis.catalogue import Catalogue
from tenor.analysis.summary import SENTIMENTS
from tenor.corpus.selection import Day, period
from tenor.errors import InputError, check_choice
from tenor.opinions.heads import POLARITIES
from tenor.statements.heads import KINDS

KIND_OF = {"negative": "complaint", "positive": "praise"}
POLARITY = pl.col("kind").replace_strict(
    {kind: side for side, kind in KIND_OF.items()}, default="neutral"
)


@dataclass(frozen=True)
class Filters:
    """What is left as None allows anything."""

    theme: str | None = None
    """The review has a mention of this theme."""
    point: str | None = None
    """It has a mention of the point with this id."""
    kind: str | None = None
    """It has a mention of this kind, which is of the theme and the point if these are named."""
    polarity: str | None = None
    """It has an opinion of this polarity. Beside a theme, point or kind, that is the mention's:
    a complaint is negative, praise is positive, and the other kinds are neutral."""
    sentiment: str | None = None
    item: str | None = None
    """The product, by the name that the report gives it."""
    group: str | None = None
    """One of the groups that are compared."""
    rating: float | None = None
    since: Day | None = None
    until: Day | None = None
    words: str | None = None
    """The text holds these, in any letter case."""
    with_skipped: bool = False
    """Whether records whose text was not read count too."""

    def __post_init__(self) -> None:
        check_choice("polarity", self.polarity or POLARITIES[0], POLARITIES)
        check_choice("sentiment", self.sentiment or SENTIMENTS[0], SENTIMENTS)
        check_choice("kind", self.kind or KINDS[0], KINDS)

    @property
    def names_mentions(self) -> bool:
        return bool(self.theme or self.point or self.kind)


_IS_REPEAT = pl.col("repeat_of").is_not_null()
EVERY_REVIEW, EVERY_RECORD = Filters(), Filters(with_skipped=True)


@dataclass(frozen=True)
class Queries:
    """Over an analysis's tables with its edits applied."""

    facts: pl.LazyFrame
    all_mentions: pl.LazyFrame
    all_opinions: pl.LazyFrame
    texts: pl.LazyFrame

    def reviews(self, filters: Filters = EVERY_REVIEW) -> pl.LazyFrame:
        """Their facts, in order. A row that the export repeated is left out here, for everyone."""
        reviews = self.facts.filter(~_IS_REPEAT, *self._conditions(filters))
        if filters.names_mentions:
            reviews = among(reviews, self._named(filters))
        elif filters.polarity:
            reviews = among(reviews, self.all_opinions.filter(polarity=filters.polarity))
        if filters.words:
            holds = (
                pl.col("text").str.to_lowercase().str.contains(filters.words.lower(), literal=True)
            )
            reviews = among(reviews, self.texts.filter(holds))
        return reviews

    def mentions(self, filters: Filters = EVERY_REVIEW) -> pl.LazyFrame:
        """Those reviews' mentions, of the theme, point, kind and polarity if these are named."""
        return among(self._named(filters), self.reviews(filters))

    def filed(self, catalogue: Catalogue) -> pl.DataFrame:
        """`index, row, kind, point, theme, merit` of every review's mentions, as numbers."""
        narrow = self.all_mentions.with_row_index().select(
            *("index", "row", "merit"),
            pl.col("kind").cast(pl.Enum(KINDS)),
            pl.col("point").cast(pl.Enum(catalogue.ids)),
            pl.col("theme").cast(pl.Enum(list(catalogue.themes))),
        )
        is_background = (pl.col("kind") == "statement") & pl.all_horizontal(
            pl.col("point", "theme").is_null()
        )
        repeats = self.facts.filter(_IS_REPEAT).select("row")
        return run(
            narrow.filter(~is_background).join(repeats, on="row", how="anti", maintain_order="left")
        )

    def count(self, filters: Filters = EVERY_REVIEW) -> int:
        return height(self.reviews(filters))

    def values(self, fact: str, most: int = 500) -> pl.Series:
        """The commonest products or ratings, in order."""
        counts = run(self.reviews().drop_nulls(fact).group_by(fact).len())
        return counts.sort("len", fact, descending=[True, False])[fact].head(most).sort()

    def _named(self, filters: Filters) -> pl.LazyFrame:
        named = {"theme": filters.theme, "point": filters.point, "kind": filters.kind}
        side = filters.polarity == POLARITY if filters.polarity else True
        return self.all_mentions.filter(side, **{key: each for key, each in named.items() if each})

    def _conditions(self, filters: Filters) -> list[pl.Expr]:
        equal = {"sentiment": filters.sentiment, "item": filters.item, "rating": filters.rating}
        conditions = [pl.col(name) == value for name, value in equal.items() if value is not None]
        if not filters.with_skipped:
            conditions.append(pl.col("skipped").is_null())
        if filters.since:
            conditions.append(pl.col("date") >= period(filters.since, "since")[0])
        if filters.until:
            conditions.append(pl.col("date") <= period(filters.until, "until")[1])
        if filters.group is not None:
            if "tags" not in self.facts.collect_schema():
                raise InputError(
                    "The analysis compares no groups, so it cannot be filtered by one."
                )
            conditions.append(pl.col("tags").cast(pl.List(pl.String)).list.contains(filters.group))
        return conditions


def run(query: pl.LazyFrame) -> pl.DataFrame:
    """A part at a time, so that only the answer has to fit in memory."""
    return query.collect(engine="streaming")


def height(table: pl.LazyFrame) -> int:
    return int(run(table.select(pl.len())).item())


def among(table: pl.LazyFrame, others: pl.LazyFrame) -> pl.LazyFrame:
    """The rows of `table` whose `row` is one of the others', in order."""
    return table.join(others.select("row"), on="row", how="semi", maintain_order="left")
