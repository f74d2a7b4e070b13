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


class Terms:
    """Finds whole words and phrases, in the singular or the plural."""

    def __init__(self, terms: list[str]) -> None:
        spelled = _words(pl.Series(terms, dtype=pl.String)).to_list()
        self._spellings: dict[str, list[int]] = {}
        for at, words in enumerate(spelled):
            forms = {f"{words[:-1]}s ", f"{words[:-1].removesuffix('s')} ", words}
            for spelling in forms if words.strip() else ():
                self._spellings.setdefault(spelling, []).append(at)

    def held_by(self, texts: pl.Series) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The numbers of a text and of a term, for each time that the one holds the other."""
        if not self._spellings:
            return np.zeros(0, np.intp), np.zeros(0, np.intp)
        held = _words(texts).str.extract_many(list(self._spellings), overlapping=True)
        found = held.to_frame("words").with_row_index().explode("words")
        terms = pl.DataFrame({"words": self._spellings.keys(), "term": self._spellings.values()})
        found = found.join(terms.explode("term"), on="words")
        return found["index"].to_numpy(), found["term"].to_numpy()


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
        self._terms = Terms(terms)

    def __call__(self, texts: pl.Series, vectors: Vectors) -> NDArray[np.intp]:
        """The number of each one's theme, or `NONE`."""
        if not len(self._owners) or not len(texts):
            return np.full(len(texts), NONE)
        likeness = meaning_model().topics(vectors.astype(np.float64)) @ self._topics.T
        likeness[self._terms.held_by(texts)] += HOLDS_A_TERM
        likeness = likeness.round(5)
        return np.where(likeness.max(1) >= LEAST, self._owners[likeness.argmax(1)], NONE)


def _words(texts: pl.Series) -> pl.Series:
    return (" " + texts.str.to_lowercase() + " ").str.replace_all(r"\W+", " ")
