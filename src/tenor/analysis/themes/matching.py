"""Find the theme whose terms a statement holds, or is most like."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.analysis.catalogue import OVERALL, Themes
from tenor.analysis.points.partition import NONE
from tenor.models.embedder import Vectors
from tenor.statements.model import Read, meaning_model

# The cosine of two topics at which a statement joins a theme, and what holding a term adds to it.
LEAST, HOLDS_A_TERM = 0.72, 0.35


def as_term(name: str) -> str:
    """A point's name, without the marks that part terms in `themes.csv`."""
    return " ".join(name.replace(",", " ").replace(";", " ").split())


class Matcher:
    def __init__(self, themes: Themes, read: Read) -> None:
        listed = [
            (term, number)
            for number, (name, terms) in enumerate(themes.items())
            if name != OVERALL
            for term in terms
        ]
        terms = [term for term, _ in listed]
        self._owners = np.array([number for _, number in listed], np.intp)
        self._topics = meaning_model().topics(read(terms).vectors).astype(np.float64)
        spelled = _words(pl.Series(terms, dtype=pl.String)).to_list()
        self._spellings = {
            spelling: at
            for at, words in reversed(list(enumerate(spelled)))
            if words.strip()
            for spelling in (f"{words[:-1]}s ", f"{words[:-1].removesuffix('s')} ", words)
        }

    def __call__(self, texts: pl.Series, vectors: Vectors) -> NDArray[np.intp]:
        """The number of each one's theme, or `NONE`."""
        if not len(self._owners) or not len(texts):
            return np.full(len(texts), NONE)
        likeness = meaning_model().topics(vectors.astype(np.float64)) @ self._topics.T
        held = _words(texts).str.extract_many(list(self._spellings), overlapping=True)
        found = held.to_frame("term").with_row_index().explode("term").drop_nulls()
        terms = found["term"].replace_strict(self._spellings, return_dtype=pl.Int64)
        likeness[found["index"].to_numpy(), terms.to_numpy()] += HOLDS_A_TERM
        likeness = likeness.round(5)
        return np.where(likeness.max(1) >= LEAST, self._owners[likeness.argmax(1)], NONE)


def _words(texts: pl.Series) -> pl.Series:
    return (" " + texts.str.to_lowercase() + " ").str.replace_all(r"\W+", " ")
