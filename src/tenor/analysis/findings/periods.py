"""Cut time into periods that suit the data, and list the stretches worth testing."""

from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

# Each grain's length, and the longest span in days that it suits.
_GRAINS = {
    "day": ("1d", 28),
    "week": ("1w", 119),
    "month": ("1mo", 1500),
    "quarter": ("1q", 5500),
    "year": ("1y", np.inf),
}
_REVIEWS_A_PERIOD = 20
_WINDOW_LENGTHS = (1, 2, 3, 4, 6, 9, 12)


@dataclass(frozen=True)
class Periods:
    """The periods that have reviews, in order."""

    grain: str
    starts: list[date]
    ends: list[date]

    @classmethod
    def suiting(cls, dates: pl.Series, *, coarse: bool = False) -> "Periods":
        days = dates.to_physical().to_numpy()
        # A few stray early dates should not set the grain.
        span = days.max() - np.quantile(days, 0.02)
        grains = [grain for grain, (_, longest) in _GRAINS.items() if span <= longest]
        if coarse and span > 45:
            grains = [grain for grain in grains if grain != "week"]
        chosen = cls.of(dates, grains[0])
        for grain in grains[1:]:
            if len(dates) >= _REVIEWS_A_PERIOD * len(chosen):
                break
            if len(coarser := cls.of(dates, grain)) >= 3:
                chosen = coarser
        return chosen

    @classmethod
    def of(cls, dates: pl.Series, grain: str) -> "Periods":
        length = _GRAINS[grain][0]
        starts = dates.unique().dt.truncate(length).unique().sort()
        ends = starts.dt.offset_by(length).dt.offset_by("-1d")
        return cls(grain, starts.to_list(), ends.to_list())

    def __len__(self) -> int:
        return len(self.starts)

    def number(self, dates: pl.Series) -> NDArray[np.intp]:
        return np.searchsorted(np.array(self.starts, "M8[D]"), dates.to_numpy(), side="right") - 1

    def windows(self) -> NDArray[np.intp]:
        """Rows of (first period, period after the last): short stretches, and all that last."""
        count = len(self)
        short = {(at, at + n) for n in _WINDOW_LENGTHS for at in range(count - n + 1)}
        lasting = {(at, count) for at in range(count)}
        return np.array(sorted((short | lasting) - {(0, count)}), np.intp).reshape(-1, 2)


@cache
def last_day(start: date, grain: str) -> date:
    return Periods.of(pl.Series([start]), grain).ends[0]


def running_total(by_period: NDArray[Any]) -> NDArray[Any]:
    """Totals before each period along the first axis, so that a window is one subtraction."""
    return np.concatenate([np.zeros_like(by_period[:1]), by_period.cumsum(0)])


def collection_doubt(dates: pl.Series) -> str | None:
    """Why the dates look like a trace of how the file was collected, if they do."""
    days = dates.value_counts(name="reviews").sort("reviews", dates.name, descending=True)
    if len(days) < 3:
        return "All the reviews carry one or two dates"
    busiest, count = days.row(0)
    if count >= 0.25 * len(dates) and count >= 10 * np.median(days["reviews"].to_numpy()):
        return f"{count / len(dates):.0%} of the reviews carry one date, {busiest}"
    return None
