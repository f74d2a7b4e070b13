"""Row by row work on sparse matrices."""

import numpy as np
from scipy import sparse

from tenor.stats.rates import Numbers


def with_values(matrix: sparse.csr_array, values: Numbers) -> sparse.csr_array:
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def row_of_each(starts: Numbers) -> Numbers:
    """For rows that begin at `starts`, the row of every entry."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(with_values(matrix, matrix.data**2) @ np.ones(matrix.shape[1], np.float32))
    return with_values(matrix, matrix.data / np.repeat(lengths.clip(1e-12), np.diff(matrix.indptr)))


def top_columns(values: Numbers, count: int) -> Numbers:
    """Where each row's highest values are, in no order."""
    count = min(count, values.shape[1])
    return values.argpartition(-count, axis=1)[:, -count:]


def strongest(values: Numbers, count: int, *, by_size: bool = False) -> sparse.csr_array:
    """A dense matrix with only each row's highest values kept."""
    columns = np.sort(top_columns(abs(values) if by_size else values, count)).astype(np.int32)
    starts = np.arange(len(values) + 1, dtype=np.int32) * columns.shape[1]
    kept = np.take_along_axis(values, columns, 1).astype(np.float32).ravel()
    matrix = sparse.csr_array((kept, columns.ravel(), starts), values.shape)
    matrix.eliminate_zeros()
    return matrix


def nearest_rows(
    queries: sparse.csr_array, known: sparse.csr_array, count: int
) -> sparse.csr_array:
    """Each query's highest dot products with the known rows, a few queries at a time."""
    step, columns = max(4_000_000 // known.shape[0], 1), known.T.tocsr()
    parts = (queries[at : at + step] @ columns for at in range(0, queries.shape[0], step))
    return sparse.vstack([strongest(part.toarray(), count) for part in parts], format="csr")
