"""Part one pool's vectors into groups of statements that say the same thing."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tenor.models.embedder import Vectors
from tenor.stats.graphs import communities, neighbour_graph
from tenor.stats.linkage import cluster
from tenor.stats.vectors import unit

NONE = -1
# Cosines in the file's space: to a neighbour, of a statement to the rest of its group, and the mean
# of that over a group.
NEIGHBOUR, BELONGS, TIGHT = 0.2, 0.38, 0.5
NEIGHBOURS = 8
# The share of a group's mean that is never put down to noise.
_LEAST_SIGNAL = 0.7

Labels = NDArray[np.intp]
Weights = NDArray[np.float64]


class Grain(NamedTuple):
    resolution: float
    """Times the root of the number of statements. It errs on the fine side: groups then merge."""
    same: float
    """The cosine at which two groups' centres are the same point."""


def partition(vectors: Vectors, weights: Weights, grain: Grain) -> Labels:
    """A label for each, or `NONE`."""
    graph = neighbour_graph(vectors, NEIGHBOURS, NEIGHBOUR)
    labels = communities(graph, grain.resolution * len(vectors) ** 0.5)
    # What many say in the same words counts for more, but not so much that it hides the rest.
    weighted = vectors * np.sqrt(weights, dtype=np.float32)[:, None]
    # Merged groups have new centres, which may be alike in turn, and more so without their strays.
    for rounds in 2, 1:
        # What does not fit stands alone. If many say it in the same words, it is a group.
        is_stray = _fit(vectors, weighted, labels) < BELONGS
        alone = np.where(is_stray, -1 - np.arange(len(labels)), labels)
        labels = np.unique(alone, return_inverse=True)[1]
        for _ in range(rounds):
            labels = _merged(labels, weighted, weights, grain.same)
    fit = _fit(vectors, weighted, labels)
    belongs = fit >= BELONGS
    tightness = np.bincount(labels, fit * belongs) / np.bincount(labels, belongs).clip(1)
    return np.where(belongs & (tightness[labels] >= TIGHT), labels, NONE)


def _fit(vectors: Vectors, weighted: Vectors, labels: Labels) -> Vectors:
    """The cosine of each statement to the rest of its group."""
    return (vectors * unit(_sums(weighted, labels)[labels] - vectors)).sum(1)


def _merged(labels: Labels, weighted: Vectors, weights: Weights, same: float) -> Labels:
    sizes = np.bincount(labels, np.sqrt(weights)).astype(np.float64)
    [large] = np.nonzero(sizes > 1)
    means = _sums(weighted, labels)[large] / sizes[large, None].astype(np.float32)
    # The mean of a few is partly noise, which would make any two small groups seem unlike.
    noise, length = np.bincount(labels, weights)[large] / sizes[large] ** 2, (means**2).sum(1)
    signal = ((length - noise) / (1 - noise).clip(1e-6)).clip(_LEAST_SIGNAL * length)
    centres = means / np.sqrt(signal, dtype=np.float32)[:, None]
    merged = np.arange(len(sizes))
    merged[large] = large[cluster(centres, sizes[large], same)]
    return np.unique(merged[labels], return_inverse=True)[1]


def _sums(vectors: Vectors, labels: Labels) -> Vectors:
    cells = labels, np.arange(len(labels))
    return sparse.csr_array((np.ones(len(labels), np.float32), cells)) @ vectors
