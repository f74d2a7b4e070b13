"""Find changes in the rating, and split each into product mix, what people say, and the rest."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import special

from tenor.analysis.findings.alerts import FALSE_DISCOVERY_RATE, MIN_PRODUCT
from tenor.analysis.findings.impact import MIN_PRODUCT as MIN_GROUP
from tenor.analysis.findings.periods import Periods, running_total
from tenor.analysis.findings.tally import Tally
from tenor.analysis.summary import Shift, Step, Upheaval
from tenor.stats import Numbers
from tenor.stats.rates import q_values
from tenor.stats.regression import group_sums

MIN_REVIEWS = 20
MAX_SHIFTS = 10
# Of the ratings' standard deviation: about a tenth of a star.
_MIN_SIZE = 0.1
# The reviews' number and length are compared over so many periods on each side of a shift's start.
_AROUND = 3

Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Priced:
    tally: Tally
    impacts: tuple[Numbers, Numbers]
    """Of a complaint and of praise, for each subject."""

    @classmethod
    def of(cls, tally: Tally, table: pl.DataFrame) -> "Priced":
        on = tally.subjects.columns[0]
        effects = tally.subjects.join(table, on=on, how="left", maintain_order="left").fill_null(0)
        praise = effects["impact" if tally.has_points else "praise_impact"]
        return cls(tally, (effects["impact"].to_numpy(), praise.to_numpy()))


class RatingHistory:
    """Reviews that have ratings and dates, and what each point and theme is worth in stars."""

    def __init__(self, themes: Priced, points: Priced, periods: Periods) -> None:
        self._themes, self._points, self._periods = themes, points, periods
        self._tally = tally = themes.tally
        self._period = periods.number(tally.reviews["date"])
        self._ratings = tally.reviews["rating"].to_numpy()
        self._groups = tally.groups("item", "segment", least=MIN_GROUP)

    def steps(self) -> list[Step]:
        """Each period against the one before it."""
        ends = np.bincount(self._period, minlength=len(self._periods)).cumsum()
        rows = np.split(np.argsort(self._period, kind="stable"), ends[:-1])
        return [
            self._split(rows[at - 1], rows[at])
            for at in range(1, len(rows))
            if min(len(rows[at - 1]), len(rows[at])) >= MIN_REVIEWS
        ]

    def shifts(self) -> list[Shift]:
        """Stretches whose rating differs from all that came before, by more than chance."""
        products = self._tally.products(least=MIN_PRODUCT)
        scopes = {item: rows for item, rows in products.items() if item and len(products) > 1}
        tests = [
            (item, *found)
            for item, rows in ({None: np.arange(len(self._ratings))} | scopes).items()
            if (found := self._scan(rows))
        ]
        q = q_values(np.array([p_value for _, p_value, _, _ in tests]))
        return [
            {
                "item": tests[at][0],
                **self._split(*tests[at][2:]),
                "upheaval": self._upheaval(*tests[at][2:]),
                "quotes": [],
                "q_value": float(q[at]),
            }
            for at in np.argsort(q, kind="stable")[:MAX_SHIFTS]
            if q[at] <= FALSE_DISCOVERY_RATE
        ]

    def _scan(self, rows: Rows) -> tuple[float, Rows, Rows] | None:
        ratings, period, count = self._ratings[rows], self._period[rows], len(self._periods)
        first, after = self._periods.windows().T
        sizes = running_total(np.bincount(period, minlength=count))
        sums = running_total(np.bincount(period, ratings, minlength=count))
        testable = np.minimum(sizes[first], sizes[after] - sizes[first]) >= MIN_REVIEWS
        if not testable.any() or not (spread := ratings.std()):
            return None
        first, after = first[testable], after[testable]
        inside = sizes[after] - sizes[first]
        change = np.abs((sums[after] - sums[first]) / inside - sums[first] / sizes[first]) / spread
        z = np.where(change >= _MIN_SIZE, change / np.sqrt(1 / inside + 1 / sizes[first]), 0)
        best = z.argmax()
        # Ratings are skewed, and Student's heavier tails keep small windows from crying wolf.
        tail = special.stdtr(min(inside[best], sizes[first[best]]) - 1, -z[best])
        within = (period >= first[best]) & (period < after[best])
        return min(2 * tail * len(z), 1), rows[period < first[best]], rows[within]

    def _split(self, before: Rows, after: Rows) -> Step:
        """The parts add up to the change exactly.

        Mix is what would have changed had every review given its product's mean rating. Themes are
        measured against their product's own rates, so what a new mix brings along stays in mix.
        """
        rows = np.concatenate([before, after])
        contrast = np.repeat([-1 / len(before), 1 / len(after)], [len(before), len(after)])
        groups = self._groups[rows]
        groups = (np.bincount(groups) > 0).cumsum()[groups] - 1
        sizes, ratings = np.bincount(groups), self._ratings[rows]
        drift = np.bincount(groups, contrast) / sizes
        mix = drift @ np.bincount(groups, ratings)

        def parts_of(priced: Priced) -> Numbers:
            sides = priced.tally.complaints[rows], priced.tally.praise[rows]
            changes = (
                contrast @ own - drift @ group_sums(own, groups, len(sizes)) for own in sides
            )
            return np.sum(
                [each * worth for each, worth in zip(changes, priced.impacts, strict=True)], 0
            )

        def largest(parts: Numbers) -> list[int]:
            along = parts * np.sign(contrast @ ratings)
            return [
                at for at in np.argsort(-along, kind="stable")[:3].tolist() if along[at] >= 0.005
            ]

        parts, of_points = parts_of(self._themes), parts_of(self._points)
        points, worth = self._points.tally.subjects, self._points.impacts[0]
        return {
            "before_start": self._first_day(before),
            "before_end": self._last_day(before),
            "before_reviews": len(before),
            "before_rating": float(self._ratings[before].mean()),
            "start": self._first_day(after),
            "end": self._last_day(after),
            "reviews": len(after),
            "rating": float(self._ratings[after].mean()),
            "change": float(contrast @ ratings),
            "mix": float(mix),
            "themes": float(parts.sum()),
            "unexplained": float(contrast @ ratings - mix - parts.sum()),
            "by_theme": [
                {"theme": self._tally.subjects["theme"][at], "stars": float(parts[at])}
                for at in largest(parts)
            ],
            "by_point": [
                {
                    "point": points["point"][at],
                    "name": points["name"][at],
                    "stars": float(of_points[at]),
                    "is_commoner": bool(of_points[at] * worth[at] > 0),
                }
                for at in largest(of_points)
            ],
        }

    def _upheaval(self, before: Rows, after: Rows) -> Upheaval:
        """A prompt to rate, or a campaign, brings other reviewers, and so other ratings."""
        start = self._period[after].min()
        first = max(min(start - _AROUND, self._period[before].max()), self._period[before].min())
        last = min(start + _AROUND - 1, self._period[after].max())
        dates = self._tally.reviews["date"].to_physical().to_numpy()
        days = np.array(
            [self._periods.starts[first], self._periods.starts[start], self._periods.ends[last]],
            "M8[D]",
        )
        # The export may begin or end in the middle of a period.
        opens, turns, closes = days.astype(np.int64).clip(dates.min(), dates.max())
        before, after = before[self._period[before] >= first], after[self._period[after] <= last]
        lengths = self._tally.reviews["length"].to_numpy()
        return Upheaval(
            length=float(np.median(lengths[after]).clip(1) / np.median(lengths[before]).clip(1)),
            volume=float(len(after) / (closes + 1 - turns) / (len(before) / (turns - opens))),
            reviews=min(len(before), len(after)),
        )

    def _first_day(self, rows: Rows) -> str:
        return str(self._periods.starts[self._period[rows].min()])

    def _last_day(self, rows: Rows) -> str:
        return str(self._periods.ends[self._period[rows].max()])
