"""Find complaints that jumped, drifted up or appeared, overall and within products."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tenor.analysis.findings.mentions import Mentions
from tenor.analysis.findings.periods import Periods, running_total
from tenor.analysis.summary import Rise
from tenor.stats.rates import excess_chance, q_values
from tenor.stats.regression import group_sums

FALSE_DISCOVERY_RATE = 0.05
MIN_PRODUCT = 40
MIN_COMPLAINTS = 5
# In a large file a trifling rise is significant too.
MIN_RATIO = 1.25
_LENGTH_BANDS = 3


def find_alerts(mentions: Mentions, periods: Periods) -> list[Rise]:
    """Strongest first, from reviews that were read and have dates."""
    windows = periods.windows()
    if not len(windows) or mentions.reviews.is_empty():
        return []
    period = periods.number(mentions.reviews["date"])
    lengths = mentions.reviews["length"].to_numpy()
    band = np.searchsorted(
        np.quantile(lengths, np.arange(1, _LENGTH_BANDS) / _LENGTH_BANDS), lengths
    )

    def tested(item: str | None, table: NDArray[np.float64]) -> list[Rise]:
        return _scan(table, windows, periods, item, mentions.themes)

    products, tests = mentions.products(least=MIN_PRODUCT), []
    overall = np.zeros((len(periods), 3, len(mentions.themes)))
    for item, rows in products.items():
        table = _tally(mentions.complaints[rows], period[rows], band[rows], len(periods))
        overall += table
        if item and len(products) > 1:
            tests += tested(item, table)
    tests += tested(None, overall)
    for test, q in zip(tests, q_values(np.array([each["p_value"] for each in tests])), strict=True):
        test["q_value"] = float(q)
    found = [test for test in tests if test["q_value"] <= FALSE_DISCOVERY_RATE]
    return _without_echoes(sorted(found, key=lambda test: (test["p_value"], -test["complaints"])))


def _tally(
    complaints: sparse.csr_array, period: NDArray[np.intp], band: NDArray[np.intp], count: int
) -> NDArray[np.float64]:
    """Periods by (complaints, complaints expected, reviews) by themes, for one product.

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
    names: list[str],
) -> list[Rise]:
    """The most surprising window of each theme that has enough complaints to test."""
    running = running_total(table)
    [themes] = np.nonzero(running[-1, 0] >= MIN_COMPLAINTS)
    if not len(themes):
        return []
    running = running[:, :, themes]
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
    for at, theme in enumerate(themes.tolist()):
        best = np.lexsort((expected[:, at] - seen[:, at], p_values[:, at]))[0]
        first, after = windows[best].tolist()
        count, among = seen[best, at], size[best, at]
        found.append(
            {
                "item": item,
                "theme": names[theme],
                "kind": _kind(table[:, :, theme], first, after),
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
    overall = {alert["theme"]: at for at, alert in enumerate(alerts) if alert["item"] is None}
    for at, alert in enumerate(alerts):
        if alert["item"] is None or alert["theme"] not in overall:
            continue
        whole = alerts[overall[alert["theme"]]]
        if alert["start"] <= whole["end"] and whole["start"] <= alert["end"]:
            echoes.add(overall[alert["theme"]] if _excess(alert) >= 0.7 * _excess(whole) else at)
    return [alert for at, alert in enumerate(alerts) if at not in echoes]


def _excess(alert: Rise) -> float:
    return alert["complaints"] - alert["usual_rate"] * alert["reviews"]
