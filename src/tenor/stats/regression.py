"""Least squares on yes-or-no predictors within groups, with robust intervals."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

Floats = NDArray[np.float64]
Places = NDArray[np.integer]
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
    (count, width), sizes = flags.shape, np.bincount(groups).clip(1)
    means = group_sums(flags, groups, len(sizes)) / sizes[:, None]
    blocks = [_Block.of(flags, groups, first) for first in range(0, count, _BLOCK)]
    outcome = outcome - (np.bincount(groups, outcome) / sizes)[groups]

    def products(weights: Floats) -> Floats:
        """The weighted sum of each centred row's outer product."""
        of_pairs, sums = np.zeros((width, width)), np.zeros(means.shape)
        for block in blocks:
            own = weights[block.place]
            np.add.at(of_pairs.ravel(), block.pair_cells, own.take(block.pair_rows))
            np.add.at(sums.ravel(), block.of_group, own.take(block.rows))
        half = of_pairs - sums.T @ means
        alone = np.diag(sums.sum(0)) + (means.T * np.bincount(groups, weights)) @ means
        return half + half.T + alone

    gram = products(np.ones(count))
    # Rounding leaves a trace where a flag never varies within a group.
    values, vectors = np.linalg.eigh(gram)
    vectors, values = vectors[:, values > 1e-10 * count], values[values > 1e-10 * count]
    inverse = (vectors / values) @ vectors.T
    estimate = inverse @ (outcome @ flags)

    of_means = means @ inverse
    of_flags = np.diag(inverse) - 2 * of_means
    leverage = ((of_means * means).sum(1) + 1 / sizes)[groups]
    for block in blocks:
        np.add.at(leverage[block.place], block.pair_rows, 2 * inverse.take(block.pair_cells))
        np.add.at(leverage[block.place], block.rows, of_flags.take(block.of_group))
    residual = (outcome - flags @ estimate + (means @ estimate)[groups]) / (1 - leverage).clip(0.05)
    variance = ((inverse @ products(residual**2)) * inverse).sum(1).clip(0)
    freedom = _freedom(flags, groups, inverse, of_means)
    reach = special.stdtrit((freedom - 1).clip(1), 0.975) * np.sqrt(variance)
    estimate = np.where(np.diag(inverse @ gram) > 0.999, estimate, np.nan)
    return Effects(estimate, estimate - reach, estimate + reach)


class _Block(NamedTuple):
    """Some rows' flags, and every two that a row has. Pairs are many, so their types are narrow."""

    place: slice
    rows: Places
    """The row of each flag that is set, within the block."""
    of_group: Places
    """Its place in a flattened matrix of groups by flags."""
    pair_rows: Places
    pair_cells: Places
    """Places in a flattened square matrix."""

    @classmethod
    def of(cls, flags: sparse.csr_array, groups: NDArray[np.intp], start: int) -> "_Block":
        own, width = flags[place := slice(start, start + _BLOCK)], flags.shape[1]
        rows = np.repeat(np.arange(own.shape[0]), np.diff(own.indptr))
        each, columns = np.arange(own.nnz), own.indices.astype(np.intp)
        # Each flag is paired with the later ones of its row.
        later = own.indptr[1:][rows] - each - 1
        first = np.repeat(each, later)
        second = np.arange(len(first)) + (each + 1 + later - later.cumsum())[first]
        of_group = groups[place][rows] * width + columns
        cells = columns[first] * width + columns[second]
        return cls(place, *map(_narrow, (rows, of_group, rows[first], cells)))


def _narrow(places: Places) -> Places:
    return places.astype(np.min_scalar_type(places.max(initial=0)))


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
