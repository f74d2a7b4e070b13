"""Texts as the methods take them, and what a method has to offer."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from tenor.models.embedder import Embedder
from tenor.models.hardware import Hardware
from tenor.segmentation.counts import count_matrix
from tenor.segmentation.words import WordIds, split_words

Floats = NDArray[np.floating[Any]]
Rows = NDArray[np.intp]
Matrix: TypeAlias = Floats | sparse.csr_array


@dataclass(frozen=True)
class Texts:
    """One column of texts, or the two of a pair laid end to end."""

    table: pl.DataFrame
    hardware: Hardware

    def __len__(self) -> int:
        return self.table.height

    def __getitem__(self, rows: Rows) -> "Texts":
        return Texts(self.table[rows], self.hardware)

    @property
    def sides(self) -> int:
        return self.table.width

    @cached_property
    def all(self) -> pl.Series:
        return pl.concat(self.table.get_columns())

    def embedded(self, embedder: Embedder) -> Floats:
        """A row for each of `all`, worked out once."""
        if embedder not in self._vectors:
            self._vectors[embedder] = embedder(self.all.to_list(), self.hardware)
        return self._vectors[embedder]

    @cached_property
    def _vectors(self) -> dict[Embedder, Floats]:
        return {}

    @cached_property
    def words(self) -> WordIds:
        return WordIds.of(split_words(self.all))

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Texts by words."""
        words = self.words
        return count_matrix(words.owners, words.ids, (len(self.all), len(words.vocabulary)))


class Features(Protocol):
    def __call__(self, texts: Texts) -> Matrix:
        """A row for each of `texts.all`."""


class Scorer(Protocol):
    def scores(self, texts: Texts) -> Floats:
        """A row for each text or pair and a column for each class, on about a log-odds scale."""


def by_record(matrix: Matrix, sides: int) -> Matrix:
    """For pairs: both sides' features, what they share, where they differ, and the sums of both."""
    if sides == 1:
        return matrix
    half = matrix.shape[0] // 2
    first, second = matrix[:half], matrix[half:]
    shared, apart = first * second, abs(first - second)
    sums = np.column_stack([shared.sum(1), np.sqrt((apart * apart).sum(1))])
    return side_by_side([first / 2, second / 2, shared, apart / 2, sums])


def side_by_side(blocks: list[Matrix]) -> Matrix:
    if len(blocks) == 1:
        return blocks[0]
    if any(map(sparse.issparse, blocks)):
        return sparse.hstack(list(map(sparse.csr_array, blocks)), format="csr")
    return np.hstack(blocks)
