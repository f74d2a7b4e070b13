"""Split many texts into words at once, as ids into their shared vocabulary."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.languages.english.words import LETTERS

# A word with its inner apostrophes, an emoticon, or any other single mark.
WORD = LETTERS + r"|[:;]-?[()]|[^\w\s]"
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


def split_words(texts: pl.Series, pattern: str = WORD) -> pl.Series:
    """Each text's words in lower case."""
    text = pl.first().str.to_lowercase().str.replace_all(_LINE_BREAK_TAG, " ")
    words = text.str.replace_all("’", "'", literal=True).str.extract_all(pattern)
    # The streaming engine spreads one column over the cores.
    return texts.to_frame().lazy().select(words).collect(engine="streaming").to_series()


def text_key(texts: pl.Expr) -> pl.Expr:
    """What copies of a text share, whatever their case, spacing and punctuation."""
    bare = texts.str.to_lowercase().str.replace_all(r"[\W_]+", "")
    return pl.when(bare == "").then(texts.str.strip_chars()).otherwise(bare)
