"""Find changes in the rating, and split each into product mix, themes and the rest."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import special

from tenor.analysis.findings.alerts import FALSE_DISCOVERY_RATE, MIN_PRODUCT
from tenor.analysis.findings.impact import MIN_PRODUCT as MIN_GROUP
from tenor.analysis.findings.mentions import Mentions
from tenor.analysis.findings.periods import Periods, running_total
from tenor.analysis.summary import Shift, Step
from tenor.stats.rates import q_values
from tenor.stats.regression import group_sums

MIN_REVIEWS = 20
MAX_SHIFTS = 10
# Of the ratings' standard deviation: about a tenth of a star.
_MIN_SIZE = 0.1

Rows = NDArray[np.intp]


class RatingHistory:
    """Reviews that have ratings and dates, and what each theme's mentions are worth in stars."""

    def __init__(self, mentions: Mentions, periods: Periods, themes: pl.DataFrame) -> None:
        self._mentions, self._periods = mentions, periods
        self._period = periods.number(mentions.reviews["date"])
        self._ratings = mentions.reviews["rating"].to_numpy()
        self._groups = mentions.groups("item", "segment", least=MIN_GROUP)
        order = pl.Series("theme", mentions.themes, pl.String).to_frame()
        effects = order.join(themes, on="theme", how="left", maintain_order="left").fill_null(0)
        self._worth = effects["impact"].to_numpy(), effects["praise_impact"].to_numpy()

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
        products = self._mentions.products(least=MIN_PRODUCT)
        scopes = {item: rows for item, rows in products.items() if item and len(products) > 1}
        tests = [
            (item, *found)
            for item, rows in ({None: np.arange(len(self._ratings))} | scopes).items()
            if (found := self._scan(rows))
        ]
        q = q_values(np.array([p_value for _, p_value, _, _ in tests]))
        return [
            {"item": tests[at][0], **self._split(*tests[at][2:]), "q_value": float(q[at])}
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
        parts = np.zeros(len(self._mentions.themes))
        sides = self._mentions.complaints, self._mentions.praise
        for flags, worth in zip(sides, self._worth, strict=True):
            change = contrast @ (own := flags[rows])
            parts += worth * (change - drift @ group_sums(own, groups, len(sizes)))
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
                {"theme": self._mentions.themes[at], "stars": float(parts[at])}
                for at in np.argsort(-parts * np.sign(contrast @ ratings), kind="stable")[:3]
                if parts[at] * np.sign(contrast @ ratings) >= 0.005
            ],
        }

    def _first_day(self, rows: Rows) -> str:
        return str(self._periods.starts[self._period[rows].min()])

    def _last_day(self, rows: Rows) -> str:
        return str(self._periods.ends[self._period[rows].max()])
