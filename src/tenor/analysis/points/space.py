"""Fit the vectors to one file, whose statements all have the product and its subject in common."""

from dataclasses import dataclass

import numpy as np

from tenor.models.embedder import Vectors
from tenor.stats.threads import one_blas_thread
from tenor.stats.vectors import unit

# A few statements say little about what is common, so they count as if among this many others.
PRIOR = 100
# Each principal axis is scaled by its variance to this power, so that broad ones drown no other.
WHITENING = -0.25
# An axis counts as having at least this share of an even variance, and more in a small file.
FLOOR = 0.5
# An axis with more variance than this parts a few subjects from each other, and is left its say.
CEILING = 0.025


@dataclass(frozen=True)
class Space:
    mean: Vectors
    axes: Vectors

    @classmethod
    def of(cls, vectors: Vectors) -> "Space":
        mean = vectors.sum(0, np.float64) / (len(vectors) + PRIOR)
        centred = vectors - mean
        covariance = centred.T @ centred / max(len(vectors), 1)
        # Threads wait on each other at every step of this, for a second if a core is busy.
        with one_blas_thread:
            variances, axes = np.linalg.eigh(covariance)
        floor = FLOOR * (1 + 1000 / max(len(vectors), 1)) / len(variances)
        return cls(mean, axes * (variances.clip(max=CEILING) + floor) ** WHITENING)

    def __call__(self, vectors: Vectors) -> Vectors:
        """In double precision, so that a rounded result does not depend on where its row stands."""
        return unit((vectors - self.mean) @ self.axes)
