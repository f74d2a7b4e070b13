"""Intervals by resampling."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tenor.stats import Numbers

RESAMPLES = 1000


def with_interval(name: str, rows: Numbers, measure: Callable[[Any], Any]) -> dict[str, float]:
    """A measure of the sum of some rows, with its 95% interval."""
    random, values = np.random.default_rng(0), rows.astype(float)
    draws = (
        np.bincount(random.integers(len(rows), size=len(rows)), minlength=len(rows))
        for _ in range(RESAMPLES)
    )
    low, high = np.percentile([measure(each @ values) for each in draws], [2.5, 97.5])
    return {
        name: float(measure(rows.sum(0))),
        f"{name}_low": float(low),
        f"{name}_high": float(high),
    }
