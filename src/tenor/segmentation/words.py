"""Split many texts into words at once, as ids into their shared vocabulary."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from tenor.stats.matrices import unit_rows, with_values

LETTERS = r"\w+(?:['’]\w+)*"
# A word with its inner apostrophes, an emoticon, or any other single mark.
WORD = LETTERS + r"|[:;]-?[()]|[^\w\s]"
NEGATION = (
    r"^(?:not|no|never|none|nothing|nobody|nowhere|neither|nor|without|cannot|hardly|barely|"
    r"\w*n['’]t|(?:do|does|did|is|was|are|would|could|ca|wo)nt)$"
)
_LINE_BREAK_TAG = r"<br ?/?>"


@dataclass(frozen=True)
class WordIds:
    vocabulary: pl.Series  # sorted, so that sums run in one order whatever else is in the batch
    ids: NDArray[np.int32]  # text after text
    starts: NDArray[np.int64]  # where each text begins in `ids`, and the end of the last

    @classmethod
    def of(cls, lists: pl.Series) -> "WordIds":
        """From each text's list of words."""
        flat = lists.explode(empty_as_null=False, keep_nulls=False)
        vocabulary = flat.unique().sort()
        ids = flat.cast(pl.Enum(vocabulary)).to_physical().cast(pl.Int32).to_numpy()
        return cls(vocabulary, ids, np.cumsum([0, *lists.list.len().fill_null(0)], dtype=np.int64))

    @cached_property
    def owners(self) -> NDArray[np.int32]:
        """Which text each of `ids` is in."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Texts by words."""
        return count_matrix(self.owners, self.ids, (len(self.starts) - 1, len(self.vocabulary)))


def split_words(texts: pl.Series, pattern: str = WORD) -> pl.Series:
    """Each text's words in lower case."""
    text = pl.first().str.to_lowercase().str.replace_all(_LINE_BREAK_TAG, " ")
    words = text.str.replace_all("’", "'", literal=True).str.extract_all(pattern)
    # The streaming engine spreads one column over the cores.
    return texts.to_frame().lazy().select(words).collect(engine="streaming").to_series()


def count_matrix(
    rows: NDArray[np.int32], columns: NDArray[np.int32], shape: tuple[int, int]
) -> sparse.csr_array:
    """How often each pair of a row and a column occurs."""
    # One flat sort is several times quicker than SciPy's sort of each row.
    cells, counts = np.unique(rows.astype(np.int64) << 32 | columns, return_counts=True)
    starts = np.searchsorted(cells, np.arange(shape[0] + 1, dtype=np.int64) << 32)
    parts = counts.astype(np.float32), cells.astype(np.int32), starts.astype(np.int32)
    return sparse.csr_array(parts, shape=shape)


def rarity(counts: sparse.csr_array) -> NDArray[np.float32]:
    """Each column's smoothed inverse document frequency."""
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    return (np.log((1 + counts.shape[0]) / (1 + holders)) + 1).astype(np.float32)


def tf_idf(counts: sparse.csr_array, idf: NDArray[np.float32]) -> sparse.csr_array:
    """With logarithmic counts, and rows of unit length."""
    return unit_rows(with_values(counts, (1 + np.log(counts.data)) * idf[counts.indices]))


def text_key(texts: pl.Expr) -> pl.Expr:
    """What copies of a text share, whatever their case, spacing and punctuation."""
    bare = texts.str.to_lowercase().str.replace_all(r"[\W_]+", "")
    return pl.when(bare == "").then(texts.str.strip_chars()).otherwise(bare)
