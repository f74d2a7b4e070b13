"""Least squares on yes-or-no predictors within groups, with robust intervals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

Floats = NDArray[np.float64]
_BLOCK = 10_000
# From so many rows on, their exact number hardly moves an interval.
_MANY = 200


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
    """The joint effect of each flag, with an intercept for each group, and 95% HC3 intervals.

    It is a regression on the flags less their group's means. Those differences are dense, so each
    sum over them is expanded into sums over the sparse flags and over the groups.
    """
    count, width = flags.shape
    rows, columns = np.repeat(np.arange(count), np.diff(flags.indptr)), flags.indices
    sizes, of_group = np.bincount(groups).clip(1), groups[rows] * width + columns
    totals = np.bincount(of_group, minlength=len(sizes) * width).reshape(-1, width)
    means, pairs = totals / sizes[:, None], _Pairs.of(flags, rows)
    outcome = outcome - (np.bincount(groups, outcome) / sizes)[groups]

    def products(weights: Floats | None) -> Floats:
        """The weighted sum of each centred row's outer product."""
        of_pairs, sums = None, totals
        if weights is not None:
            of_pairs = weights[pairs.rows]
            sums = np.bincount(of_group, weights[rows], means.size).reshape(means.shape)
        half = np.bincount(pairs.cells, of_pairs, width**2).reshape(width, width) - sums.T @ means
        own = np.diag(sums.sum(0)) + (means.T * np.bincount(groups, weights)) @ means
        return half + half.T + own

    gram = products(None)
    # Rounding leaves a trace where a flag never varies within a group.
    values, vectors = np.linalg.eigh(gram)
    vectors, values = vectors[:, values > 1e-10 * count], values[values > 1e-10 * count]
    inverse = (vectors / values) @ vectors.T
    estimate = inverse @ (outcome @ flags)

    of_means = means @ inverse
    leverage = (
        2 * np.bincount(pairs.rows, inverse.ravel()[pairs.cells], count)
        + np.bincount(rows, (np.diag(inverse) - 2 * of_means).ravel()[of_group], count)
        + ((of_means * means).sum(1) + 1 / sizes)[groups]
    )
    residual = (outcome - flags @ estimate + (means @ estimate)[groups]) / (1 - leverage).clip(0.05)
    variance = ((inverse @ products(residual**2)) * inverse).sum(1).clip(0)
    freedom = _freedom(flags, groups, inverse, of_means)
    reach = special.stdtrit((freedom - 1).clip(1), 0.975) * np.sqrt(variance)
    estimate = np.where(np.diag(inverse @ gram) > 0.999, estimate, np.nan)
    return Effects(estimate, estimate - reach, estimate + reach)


class _Pairs(NamedTuple):
    """Every two flags that a row has, in one order."""

    rows: NDArray[np.intp]
    cells: NDArray[np.intp]
    """Places in a flattened square matrix."""

    @classmethod
    def of(cls, flags: sparse.csr_array, rows: NDArray[np.intp]) -> "_Pairs":
        """`rows` has the row of each flag that is set."""
        first = np.arange(flags.nnz)
        later = flags.indptr[1:][rows] - first - 1
        total = int(later.sum())
        pairs, done = cls(np.empty(total, np.intp), np.empty(total, np.intp)), 0
        for gap in range(1, later.max(initial=0) + 1):
            first = first[later[first] >= gap]
            place, done = slice(done, done + len(first)), done + len(first)
            pairs.rows[place] = rows[first]
            pairs.cells[place] = flags.indices[first] * flags.shape[1] + flags.indices[first + gap]
        return pairs


def _freedom(
    flags: sparse.csr_array, groups: NDArray[np.intp], inverse: Floats, of_means: Floats
) -> Floats:
    """Satterthwaite's count of the rows that each estimate really rests on."""
    spread = np.diag(inverse)
    freedom = 1 / spread.clip(1e-300)
    if len(few := np.flatnonzero(freedom < _MANY)):
        fourth, own, of_groups = np.zeros(len(few)), inverse[:, few], of_means[:, few]
        for first in range(0, len(groups), _BLOCK):
            block = slice(first, first + _BLOCK)
            squares = (flags[block] @ own - of_groups[groups[block]]) ** 2
            fourth += np.einsum("ij,ij->j", squares, squares)
        freedom[few] = spread[few] ** 2 / fourth.clip(1e-300)
    return freedom
