"""Group statements by their vectors, with no count to choose."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from tenor.analysis.points.sampling import BAD_VERDICTS, GOOD_VERDICTS, PRAISE, PROBLEMS
from tenor.analysis.points.space import Space
from tenor.models.embedder import Vectors
from tenor.statements.model import unit
from tenor.statements.vectors import vectors_of
from tenor.stats.graphs import communities, neighbour_graph
from tenor.stats.linkage import cluster

NONE = -1
MOST_POINTS = 200
_MOST_OF = {BAD_VERDICTS: 6, GOOD_VERDICTS: 6, PRAISE: 60, PROBLEMS: MOST_POINTS}
# Cosines in the file's space: for a statement to be a neighbour, to belong to a point, and for two
# points to be the same. One verdict is much like another.
NEIGHBOUR, BELONGS = 0.2, 0.4
SAME, SAME_REQUEST, SAME_VERDICT = 0.58, 0.92, 0.4
NEIGHBOURS = 8
# Times the root of the number of statements. It errs on the fine side, and like groups then merge.
RESOLUTION = 0.3
DISTINCT = 1.5

Labels = NDArray[np.intp]


@dataclass(frozen=True)
class Group:
    """Statements that say the same thing."""

    mean: Vectors
    pool: int
    members: pl.DataFrame
    """Those in the sample, nearest to the centre first."""
    code: str | None = None

    @classmethod
    def of(
        cls, members: pl.DataFrame, pool: int, code: str | None = None, mean: Vectors | None = None
    ) -> "Group":
        vectors = vectors_of(members)
        if mean is None:
            mean = np.average(vectors, 0, np.sqrt(members["weight"].to_numpy())).astype(np.float32)
        return cls(mean, pool, members[np.argsort(-(vectors @ mean).round(4), kind="stable")], code)

    @cached_property
    def centre(self) -> Vectors:
        return unit(self.mean)


def spaces_of(sample: pl.DataFrame) -> dict[int, Space]:
    return {pool: Space.of(vectors_of(sample.filter(pool=pool))) for pool in _MOST_OF}


def same_in(pool: int, sample: pl.DataFrame) -> float:
    """Complaints paraphrase each other freely. Requests that differ in a word are for other things."""
    if pool >= BAD_VERDICTS:
        return SAME_VERDICT
    asks = sample.filter(pool=pool)["kind"].is_in(["request", "question"])
    return SAME + (SAME_REQUEST - SAME) * int(asks.sum()) / max(len(asks), 1)


def grouped(sample: pl.DataFrame, spaces: Mapping[int, Space], most: int) -> list[Group]:
    """No more than `most`, and each raised by two to five writers, by the size of the file."""
    least = int(np.clip(2 * np.log10(max(float(sample["weight"].sum()), 1)) - 3, 2, 5))
    groups: list[Group] = []
    for pool, limit in _MOST_OF.items():
        if len(own := sample.filter(pool=pool)):
            vectors = spaces[pool](vectors_of(own)).astype(np.float32)
            labels = _labels(vectors, own["weight"].to_numpy(), same_in(pool, sample))
            members = own.with_columns(label=labels).filter(pl.col("label") != NONE)
            found = [
                Group.of(each, pool)
                for each in members.partition_by("label")
                if _writers(each) >= least
            ]
            groups += _most_telling(found, spaces[pool], min(limit, most - len(groups)))
    return groups


def _labels(vectors: Vectors, weights: NDArray[np.float64], same: float) -> Labels:
    graph = neighbour_graph(vectors, NEIGHBOURS, NEIGHBOUR)
    labels = np.unique(communities(graph, RESOLUTION * len(vectors) ** 0.5), return_inverse=True)[1]
    # What many say in the same words counts for more, but not so much that it hides the rest.
    weighted = vectors * np.sqrt(weights, dtype=np.float32)[:, None]
    sizes = np.bincount(labels, np.sqrt(weights)).astype(np.float64)
    [large] = np.nonzero(sizes > 1)
    merged = np.arange(len(sizes))
    merged[large] = large[cluster(unit(_sums(weighted, labels)[large]), sizes[large], same)]
    labels = merged[labels]
    others = unit(_sums(weighted, labels)[labels] - vectors)
    return np.where((vectors * others).sum(1) >= BELONGS, labels, NONE)


def _sums(vectors: Vectors, labels: Labels) -> Vectors:
    return (
        sparse.csr_array((np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))))
        @ vectors
    )


def _writers(members: pl.DataFrame) -> float:
    """One writer who says a thing three times does not make it a point."""
    return float(members.group_by("record").agg(pl.max("weight"))["weight"].sort().sum())


def _most_telling(groups: list[Group], space: Space, most: int) -> list[Group]:
    """Largest first. If they are too many, a distinct one beats a larger that is near another."""
    if not groups:
        return []
    sizes = np.array([_writers(each.members) for each in groups])
    order = np.argsort(-sizes, kind="stable")
    centres = space(np.array([groups[at].mean for at in order]))
    to_larger = np.tril(centres @ centres.T, -1).max(1)
    telling = np.argsort(-sizes[order] * (1.001 - to_larger) ** DISTINCT, kind="stable")[:most]
    return [groups[at] for at in order[np.sort(telling)]]


def nearest(vectors: Vectors, means: Vectors, space: Space) -> Labels:
    """For each vector the nearest of the groups' means, if it belongs there, or else `NONE`."""
    likeness = (space(vectors) @ space(means).T).round(5)
    return np.where(likeness.max(1) >= BELONGS, likeness.argmax(1), NONE)
