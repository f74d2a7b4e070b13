"""Find the groups in a sample that are worth making points of, with no count to choose."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from tenor.analysis.points.partition import BELONGS, NONE, Grain, Labels, partition
from tenor.analysis.points.sampling import BAD_VERDICTS, GOOD_VERDICTS, POOLS, PRAISE, PROBLEMS
from tenor.analysis.points.space import Space
from tenor.models.embedder import Vectors
from tenor.statements.vectors import vectors_of
from tenor.stats.vectors import unit

MOST_POINTS, _MOST_VERDICTS = 200, 6
# Complaints paraphrase each other freely, and one verdict is much like another. Requests that
# differ in a word are for other things. In a small file, fine points would be too small to count.
_OF_VERDICTS, _OF_REQUESTS = Grain(0.3, 0.4), Grain(0.37, 0.87)
_OF_FEW, _OF_MANY = Grain(0.3, 0.52), Grain(0.3, 0.58)
# A complaint's cosine to its point, with so much of its clarity, has to reach this. Near it, half
# of them are judged to belong.
_CLARITY_WEIGHT, _SURE = 0.27, 0.83


@dataclass(frozen=True)
class Group:
    """Statements that say the same thing."""

    mean: Vectors
    pool: int
    members: pl.DataFrame
    """Those in the sample, nearest to the centre first."""
    code: str | None = None
    is_verdict: bool = False
    """Whether it turned out to be one, whatever its pool."""
    is_vague: bool = False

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
    return {pool: Space.of(vectors_of(sample.filter(pool=pool))) for pool in POOLS}


def grain_of(pool: int, sample: pl.DataFrame) -> Grain:
    def between(value: float, ends: tuple[float, float], low: Grain, high: Grain) -> Grain:
        return Grain(*(float(np.interp(value, ends, pair)) for pair in zip(low, high, strict=True)))

    if pool >= BAD_VERDICTS:
        return _OF_VERDICTS
    asks = sample.filter(pool=pool)["kind"].is_in(["request", "question"])
    size = max(len(asks), 1)
    of_complaints = between(np.log10(size), (2.7, 3.7), _OF_FEW, _OF_MANY)
    return between(int(asks.sum()) / size, (0.25, 0.55), of_complaints, _OF_REQUESTS)


def grouped(sample: pl.DataFrame, spaces: Mapping[int, Space], most: int) -> list[Group]:
    """No more than `most`, and each raised by two to five writers, by the size of the file."""
    said = {pool: float(sample.filter(pool=pool)["stands_for"].sum()) for pool in POOLS}
    least = int(np.clip(2 * np.log10(max(sum(said.values()), 1)) - 3, 2, 5))
    praise_share = said[PRAISE] / max(said[PRAISE] + said[PROBLEMS], 1)
    # Problems are what a reader came for, so praise gets less than its share.
    limits = dict.fromkeys((BAD_VERDICTS, GOOD_VERDICTS), _MOST_VERDICTS)
    limits |= {PRAISE: round(most * (0.1 + 0.5 * praise_share)), PROBLEMS: most}
    groups: list[Group] = []
    for pool, limit in limits.items():
        if len(own := sample.filter(pool=pool)):
            vectors = spaces[pool](vectors_of(own)).astype(np.float32)
            labels = partition(vectors, own["weight"].to_numpy(), grain_of(pool, sample))
            members = own.with_columns(label=labels).filter(pl.col("label") != NONE)
            sure = (_sure_members(Group.of(each, pool)) for each in members.partition_by("label"))
            found = [Group.of(each, pool) for each in sure if _writers(each) >= least]
            groups += _most_telling(found, spaces[pool], min(limit, most - len(groups)))
    return groups


def _sure_members(group: Group) -> pl.DataFrame:
    return group.members.filter(is_sure(group.members, vectors_of(group.members) @ group.centre))


def is_sure(statements: pl.DataFrame, fit: Vectors) -> pl.Series:
    """The steps of a long story lie near a point too, but they are less plainly complaints."""
    sureness = (pl.lit(pl.Series(fit)) + _CLARITY_WEIGHT * pl.col("clarity")).round(4)
    is_exempt = (pl.col("kind") != "complaint") | pl.col("is_verdict")
    return statements.select(is_exempt | (sureness >= _SURE)).to_series()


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
    telling = np.argsort(-sizes[order] * (1.001 - to_larger) ** 1.5, kind="stable")[:most]
    return [groups[at] for at in order[np.sort(telling)]]


def nearest(vectors: Vectors, means: Vectors, space: Space) -> Labels:
    """For each vector the nearest of the groups' means, if it belongs there, or else `NONE`."""
    likeness = (space(vectors) @ space(means).T).round(5)
    return np.where(likeness.max(1) >= BELONGS, likeness.argmax(1), NONE)
