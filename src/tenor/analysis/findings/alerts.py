"""Find complaints that jumped, drifted up or appeared, overall and within products."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from tenor.analysis.findings.periods import Periods, running_total
from tenor.analysis.findings.tally import Tally
from tenor.analysis.summary import Rise, Shift
from tenor.stats.rates import excess_chance, q_values
from tenor.stats.regression import group_sums

FALSE_DISCOVERY_RATE = 0.05
MIN_PRODUCT = 40
MIN_COMPLAINTS = 5
# In a large file a trifling rise is significant too.
MIN_RATIO = 1.25
_LENGTH_BANDS = 3
_TOLD = 0.4


def find_alerts(
    tallies: Sequence[Tally], periods: Periods, shifts: Sequence[Shift] = ()
) -> list[Rise]:
    """Strongest first. The tallies are of the same reviews, which were read and have dates."""
    windows = periods.windows()
    if not len(windows) or tallies[0].reviews.is_empty():
        return []
    # A fall in the rating says where to look, so those few tests need not pay for the search.
    # One that is mostly a new mix of products points at nothing.
    falls = {
        each["item"]: _window(each, periods)
        for each in shifts
        if each["change"] < 0 and each["mix"] > each["change"] / 2
    }
    searched, pointed = [], []
    for table, item, subjects in _series(tallies, periods):
        searched += _scan(table, windows, periods, item, subjects)
        if item in falls:
            pointed += _scan(table, falls[item], periods, item, subjects)
    found = _discoveries(searched)
    known = {(each["point"], each["theme"]) for each in found}
    found += [each for each in _discoveries(pointed) if (each["point"], each["theme"]) not in known]
    return _points_for_themes(_without_echoes(found))


def _window(shift: Shift, periods: Periods) -> NDArray[np.intp]:
    days = pl.Series([shift["start"], shift["end"]]).str.to_date()
    return periods.number(days)[None] + np.arange(2)


def _series(
    tallies: Sequence[Tally], periods: Periods
) -> Iterator[tuple[NDArray[np.float64], str | None, list[dict[str, Any]]]]:
    """The counts of each product and then of all, each with the product and the subjects."""
    reviews, products = tallies[0].reviews, tallies[0].products(least=MIN_PRODUCT)
    period, band = periods.number(reviews["date"]), length_bands(reviews)
    for tally in tallies:
        subjects = [
            {"point": None, "name": each["theme"], **each} for each in tally.subjects.to_dicts()
        ]
        overall = np.zeros((len(periods), 3, len(subjects)))
        for item, rows in products.items():
            table = against_expected(tally.complaints[rows], period[rows], band[rows], len(periods))
            overall += table
            if item and len(products) > 1:
                yield table, item, subjects
        yield overall, None, subjects


def _discoveries(tests: list[Rise]) -> list[Rise]:
    for test, q in zip(tests, q_values(np.array([each["p_value"] for each in tests])), strict=True):
        test["q_value"] = float(q)
    found = [test for test in tests if test["q_value"] <= FALSE_DISCOVERY_RATE]
    return sorted(found, key=lambda test: (test["p_value"], -test["complaints"]))


def length_bands(reviews: pl.DataFrame) -> NDArray[np.intp]:
    lengths = reviews["length"].to_numpy()
    return np.searchsorted(
        np.quantile(lengths, np.arange(1, _LENGTH_BANDS) / _LENGTH_BANDS), lengths
    )


def against_expected(
    complaints: sparse.csr_array, period: NDArray[np.intp], band: NDArray[np.intp], count: int
) -> NDArray[np.float64]:
    """Periods by (complaints, complaints expected, reviews) by subjects, for one product.

    The expectation goes by product and by length of text, so that neither a new mix of products
    nor a fashion for longer reviews looks like a change in what people say.
    """
    reviews = np.bincount(period * _LENGTH_BANDS + band, minlength=count * _LENGTH_BANDS)
    reviews = reviews.reshape(count, _LENGTH_BANDS)
    rates = group_sums(complaints, band, _LENGTH_BANDS) / reviews.sum(0).clip(1)[:, None]
    seen = group_sums(complaints, period, count)
    return np.stack(
        [seen, reviews @ rates, np.broadcast_to(reviews.sum(1)[:, None], seen.shape)], 1
    )


def _scan(
    table: NDArray[np.float64],
    windows: NDArray[np.intp],
    periods: Periods,
    item: str | None,
    subjects: list[dict[str, Any]],
) -> list[Rise]:
    """The most surprising window of each subject that has enough complaints to test."""
    running = running_total(table)
    [columns] = np.nonzero(running[-1, 0] >= MIN_COMPLAINTS)
    if not len(columns):
        return []
    running = running[:, :, columns]
    reviews = running[:, 2, 0]
    inside, earlier = reviews[windows[:, 1]] - reviews[windows[:, 0]], reviews[windows[:, 0]]
    # A long stretch at the very start is not a rise: the rest is a fall.
    rise = (earlier >= inside / 4) | (inside <= reviews[-1] / 4)
    windows = windows[rise & (inside > 0) & (inside < reviews[-1])]
    if not len(windows):
        return []
    seen, expected, size = (running[windows[:, 1]] - running[windows[:, 0]]).transpose(1, 0, 2)
    total = running[-1, 0]
    elsewhere = (total - seen) / (total - expected).clip(1e-9)
    risen = (seen >= MIN_COMPLAINTS) & (seen > MIN_RATIO * expected * elsewhere)
    p_values, trials = np.ones_like(seen), np.broadcast_to(total, seen.shape)[risen]
    # The window counts as large as it would have to be for its expected complaints.
    drawn = reviews[-1] * expected[risen] / trials
    p_values[risen] = excess_chance(seen[risen], drawn, trials, reviews[-1])

    found: list[Rise] = []
    for at, column in enumerate(columns.tolist()):
        best = np.lexsort((expected[:, at] - seen[:, at], p_values[:, at]))[0]
        first, after = windows[best].tolist()
        count, among = seen[best, at], size[best, at]
        found.append(
            {
                "item": item,
                "theme": subjects[column]["theme"],
                "point": subjects[column]["point"],
                "name": subjects[column]["name"],
                "kind": _kind(table[:, :, column], first, after),
                "start": periods.starts[first].isoformat(),
                "end": periods.ends[after - 1].isoformat(),
                "complaints": int(count),
                "reviews": int(among),
                "rate": float(count / among),
                "usual_rate": float((total[at] - count) / (reviews[-1] - among)),
                "p_value": float(min(p_values[best, at] * len(windows), 1)),
                "q_value": 1.0,
            }
        )
    return found


def _kind(table: NDArray[np.float64], first: int, after: int) -> str:
    seen, _, reviews = table.T
    if reviews[:first].any() and not seen[:first].any():
        return "new"
    # A drift still climbs inside its window; a jump has arrived by the first half.
    middle = (first + after) // 2
    early, late = (
        seen[a:b].sum() / max(reviews[a:b].sum(), 1) for a, b in ((first, middle), (middle, after))
    )
    return "drift" if after - first >= 3 and late > 1.25 * early else "jump"


def _without_echoes(alerts: list[Rise]) -> list[Rise]:
    """One alert for one event: in a product if most of it lies there, else overall."""
    echoes = set()
    subjects = [(alert["point"], alert["theme"]) for alert in alerts]
    overall = {subjects[at]: at for at, alert in enumerate(alerts) if alert["item"] is None}
    for at, alert in enumerate(alerts):
        if alert["item"] is None or (whole := overall.get(subjects[at])) is None:
            continue
        if _overlap(alert, alerts[whole]):
            echoes.add(whole if _excess(alert) >= 0.7 * _excess(alerts[whole]) else at)
    return [alert for at, alert in enumerate(alerts) if at not in echoes]


def _points_for_themes(alerts: list[Rise]) -> list[Rise]:
    """A theme's alert stays only if its points' own alerts leave much of the rise untold."""
    of_points = defaultdict(list)
    for alert in (each for each in alerts if each["point"]):
        for item in {alert["item"], None}:
            of_points[alert["theme"], item].append(alert)
    overall = defaultdict(list)
    for alert in (each for each in alerts if each["point"] and not each["item"]):
        overall[alert["theme"]].append(alert)

    def is_told(rise: Rise) -> bool:
        own = of_points[rise["theme"], rise["item"]] + (
            overall[rise["theme"]] if rise["item"] else []
        )
        return sum(_excess(each) for each in own if _overlap(each, rise)) >= _TOLD * _excess(rise)

    return [alert for alert in alerts if alert["point"] or not is_told(alert)]


def _overlap(one: Rise, other: Rise) -> bool:
    return one["start"] <= other["end"] and other["start"] <= one["end"]


def _excess(alert: Rise) -> float:
    return alert["complaints"] - alert["usual_rate"] * alert["reviews"]
