"""The geometry of the reports' charts, in percent of the plot's width and height."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from math import ceil, floor
from typing import Any

from tenor.analysis.summary import NpsPeriod, Period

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
    spots: list[tuple[str, float, float]]
    """Each period's first day, and the left and right of the part that is nearest to it."""


def rating_line(periods: Sequence[Period], *, is_share: bool) -> Line | None:
    shown = [p for p in periods if p["margin"] is not None and p["reviews"] >= _MIN_REVIEWS]
    if len(shown) < 2:
        return None
    ratings = [each["rating"] or 0 for each in shown]
    low, high = floor(2 * min(ratings) - 0.5) / 2, ceil(2 * max(ratings) + 0.01) / 2
    if is_share:
        low, high = (
            max(floor(10 * min(ratings) - 0.5) / 10, 0),
            min(ceil(10 * max(ratings) + 0.5) / 10, 1),
        )
    margins = [each["margin"] or 0 for each in shown]
    return _line([each["start"] for each in shown], ratings, margins, low, high)


def nps_line(periods: Sequence[NpsPeriod]) -> Line | None:
    shown = [each for each in periods if each["answers"] >= _MIN_REVIEWS]
    if len(shown) < 2:
        return None
    scores = [each["score"] for each in shown]
    margins = [(each["high"] - each["low"]) / 2 for each in shown]
    low, high = 10 * floor(min(scores) / 10 - 1), 10 * ceil(max(scores) / 10 + 1)
    return _line([each["start"] for each in shown], scores, margins, max(low, -100), min(high, 100))


def rate_line(periods: Sequence[dict[str, Any]], counted: str) -> Line | None:
    shown = [each for each in periods if each["reviews"] >= 2 * _MIN_REVIEWS]
    rates = [each[counted] / each["reviews"] for each in shown]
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

    places = [100 * (time - times[0]) / (times[-1] - times[0]) for time in times]
    edges = [0, *(round((left + right) / 2, 2) for left, right in pairwise(places)), 100]
    spots = list(zip(days, edges, edges[1:], strict=False))
    band = " ".join(path(1) + path(-1)[::-1])
    return Line(" ".join(path(0)), band, low, high, days[0], days[-1], spots)


@dataclass(frozen=True)
class Plot:
    lines: dict[str, str]
    bottom: str
    top: str
    ticks: list[str]


def plot(
    series: Mapping[str, Sequence[float]], length: int, top: float, label: str, ticks: list[str]
) -> Plot:
    """Lines from zero to `top`, through values at `length` evenly spaced places."""

    def points(values: Sequence[float]) -> str:
        # A lone value is drawn as a level line.
        placed = enumerate([*values] * 2 if length == 1 else values)
        return " ".join(
            f"{100 * at / max(length - 1, 1):.1f},{100 - 100 * v / top:.1f}" for at, v in placed
        )

    return Plot({name: points(each) for name, each in series.items()}, "0", label, ticks)


def learning_curves(curves: Mapping[str, Sequence[Mapping[str, float]]]) -> dict[str, Plot]:
    """On one scale, so that they can stand side by side."""
    sides = {"training": "train_loss", "held out": "validation_loss"}
    losses = [each[key] for curve in curves.values() for each in curve for key in sides.values()]
    top, epochs = max(ceil(10 * max(losses)), 1) / 10, max(map(len, curves.values()))
    return {
        name: plot(
            {side: [each[key] for each in curve] for side, key in sides.items()},
            epochs,
            top,
            f"{top:g}",
            ["epoch 1", f"epoch {epochs}"],
        )
        for name, curve in curves.items()
    }


def score_distributions(found: Mapping[str, Any]) -> Plot:
    top = ceil(20 * max(map(max, found["shares"].values()))) / 20
    ticks = [f"{found['low']:.2g}", f"{found['high']:.2g}"]
    return plot(found["shares"], len(found["shares"]["suspect"]), top, f"{top:.0%}", ticks)


def threshold_curves(curve: Sequence[Mapping[str, float]]) -> Plot:
    series = {name: [each[name] for each in curve] for name in curve[0] if name != "threshold"}
    return plot(series, len(curve), 1, "100%", [f"{each['threshold']:g}" for each in curve[::10]])
