"""Filter and count an analysis. Every figure comes through here, so no two can disagree."""

from dataclasses import dataclass

import polars as pl

from tenor.analysis.summary import SENTIMENTS
from tenor.corpus.selection import Day, period
from tenor.errors import InputError, check_choice
from tenor.opinions.heads import POLARITIES


@dataclass(frozen=True)
class Filters:
    """What is left as None allows anything."""

    theme: str | None = None
    """The review has an opinion of this theme."""
    polarity: str | None = None
    """It has an opinion of this polarity, which is of the theme if one is named."""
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


_IS_REPEAT = pl.col("repeat_of").is_not_null()
EVERY_REVIEW, EVERY_RECORD = Filters(), Filters(with_skipped=True)


@dataclass(frozen=True)
class Queries:
    """Over an analysis's tables with its edits applied."""

    facts: pl.LazyFrame
    all_opinions: pl.LazyFrame
    texts: pl.LazyFrame

    def reviews(self, filters: Filters = EVERY_REVIEW) -> pl.LazyFrame:
        """Their facts, in order. A row that the export repeated is left out here, for everyone."""
        reviews = self.facts.filter(~_IS_REPEAT, *self._conditions(filters))
        if filters.theme or filters.polarity:
            reviews = among(reviews, self._of_theme(filters))
        if filters.words:
            holds = (
                pl.col("text").str.to_lowercase().str.contains(filters.words.lower(), literal=True)
            )
            reviews = among(reviews, self.texts.filter(holds))
        return reviews

    def opinions(self, filters: Filters = EVERY_REVIEW) -> pl.LazyFrame:
        """Those reviews' opinions, of the theme and polarity if these are named."""
        return among(self._of_theme(filters), self.reviews(filters))

    def themed(self, themes: list[str]) -> pl.DataFrame:
        """`index, row, theme, polarity` of every review's opinions that have one of the themes."""
        narrow = self.all_opinions.with_row_index().select(
            "index",
            "row",
            pl.col("theme").cast(pl.Enum(themes)),
            pl.col("polarity").cast(pl.Enum(POLARITIES)),
        )
        repeats = self.facts.filter(_IS_REPEAT).select("row")
        return run(narrow.drop_nulls().join(repeats, on="row", how="anti", maintain_order="left"))

    def count(self, filters: Filters = EVERY_REVIEW) -> int:
        return height(self.reviews(filters))

    def values(self, fact: str, most: int = 500) -> pl.Series:
        """The commonest products or ratings, in order."""
        counts = run(self.reviews().drop_nulls(fact).group_by(fact).len())
        return counts.sort("len", fact, descending=[True, False])[fact].head(most).sort()

    def _of_theme(self, filters: Filters) -> pl.LazyFrame:
        named = {"theme": filters.theme, "polarity": filters.polarity}
        return self.all_opinions.filter(True, **{key: each for key, each in named.items() if each})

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
