"""The other scores that a history gives each item: by factors, order, users, text and habit."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap
from typing import Protocol

import numpy as np
from scipy import sparse

from tenor.recommenders.events import Histories
from tenor.stats import Numbers
from tenor.stats.matrices import nearest_rows

_FACTORS, _ITERATIONS, _CONFIDENCE = 32, 10, 3.0
_LIKE_USERS = 60
_KINDS_OF_STEP = 32
_USERS_TOGETHER = 8
_HARDLY_EVER = 0.05


class Signal(Protocol):
    def scores(self, histories: Histories) -> Numbers | sparse.csr_array:
        """Users by items."""

    def shares(self, histories: Histories, chosen: Numbers) -> Numbers:
        """What each entry of the histories adds to the score of each of its user's chosen items."""


@dataclass(frozen=True, eq=False)
class Factors:
    """Alternating least squares (Hu, Koren and Volinsky 2008). A user is solved from a history."""

    vectors: Numbers
    penalty: float

    @classmethod
    def fit(cls, likes: sparse.csr_array, workers: int) -> "Factors":
        with warnings.catch_warnings(action="ignore"):
            from implicit.cpu.als import AlternatingLeastSquares

            size, penalty = min(_FACTORS, *likes.shape), min(20, likes.nnz / 100 + 0.1)
            model = AlternatingLeastSquares(
                size,
                penalty,
                _CONFIDENCE,
                iterations=_ITERATIONS,
                num_threads=workers,
                random_state=0,
            )
            model.fit(sparse.csr_matrix(likes), show_progress=False)
        return cls(model.item_factors, penalty)

    def scores(self, histories: Histories) -> Numbers:
        systems, sums = zip(
            *((system, sure @ rows) for system, rows, sure in self._systems(histories)), strict=True
        )
        users = np.linalg.solve(np.array(systems), np.array(sums)[..., None])[..., 0]
        return users @ self._columns

    def shares(self, histories: Histories, chosen: Numbers) -> Numbers:
        systems, rows, _ = zip(*self._systems(histories), strict=True)
        solved = np.linalg.solve(np.array(systems), self.vectors[chosen].swapaxes(1, 2))
        found = np.concatenate([own @ each for own, each in zip(rows, solved, strict=True)])
        return found * (_CONFIDENCE * histories.values[:, None])

    @cached_property
    def _columns(self) -> Numbers:
        return np.ascontiguousarray(self.vectors.T)

    @cached_property
    def _shared(self) -> Numbers:
        return self.vectors.T @ self.vectors + self.penalty * np.eye(
            self.vectors.shape[1], dtype="f4"
        )

    def _systems(self, histories: Histories) -> Iterator[tuple[Numbers, Numbers, Numbers]]:
        """For each user: the normal equations' matrix, and the items' vectors and confidences."""
        confidence, vectors = _CONFIDENCE * histories.values, self.vectors.take(histories.items, 0)
        extra = vectors * (confidence[:, None] - 1).clip(0)
        for own in starmap(slice, pairwise(histories.starts.tolist())):
            yield self._shared + extra[own].T @ vectors[own], vectors[own], confidence[own]


@dataclass(frozen=True, eq=False)
class Steps:
    """What follows items of this kind. It reaches pairs that nobody has yet chosen in a row."""

    before: Numbers
    after: Numbers
    decay: float

    @classmethod
    def fit(cls, follows: sparse.csr_array, decay: float) -> "Steps | None":
        """The main axes of a matrix of what follows what, if it has enough rows to sum up."""
        from scipy.sparse.linalg import svds

        if np.count_nonzero(np.diff(follows.indptr)) < 4 * _KINDS_OF_STEP:
            return None
        before, sizes, after = svds(follows, _KINDS_OF_STEP, tol=1e-2, rng=0)
        return cls((before * sizes).astype("f4", "C"), after.T.astype("f4", "C"), decay)

    def scores(self, histories: Histories) -> Numbers:
        return histories.weighted(self.decay) @ self.before @ self.after.T

    def shares(self, histories: Histories, chosen: Numbers) -> Numbers:
        rows = self.before[histories.items] * histories.weighted(self.decay).data[:, None]
        spans = starmap(slice, pairwise(histories.starts.tolist()))
        parts = [rows[own] @ self.after[items].T for own, items in zip(spans, chosen, strict=True)]
        return np.concatenate(parts)


@dataclass(frozen=True, eq=False)
class LikeUsers:
    """What the people with the most similar likes liked."""

    likes: sparse.csr_array  # with rows of unit length

    def scores(self, histories: Histories) -> sparse.csr_array:
        return self._nearest(histories) @ self.likes

    def shares(self, histories: Histories, chosen: Numbers) -> Numbers:
        own, nearest, found = histories.weighted(0.97), self._nearest(histories), []
        for user, (first, last) in enumerate(pairwise(histories.starts.tolist())):
            others = self.likes[nearest.indices[nearest.indptr[user] : nearest.indptr[user + 1]]]
            through = others[:, histories.items[first:last]].T @ others[:, chosen[user]].toarray()
            found.append(through * own.data[first:last, None])
        return np.concatenate(found)

    def _nearest(self, histories: Histories) -> sparse.csr_array:
        return nearest_rows(histories.weighted(0.97), self.likes, _LIKE_USERS)


@dataclass(frozen=True, eq=False)
class Content:
    """How like an item's text is to the texts of what was liked."""

    vectors: sparse.csr_array  # with rows of unit length
    decay: float

    def scores(self, histories: Histories) -> Numbers:
        return (self.vectors @ (histories.weighted(self.decay) @ self.vectors).T.toarray()).T

    def shares(self, histories: Histories, chosen: Numbers) -> Numbers:
        k = chosen.shape[1]
        found = np.empty((len(histories.items), k), np.float32)
        # All pairs among a few users cost less than a sparse product for each.
        for first in range(0, len(histories), _USERS_TOGETHER):
            wanted = chosen[first : first + _USERS_TOGETHER]
            entries = slice(histories.starts[first], histories.starts[first + len(wanted)])
            cosines = self.vectors[histories.items[entries]] @ self.vectors[wanted.ravel()].T
            own = k * (histories.owners[entries, None] - first) + np.arange(k)
            found[entries] = np.take_along_axis(cosines.toarray(), own, 1)
        return found * histories.weighted(self.decay).data[:, None]


@dataclass(frozen=True, eq=False)
class Again:
    """How often the user has chosen the item before."""

    rates: Numbers
    """For each item, the share of those who chose it that did so again."""

    @classmethod
    def fit(cls, histories: Histories) -> "Again":
        assert histories.times is not None
        once, again = (
            np.bincount(histories.items, histories.times > least, histories.catalogue)
            for least in (0, 1)
        )
        usual = again.sum() / max(once.sum(), 1)
        return cls(((again + 2 * usual) / (once + 2)).astype(np.float32))

    def strengths(self, histories: Histories) -> Numbers:
        """For each entry. It is 0 for what was disliked, or is hardly ever chosen twice."""
        assert histories.times is not None
        rates = self.rates[histories.items]
        is_open = (histories.values > 0) & ((histories.times > 1) | (rates >= _HARDLY_EVER))
        return (is_open * histories.times * rates).astype(np.float32)

    def scores(self, histories: Histories) -> Numbers:
        return histories.matrix(np.log1p(self.strengths(histories))).toarray()

    def shares(self, histories: Histories, chosen: Numbers) -> Numbers:
        is_itself = chosen[histories.owners] == histories.items[:, None]
        return is_itself * np.log1p(self.strengths(histories))[:, None]
