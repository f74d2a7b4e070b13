"""Who did what, in order; and the histories that the methods read."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from tenor.stats import Numbers
from tenor.stats.matrices import row_of_each, unit_rows

LIKE, MIDDLING = 1.0, 0.5


def numbered(ids: pl.Series, known: pl.Series) -> pl.Series:
    """Each id's place among the known ones, or -1."""
    return ids.cast(pl.Enum(known), strict=False).to_physical().cast(pl.Int32).fill_null(-1)


def liking(ratings: pl.Expr, scale: tuple[float, float]) -> pl.Expr:
    """On five stars, 4 and 5 are likes, 3 or a blank counts half, and less counts for nothing."""
    place = (ratings - scale[0]) / (scale[1] - scale[0] or 1)
    return (
        pl.when(place < 0.45)
        .then(0)
        .when((place < 0.65) | place.is_null())
        .then(MIDDLING)
        .otherwise(LIKE)
        .cast(pl.Float32)
    )


@dataclass(frozen=True, eq=False)
class Histories:
    """Each user's distinct items, the latest first, with how much they were liked."""

    starts: Numbers
    items: Numbers
    values: Numbers
    catalogue: int

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, users: Numbers) -> "Histories":
        """A user of -1 has none."""
        lengths = np.where(users < 0, 0, self.starts[users + 1] - self.starts[users])
        starts = np.r_[0, lengths.cumsum()]
        at = np.arange(starts[-1]) + np.repeat(self.starts[users] - starts[:-1], lengths)
        return Histories(starts, self.items[at], self.values[at], self.catalogue)

    @cached_property
    def owners(self) -> Numbers:
        return row_of_each(self.starts)

    @cached_property
    def has_likes(self) -> Numbers:
        return np.bincount(self.owners, self.values, len(self)) > 0

    @cached_property
    def _steps(self) -> Numbers:
        """How many items that count came after each."""
        counted = np.r_[0, np.cumsum(self.values > 0)]
        return (counted[:-1] - counted[self.starts[self.owners]]).astype(np.float32)

    def matrix(self, values: Numbers) -> sparse.csr_array:
        parts = values.astype(np.float32), self.items.astype(np.int32), self.starts.astype(np.int32)
        return sparse.csr_array(parts, (len(self), self.catalogue))

    def totals(self, entries: Numbers) -> Numbers:
        """The sum of each user's rows."""
        parts = np.ones(len(entries), np.float32), np.arange(len(entries)), self.starts
        return sparse.csr_array(parts, (len(self), len(entries))) @ entries

    def likes(self) -> sparse.csr_array:
        matrix = self.matrix(self.values)
        matrix.eliminate_zeros()
        return matrix.sorted_indices()

    def weighted(self, decay: float) -> sparse.csr_array:
        """Older items count for less. For a user with no likes, dislikes count against."""
        values = self.values * np.float32(decay) ** self._steps.clip(max=200)
        return unit_rows(self.matrix(np.where(self.has_likes[self.owners], values, -1)))

    def after(self, liked: Numbers) -> "Histories":
        """One user's history, with these items as the latest likes."""
        kept = ~np.isin(self.items, liked)
        items, values = (
            np.r_[liked, self.items[kept]],
            np.r_[np.ones(len(liked), "f4"), self.values[kept]],
        )
        return Histories(np.array([0, len(items)]), items, values, self.catalogue)


@dataclass(frozen=True)
class Events:
    """`table` has `user` and `item` as numbers, `value`, `rating`, `moment`, `text` and any
    `context:NAME` columns. It is sorted by user, and each user's latest event is first."""

    table: pl.DataFrame
    users: pl.Series
    items: pl.Series

    @cached_property
    def histories(self) -> Histories:
        is_latest = pl.col("item").is_first_distinct().over("user")
        latest = self.table.select("user", "item", "value").filter(is_latest)
        starts = latest["user"].to_numpy().searchsorted(np.arange(len(self.users) + 1))
        return Histories(
            starts, latest["item"].to_numpy(), latest["value"].to_numpy(), len(self.items)
        )

    @property
    def _pair(self) -> pl.Expr:
        return pl.col("user").cast(pl.Int64) * len(self.items) + pl.col("item")

    def without_last(
        self, seed: int, most_users: int | None = None
    ) -> tuple["Events", pl.DataFrame]:
        """Hold out the last item of each user who has another, with ties broken at random."""
        random = np.random.default_rng(seed)
        users = np.flatnonzero(np.diff(self.histories.starts) > 1)
        users = random.permutation(users)[:most_users]
        last = self.table.filter(pl.col("user").is_in(pl.Series(users, dtype=pl.Int32).implode()))
        last = last.filter(pl.col("moment") == pl.col("moment").first().over("user"))
        last = last[random.permutation(len(last))].unique("user", keep="first").sort("user")
        # Every event of such a pair goes, so that no review of the held-out item remains.
        rest = self.table.filter(~self._pair.is_in(last.select(self._pair).to_series().implode()))
        return replace(self, table=rest), last
