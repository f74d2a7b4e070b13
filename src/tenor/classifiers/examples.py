"""Labelled texts, and their folds: stratified, with copies and groups kept on one side."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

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
        return [(np.flatnonzero(places != at), np.flatnonzero(places == at)) for at in used]

    @cached_property
    def _places(self) -> Rows:
        return places(ties(self.texts.table, self.groups), self.targets, self.seed)


def copy_keys(table: pl.DataFrame) -> pl.Series:
    """Equal for copies of a text, and for a pair in either order."""
    return table.select(pl.concat_list(text_key(pl.all())).list.sort().list.join("\n")).to_series()


def ties(table: pl.DataFrame, groups: pl.Series | None = None) -> Rows:
    """A number for each set of records that must stay together."""
    copies = copy_keys(table).rank("dense").to_numpy().astype(np.intp) - 1
    if groups is None:
        return copies
    has_group = groups.is_not_null().to_numpy()
    nodes = groups.drop_nulls().rank("dense").to_numpy().astype(np.intp) + copies.max()
    size = len(copies) + len(nodes) + 1
    links = sparse.coo_array((np.ones(len(nodes)), (copies[has_group], nodes)), (size, size))
    return connected_components(links, directed=False)[1][copies]


def places(tied: Rows, targets: NDArray[np.bool_], seed: int) -> Rows:
    """Each tied set's random place among those of its rarest class; -1 if it is the only one."""
    rarity = targets.sum(0).argsort(kind="stable").argsort()
    records = pl.DataFrame({"tie": tied, "rarest": np.where(targets, rarity, len(rarity)).min(1)})
    sets = records.group_by("tie").min().sort("tie")
    sets = sets[np.random.default_rng(seed).permutation(len(sets))]
    place = pl.when(pl.len() > 1).then(pl.int_range(pl.len())).otherwise(-1).over("rarest")
    found = records.join(sets.with_columns(place=place), on="tie", maintain_order="left")
    return found["place"].to_numpy().copy()
