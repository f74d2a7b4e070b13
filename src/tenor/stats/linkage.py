"""Average-linkage clustering of weighted vectors."""

import numpy as np
from numpy.typing import NDArray


def cluster(
    vectors: NDArray[np.float32], weights: NDArray[np.float64], least: float, most: float = np.inf
) -> NDArray[np.intp]:
    """Merge while two clusters' mean dot product is `least`, or there are more than `most`.

    A label is its cluster's first row.
    """
    # SciPy's linkage takes no weights, and what is said 900 times must outvote what is said twice.
    likeness = (vectors @ vectors.T).astype(np.float64).round(4)
    np.fill_diagonal(likeness, -np.inf)
    labels, weights = np.arange(len(vectors)), weights.astype(np.float64)
    if not len(labels):
        return labels
    nearest, count = likeness.argmax(1), len(labels)
    while (best := likeness[np.arange(len(labels)), nearest]).max() >= least or count > most:
        count -= 1
        kept, gone = sorted((row := int(best.argmax()), int(nearest[row])))
        pair = weights[[kept, gone]]
        likeness[kept] = likeness[:, kept] = pair @ likeness[[kept, gone]] / pair.sum()
        likeness[gone] = likeness[:, gone] = -np.inf
        weights[kept], labels[labels == gone] = pair.sum(), kept
        stale = (nearest == kept) | (nearest == gone)
        stale[kept], nearest[gone], stale[gone] = True, gone, False
        nearest[stale] = likeness[stale].argmax(1)
    return labels
