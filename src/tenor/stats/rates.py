"""Intervals and tests for counts, and control of false discoveries."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from tenor.stats import Numbers

_Z = 1.959964


def wilson_interval(hits: Numbers, trials: Numbers) -> tuple[Numbers, Numbers]:
    """The 95% interval of a rate."""
    centre = hits + _Z**2 / 2
    reach = _Z * np.sqrt(hits * (trials - hits) / trials + _Z**2 / 4)
    return ((centre - reach) / (trials + _Z**2)).clip(0), ((centre + reach) / (trials + _Z**2))


def differ(estimates: Sequence[float], variances: Sequence[float]) -> bool:
    """Whether two independent estimates are further apart than chance allows, at 5%."""
    return abs(estimates[0] - estimates[1]) > _Z * sum(variances) ** 0.5


def at_least(hits: Numbers, trials: Numbers, chance: Numbers) -> Numbers:
    """The binomial chance of this many hits or more."""
    tail = special.betainc(np.maximum(hits, 1), trials - hits + 1, np.clip(chance, 0, 1))
    return np.where(hits > 0, tail, 1.0)


def q_values(p_values: Numbers) -> Numbers:
    """Benjamini-Hochberg: the lowest false discovery rate at which each test is a discovery."""
    # scipy.stats has this, but takes longer to import than twenty reviews take to analyse.
    order = np.argsort(p_values)[::-1]
    scaled = p_values[order] * len(order) / np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum.accumulate(scaled)
    return adjusted.clip(max=1)


def excess_chance(hits: Numbers, drawn: Numbers, marked: Numbers, population: Numbers) -> Numbers:
    """Fisher's exact test of this many hits or more among `drawn`, for counts above the mean.

    The tail is bounded by a geometric series, which errs high, is tight wherever the chance is
    small, and allows `drawn` to be a fraction.
    """

    def log_ways(among: Numbers, chosen: Numbers) -> Numbers:
        return -np.log1p(among) - special.betaln(chosen + 1, among - chosen + 1)

    drawn = np.maximum(drawn, hits)
    others, misses = population - marked, drawn - hits
    exactly = np.exp(
        log_ways(marked, hits) + log_ways(others, misses) - log_ways(population, drawn)
    )
    ratio = (marked - hits) * misses / ((hits + 1) * (others - misses + 1))
    return np.minimum(exactly / (1 - ratio).clip(1e-9), 1)
