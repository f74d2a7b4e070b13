"""Join vectors to their nearest neighbours, and find the communities of that graph."""

import numpy as np
from graspologic_native import leiden_csr
from numpy.typing import NDArray
from scipy import sparse

_BLOCK, _RUN = 500, 32


def neighbour_graph(vectors: NDArray[np.float32], count: int, least: float) -> sparse.csr_array:
    """An edge weighs what its dot product has over `least`, or twice that if both ends chose it."""
    size = len(vectors)
    # Each row is searched in runs: only those with the highest peaks can hold its neighbours.
    runs = max(-(-size // _RUN), count)
    padded = np.zeros((runs * _RUN, vectors.shape[1]), np.float32)
    padded[:size] = vectors
    columns, weights = [], []
    for first in range(0, size, _BLOCK):
        likeness = vectors[first : first + _BLOCK] @ padded.T
        np.fill_diagonal(likeness[:, first:], 0)
        peaks = likeness.reshape(-1, _RUN, runs).max(1)
        best_runs = np.argpartition(peaks, -count)[:, -count:]
        places = (best_runs[:, :, None] + runs * np.arange(_RUN)).reshape(len(peaks), -1)
        values = np.take_along_axis(likeness, places, 1)
        best = np.argpartition(values, -count)[:, -count:]
        columns.append(np.take_along_axis(places, best, 1).ravel())
        weights.append(np.take_along_axis(values, best, 1).ravel() - np.float64(least))
    column, weight = np.concatenate(columns), np.concatenate(weights)
    [edges] = np.nonzero(weight > 0)
    graph = sparse.csr_array((weight[edges], (edges // count, column[edges])), (size, size))
    return graph + graph.T


def communities(graph: sparse.csr_array, resolution: float) -> NDArray[np.intp]:
    """A label for each node, by Leiden's method (Traag, Waltman and van Eck 2019), seeded."""
    size = graph.shape[0]
    if not graph.nnz:
        return np.arange(size)
    arrays = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data
    _, found = leiden_csr(*arrays, size, resolution, iterations=2, seed=0)
    return np.array([found[at] for at in range(size)])
