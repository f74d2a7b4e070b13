"""The geometry of the report's charts, in percent of the plot's width and height."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from math import ceil, floor
from typing import Any

# A point that rests on fewer reviews would be mostly noise, and would set the scale.
_MIN_REVIEWS = 5


@dataclass(frozen=True)
class Line:
    points: str
    band: str
    low: float
    high: float
    first: str
    last: str


def rating_line(periods: Sequence[dict[str, Any]]) -> Line | None:
    shown = [p for p in periods if p["margin"] is not None and p["reviews"] >= _MIN_REVIEWS]
    if len(shown) < 2:
        return None
    ratings = [each["rating"] for each in shown]
    low, high = floor(2 * min(ratings) - 0.5) / 2, ceil(2 * max(ratings) + 0.01) / 2
    margins = [each["margin"] for each in shown]
    return _line([each["start"] for each in shown], ratings, margins, low, high)


def complaint_line(periods: Sequence[dict[str, Any]]) -> Line | None:
    shown = [each for each in periods if each["reviews"] >= 2 * _MIN_REVIEWS]
    rates = [each["negative"] / each["reviews"] for each in shown]
    if len(shown) < 3 or not any(rates):
        return None
    days = [str(each["start"]) for each in shown]
    return _line(days, rates, [0] * len(rates), 0, ceil(100 * max(rates)) / 100)


def _line(
    days: list[str], values: list[float], margins: Sequence[float], low: float, high: float
) -> Line:
    times = [date.fromisoformat(day).toordinal() for day in days]

    def path(side: int) -> list[str]:
        return [
            f"{100 * (time - times[0]) / (times[-1] - times[0]):.1f},"
            f"{min(max(100 * (high - value - side * margin) / (high - low), 0), 100):.1f}"
            for time, value, margin in zip(times, values, margins, strict=True)
        ]

    return Line(" ".join(path(0)), " ".join(path(1) + path(-1)[::-1]), low, high, days[0], days[-1])
