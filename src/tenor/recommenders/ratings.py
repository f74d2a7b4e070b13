"""Predict a rating: effects of the user, the item and the context, and factors for the rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from tenor.recommenders.events import Events, numbered
from tenor.stats import Numbers

_ROUNDS, _RANK, _PENALTY = 6, 8, 12
# Each effect is a mean, shrunk as if this many more ratings had shown none.
_SHRINK = {"alone": 5, "in context": 15, "pair": 1.5}


@dataclass(frozen=True, eq=False)
class Ratings:
    """The ratings themselves. They are fitted on first use, which lists never make."""

    columns: dict[str, Numbers]  # `user`, `item` and the contexts, as numbers; -1 where unknown
    context_values: dict[str, list[str]]
    values: Numbers

    @classmethod
    def of(cls, events: Events) -> "Ratings | None":
        rated = events.table.drop_nulls("rating")
        columns, known = {name: rated[name].to_numpy() for name in ("user", "item")}, {}
        for name in (name for name in rated.columns if name.startswith("context:")):
            known[name] = rated[name].drop_nulls().unique().sort().to_list()
            columns[name] = rated[name].rank("dense").fill_null(0).to_numpy().astype(np.int32) - 1
        return cls(columns, known, rated["rating"].to_numpy()) if len(rated) else None

    def predict(self, table: pl.DataFrame) -> Numbers:
        """For rows with `user` and `item` as numbers, and any of the context columns."""
        asked = {name: table[name].to_numpy() for name in ("user", "item")}
        for name, known in self.context_values.items():
            cells = table.get_column(name, default=pl.repeat("", len(table), eager=True))
            asked[name] = numbered(cells, pl.Series(known, dtype=pl.String)).to_numpy()
        effects, users, items = self._fitted
        total = np.full(len(asked["user"]), self.values.mean(dtype=float))
        for (keys, means), (own, _) in zip(effects, _keys(asked), strict=True):
            at = keys.searchsorted(own).clip(max=len(keys) - 1)
            total += np.where(keys[at] == own, means[at], 0)
        # The last row of each is for ids that were never rated.
        total += (
            users[asked["user"].clip(max=len(users) - 1)]
            * items[asked["item"].clip(max=len(items) - 1)]
        ).sum(1)
        return total.clip(self.values.min(), self.values.max())

    @cached_property
    def _fitted(self) -> tuple[list[tuple[Numbers, Numbers]], Numbers, Numbers]:
        user, item = self.columns["user"], self.columns["item"]
        left, random = self.values - self.values.mean(dtype=float), np.random.default_rng(0)
        groups = [
            (*np.unique(keys, return_inverse=True), shrink) for keys, shrink in _keys(self.columns)
        ]
        means = [np.zeros(len(keys)) for keys, _, _ in groups]
        # A pair's own effect means something only where pairs are rated more than once.
        has_repeats = len(groups[-1][0]) < 0.95 * len(left)
        users, items = (
            np.zeros((user.max() + 2, _RANK)),
            random.normal(0, 0.3, (item.max() + 2, _RANK)),
        )
        for _ in range(_ROUNDS):
            for (keys, members, shrink), mean in list(zip(groups, means, strict=True))[
                : None if has_repeats else -1
            ]:
                left += mean[members]
                mean[:] = np.bincount(members, left) / (np.bincount(members) + shrink) * (keys >= 0)
                left -= mean[members]
            left += (users[user] * items[item]).sum(1)
            for _ in range(2):
                users = _solved(user, item, left, items, len(users))
                items = _solved(item, user, left, users, len(items))
            left -= (users[user] * items[item]).sum(1)
        return (
            [(keys, mean) for (keys, _, _), mean in zip(groups, means, strict=True)],
            users,
            items,
        )


def _keys(columns: dict[str, Numbers]) -> list[tuple[Numbers, float]]:
    def crossed(first: Numbers, second: Numbers) -> Numbers:
        return np.where((first < 0) | (second < 0), -1, first.astype(np.int64) << 32 | second)

    user, item, *contexts = columns.values()
    return [
        *((each, _SHRINK["alone"]) for each in columns.values()),
        *(
            (crossed(side, each), _SHRINK["in context"])
            for each in contexts
            for side in (user, item)
        ),
        (crossed(user, item), _SHRINK["pair"]),
    ]


def _solved(
    rows: Numbers, columns: Numbers, values: Numbers, others: Numbers, count: int
) -> Numbers:
    """Every row's ridge regression at once."""
    shape, outer = (
        (count, len(others)),
        (others[:, :, None] * others[:, None]).reshape(len(others), -1),
    )
    systems = (sparse.coo_array((np.ones(len(rows)), (rows, columns)), shape) @ outer).reshape(
        count, _RANK, _RANK
    )
    sums = sparse.coo_array((values, (rows, columns)), shape) @ others
    return np.linalg.solve(systems + _PENALTY * np.eye(_RANK), sums[..., None])[..., 0]
