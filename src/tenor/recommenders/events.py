"""Who did what, in order; and the histories that the methods read."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import TypeVar

import numpy as np
import polars as pl
from scipy import sparse

from tenor.stats import Numbers
from tenor.stats.matrices import row_of_each, unit_rows

Values = TypeVar("Values", pl.Expr, Numbers)
# How much an item was liked. A high count can pass a like, and only a dislike really repels.
LIKE, MIDDLING, TAKEN_BACK, DISLIKE = 1.0, 0.5, -0.001, -0.7
_LEAST_WEIGHT, _MOST_WEIGHT = 0.1, 2.0
# From this share of likes that repeat one of an earlier day, people choose things again.
_REPEATING = 0.1


def numbered(ids: pl.Series, known: pl.Series) -> pl.Series:
    """Each id's place among the known ones, or -1."""
    return ids.cast(pl.Enum(known), strict=False).to_physical().cast(pl.Int32).fill_null(-1)


def is_like(values: Values) -> Values:
    return values > MIDDLING


def weighed(stance: pl.Expr, amount: pl.Expr) -> pl.Expr:
    """The usual amount counts once, and others by their logarithm."""
    weight = amount.log1p() / amount.filter(amount > 0).median().log1p()
    return (
        pl.when(stance <= 0)
        .then(stance)
        .when(amount <= 0)
        .then(TAKEN_BACK)
        .otherwise(stance * weight.clip(_LEAST_WEIGHT, _MOST_WEIGHT))
        .cast(pl.Float32)
    )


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


_IS_CHOSEN = is_like(pl.col("value"))


@dataclass(frozen=True, eq=False)
class Histories:
    """Each user's distinct items, the latest first, with how much they were liked."""

    starts: Numbers
    items: Numbers
    values: Numbers
    catalogue: int
    times: Numbers | None = None
    """On how many days each was chosen, where people choose things again."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, users: Numbers) -> "Histories":
        """A user of -1 has none."""
        lengths = np.where(users < 0, 0, self.starts[users + 1] - self.starts[users])
        starts = np.r_[0, lengths.cumsum()]
        at = np.arange(starts[-1]) + np.repeat(self.starts[users] - starts[:-1], lengths)
        times = None if self.times is None else self.times[at]
        return Histories(starts, self.items[at], self.values[at], self.catalogue, times)

    @cached_property
    def owners(self) -> Numbers:
        return row_of_each(self.starts)

    @cached_property
    def has_likes(self) -> Numbers:
        return np.bincount(self.owners, self.values > 0, len(self)) > 0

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
        matrix = self.matrix(self.values.clip(0))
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
        # What was just liked is not to be listed, so it counts as never chosen.
        times = None if self.times is None else np.r_[np.zeros(len(liked), "i4"), self.times[kept]]
        return Histories(np.array([0, len(items)]), items, values, self.catalogue, times)


@dataclass(frozen=True)
class Events:
    """`table` has `user` and `item` as numbers, `value`, `rating`, `moment`, `day`, `text`, and any
    `stance`, `amount` and `context:NAME`. It is sorted by user, with the latest event first."""

    table: pl.DataFrame
    users: pl.Series
    items: pl.Series
    repeats: bool = False
    """Whether lists may hold what a user has chosen before."""

    @cached_property
    def pairs(self) -> pl.DataFrame:
        """`user, item, moment, value` and any `times`, in the order of their last events."""
        figures, is_weighed = {"moment": pl.first("moment")}, "stance" in self.table
        if not (is_weighed or self.repeats):
            latest = self.table.select("user", "item", "moment", "value")
            return latest.filter(pl.col("item").is_first_distinct().over("user"))
        stance = pl.col("stance" if is_weighed else "value")
        # A look after a purchase, or after a dislike, does not undo it.
        is_decisive = (stance >= LIKE) | (stance <= 0)
        figures["value"] = pl.coalesce(stance.filter(is_decisive).first(), stance.max())
        if "amount" in self.table:
            figures["amount"] = pl.sum("amount")
        if self.repeats:
            figures["times"] = pl.col("day").filter(_IS_CHOSEN).n_unique().cast(pl.Int32)
        pairs = self.table.group_by("user", "item", maintain_order=True).agg(**figures)
        if "amount" in pairs:
            return pairs.with_columns(value=weighed(pl.col("value"), pl.col("amount")))
        return pairs

    @cached_property
    def histories(self) -> Histories:
        users, items, values = (self.pairs[name].to_numpy() for name in ("user", "item", "value"))
        starts = users.searchsorted(np.arange(len(self.users) + 1))
        times = self.pairs["times"].to_numpy() if self.repeats else None
        return Histories(starts, items, values, len(self.items), times)

    def are_repeated(self) -> bool:
        days = self.table.filter(_IS_CHOSEN).select(self._pair, "day").drop_nulls().unique()
        return len(days) - days.to_series().n_unique() >= max(_REPEATING * len(days), 1)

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
        if self.repeats:
            # Earlier days with that item stay, since they are what tells of a repeat.
            on = ["user", "item", "day"]
            rest = self.table.join(last, on, "anti", nulls_equal=True, maintain_order="left")
        else:
            # Every event of such a pair goes, so that no review of the held-out item remains.
            held = last.select(self._pair).to_series()
            rest = self.table.filter(~self._pair.is_in(held.implode()))
        return replace(self, table=rest), last

    def split_at(self, day: date, seed: int) -> tuple["Events", pl.DataFrame]:
        """What came before a day; and for each user of that time, their next like from it on."""
        rest = self.table.filter(pl.col("day") < day)
        later = self.table.filter(pl.col("day") >= day, is_like(pl.col("value")))
        later = later.join(rest, "user", "semi", maintain_order="left")
        if not self.repeats:
            later = later.join(rest, ["user", "item"], "anti", maintain_order="left")
        first = later.filter(pl.col("moment") == pl.min("moment").over("user"))
        first = first[np.random.default_rng(seed).permutation(len(first))]
        return replace(self, table=rest), first.unique("user", keep="first").sort("user")
