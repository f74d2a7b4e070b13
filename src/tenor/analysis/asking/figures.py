"""The counts that answer a question. Each carries the filters that give it anywhere else."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.analysis.applying import applied
from tenor.analysis.asking.groups import Grouping, groupings_of
from tenor.analysis.asking.reading import GRAINS
from tenor.analysis.asking.scope import Given, narrowed
from tenor.analysis.asking.subjects import Subjects
from tenor.analysis.catalogue import OVERALL
from tenor.analysis.findings.alerts import FALSE_DISCOVERY_RATE
from tenor.analysis.findings.comparison import MAX_GROUPS
from tenor.analysis.findings.periods import Periods
from tenor.analysis.findings.quotes import Quoter, plain
from tenor.analysis.queries import Filters, Queries, among, filing_as_numbers, run
from tenor.analysis.state import State
from tenor.stats.rates import excess_chance, q_values

_SPAN = ("row", "start", "end", "offensive")


@dataclass(frozen=True)
class Said:
    """A statement, with personal details masked."""

    row: int
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Figure:
    count: int
    """Of reviews."""
    of: int
    filters: Given
    rating: float | None = None
    """The mean of those reviews."""

    @property
    def share(self) -> float:
        return self.count / max(self.of, 1)


@dataclass(frozen=True)
class PointFigure:
    name: str
    kind: str
    figures: list[Figure]
    """One, or one for each side that is compared."""
    said: Said | None = None


class Counter:
    """For one state of an analysis."""

    def __init__(self, state: State) -> None:
        self.state, self.points = state, {each.id: each for each in state.catalogue.points}

    @cached_property
    def queries(self) -> Queries:
        """Unlike the saved tables, these know how good a quote each statement is."""
        return applied(self.state.unedited, self.state.edits)[0].queries

    @cached_property
    def mentions(self) -> pl.DataFrame:
        """A few numbers for each, which are held so that no question has to read them again."""
        return run(
            self.queries.all_mentions.select(
                *("row", "offensive", "merit"),
                pl.col("start", "end").cast(pl.Int32),
                *filing_as_numbers(self.state.catalogue),
            )
        ).rechunk()

    def among(self, rows: pl.Series, others: pl.Series) -> NDArray[np.bool_]:
        """Whether each of the rows is one of the others, several times faster than a join."""
        is_one = np.zeros(self._last_row + 1, bool)
        is_one[others.to_numpy()] = True
        return is_one[rows.to_numpy()]

    @cached_property
    def _last_row(self) -> int:
        return run(self.queries.facts.select(pl.max("row").fill_null(0))).item()

    @cached_property
    def subjects(self) -> Subjects:
        return Subjects(self.state)

    @cached_property
    def groupings(self) -> list[Grouping]:
        return groupings_of(self.state.queries, self.state.summary)

    def filters(self, given: Mapping[str, Any]) -> Filters:
        """With each subject's name turned into what it stands for in this analysis."""
        own = dict(given)
        if own.get("about") is not None:
            own["about"] = self.subjects.about(own["about"])
        if own.get("mentioning") is not None:
            own["mentioning"] = self.subjects.wordings.worded(own["mentioning"])
        return Filters(**own)

    def reviews(self, given: Given) -> "Reviews":
        table = self.queries.reviews(self.filters(given)).select("row", "rating", "date")
        return Reviews(self, given, run(table))

    def shares(self, parts: Sequence["Reviews"], more: Given, rows: pl.Series) -> list[Figure]:
        """For each part, those of its reviews that pass more filters, as these rows do."""
        figures = []
        for part in parts:
            own = part.table.filter(self.among(part.table["row"], rows))
            figures.append(Reviews(self, part.given | more, own).figure(len(part.table)))
        return figures

    def quoted(self, spans: pl.DataFrame) -> list[Said]:
        quotes = Quoter(self.queries).quotes(spans.select(_SPAN))
        places = spans.select("row", "start", "end").to_dicts()
        return [
            Said(**place, text=plain(quote)) for place, quote in zip(places, quotes, strict=True)
        ]

    def point_figure(self, point: str, given: Given) -> PointFigure:
        said = self.reviews(given).statements({})
        return said._with_quotes([said._point(point, [said])])[0]

    def harms(self, given: Given, most: int) -> list[Said]:
        found = among(
            self.queries.sentences.filter("harm"), self.queries.reviews(self.filters(given))
        )
        return self.quoted(run(found.select(_SPAN).unique("row", maintain_order=True).head(most)))


@dataclass(frozen=True)
class Reviews:
    """Those that pass some filters. They are fetched once, and then counted in many ways."""

    counter: Counter
    given: Given
    table: pl.DataFrame

    def figure(self, of: int | None = None) -> Figure:
        rating = cast(float | None, self.table["rating"].mean())
        return Figure(len(self.table), len(self.table) if of is None else of, self.given, rating)

    def statements(self, named: Given) -> "Statements":
        """Their mentions, or those of the subject or the theme that is named."""
        filters = self.counter.filters(named)
        mentions = self.counter.mentions
        if subject := filters.about or filters.mentioning:
            matches = run(self.counter.state.queries.all_mentions.select(subject.matches))
            mentions = mentions.filter(matches.to_series())
        if filters.theme:
            mentions = mentions.filter(theme=filters.theme)
        return Statements(self, named, mentions).within(self)

    def unread(self) -> int:
        """The records that would be among them, if they were not repeated or skipped."""
        return self.counter.queries.left_out(self.counter.filters(self.given))

    def periods(self, most: int) -> list["Reviews"]:
        """By the finest grain that gives no more than so many."""
        dates = self.table["date"].drop_nulls()
        grains = (each for each in GRAINS[::-1] if len(Periods.of(dates, each)) <= most)
        return self.split(next(grains, GRAINS[0]))[-most:]

    def split(self, across: Grouping | str) -> list["Reviews"]:
        """By each period, or each of the largest groups."""
        if isinstance(across, Grouping):
            cells = self.table.join(run(across.cells), on="row").drop_nulls("value")
            sizes = cells["value"].value_counts().sort("count", "value", descending=[True, False])
            largest = cells.filter(pl.col("value").is_in(sizes["value"][:MAX_GROUPS].implode()))
            parts = largest.partition_by("value", as_dict=True, include_key=False)
            return [
                self._part(across.filters([key]), part) for (key,), part in sorted(parts.items())
            ]
        dated = self.table.drop_nulls("date")
        periods = Periods.of(dated["date"], across)
        parts = dated.with_columns(at=periods.number(dated["date"])).partition_by(
            "at", as_dict=True
        )
        return [
            self._part({"since": start.isoformat(), "until": end.isoformat()}, parts[at,])
            for at, (start, end) in enumerate(zip(periods.starts, periods.ends, strict=True))
        ]

    def _part(self, more: Given, table: pl.DataFrame) -> "Reviews":
        return Reviews(self.counter, narrowed(self.given, more), table)


@dataclass(frozen=True)
class Statements:
    reviews: Reviews
    named: Given
    table: pl.DataFrame

    def of_kind(self, kind: str | None) -> "Statements":
        if kind is None:
            return self
        return Statements(self.reviews, self.named | {"kind": kind}, self.table.filter(kind=kind))

    def within(self, reviews: Reviews) -> "Statements":
        """`reviews` are some of those that it is from."""
        is_theirs = reviews.counter.among(self.table["row"], reviews.table["row"])
        return Statements(reviews, self.named, self.table.filter(is_theirs))

    def having_one(self) -> Reviews:
        """Those of its reviews that have such a statement."""
        counter, table = self.reviews.counter, self.reviews.table
        own = table.filter(counter.among(table["row"], self.table["row"]))
        return Reviews(counter, self.reviews.given | self.named, own)

    def figure(self) -> Figure:
        return self.having_one().figure(len(self.reviews.table))

    def figures(self, parts: Sequence[Reviews]) -> list[Figure]:
        """For each part of its reviews, those that have such a statement."""
        return self.reviews.counter.shares(parts, self.named, self.table["row"].unique())

    def points(
        self, kind: str, most: int, least: int, left_out: Collection[str] = ()
    ) -> list[PointFigure]:
        """The commonest, each with its best quote."""
        # As in the report, a request counts in whichever point it is, and a point counts whole.
        # Within a subject it could then be larger than the subject's own count of that kind.
        own = self.of_kind(kind) if kind == "request" or self.named else self
        counts = own._counts(None if kind == "request" else kind)
        chosen = [
            point for point, reviews in counts.items() if reviews >= least and point not in left_out
        ]
        # Asked what people want, the points that are requests come before complaints with some.
        chosen = sorted(chosen, key=lambda key: self.reviews.counter.points[key].kind != kind)[
            :most
        ]
        return self.of_kind(kind)._with_quotes([own._point(each, [own]) for each in chosen])

    def differences(
        self, sides: Sequence[Reviews], kind: str | None, most: int
    ) -> list[list[PointFigure]]:
        """For each side, the points that it makes more often than the others, beyond chance."""
        parts = [self.within(each) for each in sides]
        whole = {
            point: sum(each._by_point.get(point, 0) for each in parts)
            for point in self._counts(kind)
        }
        size = sum(len(each.table) for each in sides)
        return [
            part._with_quotes(
                [self._point(each, parts) for each in part._ahead(whole, size)[:most]]
            )
            for part in parts
        ]

    def typical_of(self, some: Reviews, most: int, left_out: Sequence[str]) -> list[PointFigure]:
        """The points that some of its reviews make more often than the rest."""
        part = self.within(some)
        ahead = part._ahead(self._counts(None), len(self.reviews.table))
        ahead = [each for each in ahead if each not in left_out]
        largest = sorted(ahead[:most], key=lambda each: -part._by_point[each])
        return part._with_quotes([self._point(each, [part]) for each in largest])

    def _ahead(self, whole: Mapping[str, int], size: int) -> list[str]:
        """`whole` counts each point among `size` reviews, which include its own."""
        drawn, totals = len(self.reviews.table), np.array(list(whole.values()))
        hits = np.array([self._by_point.get(each, 0) for each in whole])
        lead = hits / drawn - (totals - hits) / max(size - drawn, 1)
        chances, is_ahead = np.ones(len(hits)), (lead > 0) & (drawn < size)
        chances[is_ahead] = excess_chance(
            hits[is_ahead], np.array(drawn), totals[is_ahead], np.array(size)
        )
        is_sure, points = q_values(chances) <= FALSE_DISCOVERY_RATE, list(whole)
        return [points[at] for at in np.argsort(-lead, kind="stable") if is_sure[at]]

    def quotes(self, most: int) -> list[Said]:
        """The best, from different reviews and, as far as there are some, different points."""
        fit = self.table.filter(~pl.col("offensive")).top_k(50 * most, by=["merit", "row", "start"])
        fit = fit.sort("merit", "row", "start", descending=True).unique(
            "row", keep="first", maintain_order=True
        )
        turn = (
            pl.when(pl.col("point").is_null())
            .then(0)
            .otherwise(pl.int_range(pl.len()).over("point"))
        )
        return self.reviews.counter.quoted(fit.sort(turn, maintain_order=True).head(most))

    @cached_property
    def _by_point(self) -> dict[str, int]:
        """Reviews, the most first."""
        ids = list(self.reviews.counter.points)
        pair = pl.col("row") * len(ids) + pl.col("point").to_physical()
        pairs = np.sort(self.table.select(pair.drop_nulls()).to_series().to_numpy())
        counts = np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] % len(ids))
        return {ids[at]: int(counts[at]) for at in np.argsort(-counts, kind="stable") if counts[at]}

    def _counts(self, kind: str | None) -> dict[str, int]:
        """Without bare verdicts, which tell nothing."""
        points = self.reviews.counter.points
        return {
            key: reviews
            for key, reviews in self._by_point.items()
            if points[key].theme != OVERALL
            and not points[key].is_vague
            and kind in (None, points[key].kind)
        }

    def _point(self, point: str, parts: Sequence["Statements"]) -> PointFigure:
        figures = [
            Figure(
                each._by_point.get(point, 0),
                len(each.reviews.table),
                each.reviews.given | each.named | {"point": point},
            )
            for each in parts
        ]
        own = self.reviews.counter.points[point]
        return PointFigure(own.name, own.kind, figures)

    def _with_quotes(self, points: list[PointFigure]) -> list[PointFigure]:
        ids = [each.figures[0].filters["point"] for each in points]
        fit = self.table.filter(pl.col("point").is_in(ids), ~pl.col("offensive"))
        best = fit.filter(pl.col("merit") == pl.max("merit").over("point")).unique(
            "point", keep="first", maintain_order=True
        )
        said = dict(zip(best["point"], self.reviews.counter.quoted(best), strict=True))
        return [replace(each, said=said.get(key)) for each, key in zip(points, ids, strict=True)]
