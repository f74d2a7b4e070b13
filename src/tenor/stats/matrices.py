"""Row by row work on sparse matrices."""

import numpy as np
from scipy import sparse

from tenor.stats import Numbers

_LEAST_FOLD = 6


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
    height, width = values.shape
    if (depth := int((width / count) ** 0.5)) < _LEAST_FOLD:
        return values.argpartition(-min(count, width), axis=1)[:, -count:]
    # Maxima cost far less than selection, and the top values lie in the groups with top maxima.
    groups = width // depth
    peaks = values[:, : groups * depth].reshape(height, depth, groups).max(1)
    members = top_columns(peaks, count)[:, :, None] + groups * np.arange(depth)
    rest = np.tile(np.arange(groups * depth, width), (height, 1))
    columns = np.hstack([members.reshape(height, count * depth), rest])
    best = np.take_along_axis(values, columns, 1).argpartition(-count, axis=1)[:, -count:]
    return np.take_along_axis(columns, best, 1)


def strongest(values: Numbers, count: int, *, by_size: bool = False) -> sparse.csr_array:
    """A dense matrix with only each row's highest values kept."""
    columns = np.sort(top_columns(abs(values) if by_size else values, count)).astype(np.int32)
    starts = np.arange(len(values) + 1, dtype=np.int32) * columns.shape[1]
    kept = np.take_along_axis(values, columns, 1).astype(np.float32).ravel()
    matrix = sparse.csr_array((kept, columns.ravel(), starts), values.shape)
    matrix.eliminate_zeros()
    return matrix


def pruned(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    """A matrix of positive values, with only each row's highest kept."""
    rows = row_of_each(matrix.indptr)
    order = np.argsort(rows - matrix.data / (2 * matrix.data.max()))
    kept = order[np.arange(matrix.nnz) - matrix.indptr[rows] < count]
    return sparse.csr_array((matrix.data[kept], (rows[kept], matrix.indices[kept])), matrix.shape)


def nearest_rows(
    queries: sparse.csr_array, known: sparse.csr_array, count: int
) -> sparse.csr_array:
    """Each query's highest dot products with the known rows, a few queries at a time."""
    step, columns = max(4_000_000 // known.shape[0], 1), known.T.tocsr()
    parts = (queries[at : at + step] @ columns for at in range(0, queries.shape[0], step))
    return sparse.vstack([strongest(part.toarray(), count) for part in parts], format="csr")
