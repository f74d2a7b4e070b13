"""Statements as the numbers that coding works on."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from tenor.analysis.coding.cues import Cues
from tenor.analysis.points.space import Space
from tenor.languages.english.words import LETTERS, STOP_WORDS, stemmed
from tenor.models.embedder import Vectors
from tenor.segmentation.counts import count_matrix, rarity, tf_idf
from tenor.segmentation.words import WordIds, split_words
from tenor.statements.vectors import vectors_of, vectors_or_zeros
from tenor.stats.matrices import with_values
from tenor.stats.vectors import unit

Scores = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Said:
    """The statements of whole records, with a row of each array for each statement."""

    table: pl.DataFrame
    """`row, quote, kind, is_verdict`, and the numbers of any `point` and `theme`."""
    vectors: Scores
    whitened: Scores
    topics: Scores
    holds: sparse.csr_array
    """Which stems it holds."""
    words: sparse.csr_array
    """The same, as TF-IDF."""
    points: sparse.csr_array

    @cached_property
    def owner(self) -> NDArray[np.intp]:
        """Which of the records it is in."""
        return self.table["row"].rle_id().to_numpy().astype(np.intp)

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """Each record's first statement."""
        return np.flatnonzero(np.diff(self.owner, prepend=-1))

    @cached_property
    def records(self) -> sparse.csr_array:
        """Records by statements."""
        count = len(self.owner)
        return sparse.csr_array((np.ones(count), np.arange(count), np.append(self.starts, count)))

    def apart(self) -> "Said":
        """As if each were a record."""
        return replace(self, table=self.table.with_columns(row=pl.int_range(pl.len())))

    def most(self, values: NDArray[Any]) -> NDArray[Any]:
        """The highest of each record's statements."""
        return np.maximum.reduceat(values, self.starts)


@dataclass(frozen=True)
class Measures:
    """What is common and what is rare in one file, from a sample of it."""

    space: Space
    to_topic: Vectors
    stems: pl.Series
    rarity: NDArray[np.float32]
    points: int

    @classmethod
    def of(cls, sample: pl.DataFrame, cues: Cues, points: int) -> "Measures":
        texts = pl.concat([sample["quote"], texts_of(cues)])
        words = WordIds.of(split_words(texts, LETTERS)).vocabulary
        stems = _stems(words).drop_nulls().unique().sort()
        space = Space.of(vectors_of(sample.drop_nulls("vector")))
        return cls(space, cues.to_topic, stems, rarity(_held(sample["quote"], stems)), points)

    def __call__(self, statements: pl.DataFrame) -> Said:
        vectors = vectors_or_zeros(statements)
        holds, filed = self.held(statements["quote"]), statements.with_row_index("at")
        filed = filed.select("at", "point").drop_nulls().cast(pl.Int32)
        shape = len(statements), self.points
        return Said(
            statements,
            precise := vectors.astype(np.float64),
            self.space(vectors),
            self.topics(precise),
            holds,
            tf_idf(holds, self.rarity),
            count_matrix(filed["at"].to_numpy(), filed["point"].to_numpy(), shape),
        )

    def topics(self, vectors: NDArray[np.floating]) -> Scores:
        return unit(vectors @ self.to_topic.T)

    def held(self, texts: pl.Series) -> sparse.csr_array:
        return _held(texts, self.stems)


def texts_of(cues: Cues) -> pl.Series:
    return pl.Series([cue.text for cue in cues.cues], dtype=pl.String)


def _stems(words: pl.Series) -> pl.Series:
    stems = pl.Series(stemmed(words.to_list()), dtype=pl.String)
    return pl.select(pl.when(~words.is_in(STOP_WORDS)).then(stems)).to_series()


def _held(texts: pl.Series, stems: pl.Series) -> sparse.csr_array:
    words = WordIds.of(split_words(texts, LETTERS))
    numbers = _stems(words.vocabulary).cast(pl.Enum(stems), strict=False).to_physical()
    columns = numbers.cast(pl.Int32).fill_null(-1).to_numpy()[words.ids]
    is_known = columns >= 0
    counts = count_matrix(words.owners[is_known], columns[is_known], (len(texts), len(stems)))
    return with_values(counts, np.ones_like(counts.data))
