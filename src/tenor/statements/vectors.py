"""Statements' vectors as a table holds them, and what a request takes from the words beside it."""

import numpy as np
import polars as pl

from tenor.models.embedder import Vectors
from tenor.statements.heads import DIMENSIONS
from tenor.stats.vectors import unit

# How far a neighbour is looked for, how much of its vector is added, and the cosines between which
# that grows from nothing.
_REACH, _SHARE, _UNRELATED, _RELATED = 2, 0.8, 0.1, 0.25


def packed(vectors: Vectors) -> list[bytes]:
    """A byte for each dimension."""
    scaled = 127 * vectors / np.abs(vectors).max(1, keepdims=True)
    return list(map(bytes, scaled.round().astype(np.int8)))


def vectors_of(statements: pl.DataFrame) -> Vectors:
    numbers = statements["vector"].bin.reinterpret(dtype=pl.Array(pl.Int8, DIMENSIONS))
    return unit(numbers.to_numpy().reshape(-1, DIMENSIONS).astype(np.float32))


def vectors_or_zeros(statements: pl.DataFrame) -> Vectors:
    """Zeros for a statement that has none."""
    has_vector = statements["vector"].is_not_null()
    vectors = np.zeros((len(statements), DIMENSIONS), np.float32)
    vectors[has_vector.to_numpy()] = vectors_of(statements.filter(has_vector))
    return vectors


def with_context(statements: pl.DataFrame) -> pl.DataFrame:
    """A fault and a question about it are one matter, where two complaints are often two."""
    is_open = pl.col("vector").is_not_null() & (pl.col("kind") != "praise") & ~pl.col("is_verdict")
    own = statements.with_row_index().filter(is_open)
    asks = own["kind"].is_in(["request", "question"]).to_numpy()
    rows, vectors = own["row"].to_numpy(), vectors_of(own)
    mixed = vectors.copy()
    for gap in range(1, _REACH + 1):
        [first] = np.nonzero((rows[:-gap] == rows[gap:]) & (asks[:-gap] | asks[gap:]))
        likeness = (vectors[first] * vectors[first + gap]).sum(1, keepdims=True)
        share = _SHARE * ((likeness - _UNRELATED) / (_RELATED - _UNRELATED)).clip(0, 1)
        mixed[first] += share * vectors[first + gap]
        mixed[first + gap] += share * vectors[first]
    new = pl.Series(packed(mixed), dtype=pl.Binary)
    place = pl.repeat(None, len(statements), dtype=pl.UInt32, eager=True)
    place = place.scatter(own["index"], np.arange(len(own)))
    return statements.with_columns(vector=pl.coalesce(new.gather(place), "vector"))
