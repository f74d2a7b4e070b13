"""Least squares on yes-or-no predictors within groups, with robust intervals."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

Floats = NDArray[np.float64]
_BLOCK = 1_000


class Effects(NamedTuple):
    """NaN where the data cannot tell a predictor from the others or from the groups."""

    estimate: Floats
    low: Floats
    high: Floats


def group_sums(flags: sparse.csr_array, groups: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """How many rows of each group have each flag."""
    rows, columns = flags.nonzero()
    width = flags.shape[1]
    return np.bincount(groups[rows] * width + columns, minlength=count * width).reshape(
        count, width
    )


def within_groups(flags: sparse.csr_array, outcome: Floats, groups: NDArray[np.intp]) -> Effects:
    """The joint effect of each flag, with an intercept for each group, and 95% HC3 intervals."""
    sizes = np.bincount(groups).clip(1)
    means = group_sums(flags, groups, len(sizes)) / sizes[:, None]
    outcome = outcome - (np.bincount(groups, outcome) / sizes)[groups]

    def blocks() -> Iterator[tuple[slice, Floats]]:
        for first in range(0, len(outcome), _BLOCK):
            rows = slice(first, first + _BLOCK)
            yield rows, flags[rows].toarray() - means[groups[rows]]

    gram, moments = np.zeros((flags.shape[1],) * 2), np.zeros(flags.shape[1])
    for rows, centred in blocks():
        gram += centred.T @ centred
        moments += centred.T @ outcome[rows]
    inverse = np.linalg.pinv(gram, rtol=1e-10, hermitian=True)
    estimate = inverse @ moments

    variance, fourth = np.zeros_like(estimate), np.zeros_like(estimate)
    for rows, centred in blocks():
        influence = centred @ inverse
        leverage = (influence * centred).sum(1) + 1 / sizes[groups[rows]]
        residual = (outcome[rows] - centred @ estimate) / (1 - leverage).clip(0.05)
        variance += residual**2 @ influence**2
        fourth += ((influence**2) ** 2).sum(0)
    # Satterthwaite's count of the rows that an estimate really rests on.
    freedom = np.diag(inverse) ** 2 / fourth.clip(1e-300)
    reach = special.stdtrit((freedom - 1).clip(1), 0.975) * np.sqrt(variance)
    estimate = np.where(np.diag(inverse @ gram) > 0.999, estimate, np.nan)
    return Effects(estimate, estimate - reach, estimate + reach)
