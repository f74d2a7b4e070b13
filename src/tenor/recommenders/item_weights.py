"""Sparse weights from each item to others: neighbours, a linear model, and what comes next."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from tenor.recommenders.events import Histories
from tenor.stats import Numbers
from tenor.stats.matrices import nearest_rows, strongest, unit_rows, with_values

# The linear model is solved for this many items at a time, which bounds its memory.
BLOCK = 2048
_KEPT, _PENALTY = 100, 12
_NEXT_STEPS, _NEXT_DECAY = 8, 0.75


@dataclass(frozen=True, eq=False)
class ItemWeights:
    weights: sparse.csr_array
    decay: float

    def scores(self, histories: Histories) -> sparse.csr_array:
        recent = histories.weighted(self.decay)
        recent.data[abs(recent.data) < 0.01] = 0
        recent.eliminate_zeros()
        return recent @ self.weights

    def shares(self, histories: Histories, chosen: Numbers) -> Numbers:
        values = histories.weighted(self.decay).data
        found, [counted] = (
            np.zeros((len(values), chosen.shape[1]), "f4"),
            np.nonzero(abs(values) >= 0.01),
        )
        if len(counted):
            rows = np.repeat(histories.items[counted], chosen.shape[1])
            cells = self.weights[rows, chosen[histories.owners[counted]].ravel()]
            found[counted] = cells.reshape(len(counted), -1) * values[counted, None]
        return found


def neighbours(likes: sparse.csr_array) -> sparse.csr_array:
    """Cosines between the sets of people who liked each item."""
    by_item = unit_rows(likes.T.tocsr())
    return _off_diagonal(nearest_rows(by_item, by_item, _KEPT + 1))


def linear(likes: sparse.csr_array, blocks: list[Numbers]) -> sparse.csr_array:
    """EASE (Steck 2019) within each block of like items."""
    by_item, parts = likes.T.tocsr(), []
    penalty = _PENALTY * np.sqrt(likes.nnz / likes.shape[1] * likes.nnz / likes.shape[0])
    for block in blocks:
        gram = (by_item[block] @ by_item[block].T).toarray()
        gram[np.diag_indices_from(gram)] += penalty + 1
        # One triangle of the inverse, in half the time that `linalg.inv` takes for all of it.
        factor = linalg.cholesky(gram.T, overwrite_a=True, check_finite=False)
        half, _ = linalg.get_lapack_funcs("potri", [factor])(factor, overwrite_c=True)
        weights = (half + half.T) / -half.diagonal()
        np.fill_diagonal(weights, 0)
        parts.append(strongest(weights, _KEPT * (1 if len(blocks) > 1 else 4), by_size=True))
    order = np.concatenate(blocks).argsort()
    return sparse.block_diag(parts, format="csr")[order][:, order].sorted_indices()


def what_follows(histories: Histories) -> sparse.csr_array:
    """How often an item came soon after another, against how often each came at all."""
    size = histories.catalogue
    counts = sparse.csr_array((size, size), dtype=np.float32)
    for step in range(1, _NEXT_STEPS + 1):
        [later] = np.nonzero(histories.owners[step:] == histories.owners[:-step])
        # What was taken back or disliked leads nowhere, and nothing leads to it.
        later = later[(histories.values[later] >= 0) & (histories.values[later + step] >= 0)]
        values = (0.5 + histories.values[later]) * np.float32(_NEXT_DECAY**step)
        cells = histories.items[later + step], histories.items[later]
        counts += sparse.csr_array((values, cells), (size, size))
    # What came just before says a little too, above all among events of one sitting.
    counts = counts + 0.5 * counts.T.tocsr()
    uses = np.bincount(histories.items, minlength=size).astype(np.float32) + 5
    rows = np.repeat(uses, np.diff(counts.indptr))
    return with_values(counts, counts.data / rows**0.5 / uses[counts.indices] ** 0.5)


def blocks_of(vectors: Numbers, items: Numbers) -> Iterator[Numbers]:
    """Halve the items along their vectors' main axis until each part is small enough."""
    if len(items) <= BLOCK:
        yield items
        return
    centred = vectors[items] - vectors[items].mean(0)
    order = items[
        np.argsort(centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1], kind="stable")
    ]
    for half in np.array_split(order, 2):
        yield from blocks_of(vectors, np.sort(half))


def _off_diagonal(matrix: sparse.csr_array) -> sparse.csr_array:
    return (matrix - sparse.diags_array(matrix.diagonal())).tocsr().sorted_indices()
