"""Labelled texts, and their folds: stratified, with copies and groups kept on one side."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.classifiers.inputs import Rows, Texts
from tenor.errors import InputError
from tenor.segmentation.words import text_key

Fold = tuple[Rows, Rows]  # to train on, and to validate on


@dataclass(frozen=True)
class Examples:
    texts: Texts
    targets: NDArray[np.bool_]
    names: list[str]
    multi: bool
    rows: Rows  # where each stands in its file
    is_dev: NDArray[np.bool_]
    groups: pl.Series | None = None
    seed: int = 0

    @property
    def training(self) -> Rows:
        return np.flatnonzero(~self.is_dev)

    def folds(self, count: int) -> list[Fold]:
        """The first fold validates every class that has a second, different text to learn from."""
        if self.is_dev.any():
            return [(self.training, np.flatnonzero(self.is_dev))]
        places = self._places % count
        places[self._places < 0] = -1
        if not (used := np.unique(places[places >= 0])).size:
            unit = "groups" if self.groups is not None else "texts"
            raise InputError(
                f"No label has two different {unit}, so nothing can be held out to validate on.\n"
                "Label more texts, check --label, or use tenor predict --classes, which needs none."
            )
        # Copies can lie in different groups. Those of a held-out text are not trained on.
        return [
            (np.flatnonzero(~np.isin(self._copies, self._copies[held])), held)
            for held in (np.flatnonzero(places == at) for at in used)
        ]

    @cached_property
    def _copies(self) -> Rows:
        return copies(self.texts.table)

    @cached_property
    def _places(self) -> Rows:
        tied = self._copies
        if self.groups is not None:
            numbers = self.groups.rank("dense").cast(pl.Int64).fill_null(0).to_numpy()
            tied = np.where(numbers > 0, -numbers, tied)
        return places(tied, self.targets, self.seed)


def copy_keys(table: pl.DataFrame) -> pl.Series:
    """Equal for copies of a text, and for a pair in either order."""
    return table.select(pl.concat_list(text_key(pl.all())).list.sort().list.join("\n")).to_series()


def copies(table: pl.DataFrame) -> Rows:
    """A number for each record, which its copies share."""
    return copy_keys(table).rank("dense").to_numpy().astype(np.intp)


def places(tied: Rows, targets: NDArray[np.bool_], seed: int) -> Rows:
    """Each tied set's random place among those of its rarest class; -1 if it is the only one."""
    rarity = targets.sum(0).argsort(kind="stable").argsort()
    records = pl.DataFrame({"tie": tied, "rarest": np.where(targets, rarity, len(rarity)).min(1)})
    sets = records.group_by("tie").min().sort("tie")
    sets = sets[np.random.default_rng(seed).permutation(len(sets))]
    place = pl.when(pl.len() > 1).then(pl.int_range(pl.len())).otherwise(-1).over("rarest")
    found = records.join(sets.with_columns(place=place), on="tie", maintain_order="left")
    return found["place"].to_numpy().copy()
