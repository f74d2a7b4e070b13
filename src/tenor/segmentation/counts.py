"""Sparse counts of words, and their TF-IDF."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tenor.stats.matrices import unit_rows, with_values


def count_matrix(
    rows: NDArray[np.int32], columns: NDArray[np.int32], shape: tuple[int, int]
) -> sparse.csr_array:
    """How often each pair of a row and a column occurs."""
    # One flat sort is several times quicker than SciPy's sort of each row.
    cells, counts = np.unique(rows.astype(np.int64) << 32 | columns, return_counts=True)
    starts = np.searchsorted(cells, np.arange(shape[0] + 1, dtype=np.int64) << 32)
    parts = counts.astype(np.float32), cells.astype(np.int32), starts.astype(np.int32)
    return sparse.csr_array(parts, shape=shape)


def rarity(counts: sparse.csr_array) -> NDArray[np.float32]:
    """Each column's smoothed inverse document frequency."""
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    return (np.log((1 + counts.shape[0]) / (1 + holders)) + 1).astype(np.float32)


def tf_idf(counts: sparse.csr_array, idf: NDArray[np.float32]) -> sparse.csr_array:
    """With logarithmic counts, and rows of unit length."""
    return unit_rows(with_values(counts, (1 + np.log(counts.data)) * idf[counts.indices]))
