"""TF-IDF of word and character n-grams, on 64-bit hashes and whole arrays at a time."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from tenor.classifiers.inputs import Texts
from tenor.segmentation.counts import count_matrix, rarity, tf_idf

Keys = NDArray[np.uint64]
Owners = NDArray[np.int32]

# Saved models hold hashes made with these odd numbers.
_NEXT_CHARACTER, _NEXT_UNIT = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
_MOST_WEIGHTS, _MOST_GRAMS = 30_000_000, 1_500_000
# With less text than this, an n-gram seen once is still worth a weight.
_FEW_WORDS = 20_000


@dataclass(frozen=True, eq=False)
class NGrams:
    """Runs of words, or of the characters within a word. A text's row has unit length."""

    of_characters: bool
    sizes: list[int]
    keys: Keys
    idf: NDArray[np.float32]

    @classmethod
    def fit(
        cls, texts: Texts, sizes: list[int], classes: int, *, of_characters: bool = False
    ) -> tuple["NGrams", sparse.csr_array]:
        """The features, and their values for these texts."""
        keys, owners = _grams(texts, sizes, of_characters)
        uses = np.bincount(texts.words.ids)[owners] if of_characters else 1
        found = pl.DataFrame({"key": keys}).with_columns(uses=uses).group_by("key").sum()
        kept = found.filter(pl.col("uses") >= (1 if len(texts.words.ids) < _FEW_WORDS else 2))
        kept = kept.top_k(min(_MOST_GRAMS, _MOST_WEIGHTS // classes), by=["uses", "key"])
        known = kept["key"].sort().to_numpy()
        counts = _counts(texts, keys, owners, known, of_characters)
        idf = rarity(counts)
        return cls(of_characters, sizes, known, idf), tf_idf(counts, idf)

    def __call__(self, texts: Texts) -> sparse.csr_array:
        keys, owners = _grams(texts, self.sizes, self.of_characters)
        return tf_idf(_counts(texts, keys, owners, self.keys, self.of_characters), self.idf)


def word_keys(texts: Texts) -> tuple[Keys, Owners]:
    """Each word's hash, and its place in `texts.all`."""
    return _grams(texts, [1], of_characters=False)


def _grams(texts: Texts, sizes: list[int], of_characters: bool) -> tuple[Keys, Owners]:
    """Each n-gram and its text. Characters are read once for each distinct word, its owner."""
    spaced = " " + texts.words.vocabulary + " "
    lengths = spaced.str.len_chars().cast(pl.Int64).to_numpy()
    units = np.frombuffer(spaced.str.join().item().encode("utf-32-le"), np.uint32).astype(np.uint64)
    owners = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    if not of_characters and len(units):
        starts = lengths.cumsum() - lengths
        powers = np.full(lengths.max(), _NEXT_CHARACTER).cumprod()
        hashes = np.add.reduceat(units * powers[np.arange(len(units)) - starts[owners]], starts)
        units, owners = hashes[texts.words.ids], texts.words.owners
    keys, found = units, []
    for size in range(1, max(sizes) + 1):
        if size > 1:
            keys = keys[:-1] * _NEXT_UNIT + units[size - 1 :]
        if size in sizes:
            within = owners[: len(keys)] == owners[size - 1 :]
            found.append((keys[within], owners[size - 1 :][within]))
    return np.concatenate([k for k, _ in found]), np.concatenate([o for _, o in found])


def _counts(
    texts: Texts, keys: Keys, owners: Owners, known: Keys, of_characters: bool
) -> sparse.csr_array:
    columns = pl.LazyFrame({"key": known}).with_row_index("column")
    cells = pl.LazyFrame({"key": keys, "owner": owners}).join(columns, on="key").collect()
    height = len(texts.words.vocabulary) if of_characters else len(texts.all)
    counts = count_matrix(
        cells["owner"].to_numpy(), cells["column"].to_numpy(), (height, len(known))
    )
    return texts.counts @ counts if of_characters else counts
