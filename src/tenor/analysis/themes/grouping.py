"""Find themes among terms, and give every term its theme."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.languages.english.opinion_words import COMMON_THEMES

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]
Themes = dict[str, list[str]]

# A complaint can matter long before it is among the most talked of.
LARGEST, MOST_BLAMED = 40, 70
# Cosines: for two groups to merge; for a term to join a common theme, or any theme, by its nearest
# term; and for a noun to join a theme by its mean cosine to that theme's terms.
MERGE, COMMON, JOIN, KIND = 0.45, 0.7, 0.6, 0.35
_CLUSTERED = 1500
_TERMS_A_THEME = 40
_EMBEDDED = 30_000
_BLOCK = 5_000


def cluster(vectors: Vectors, weights: NDArray[np.float64], least: float) -> NDArray[np.intp]:
    """Weighted average linkage. A row's label is the first row of its cluster."""
    # SciPy's linkage takes no weights, and a term used 900 times must outvote one used twice.
    likeness = (vectors @ vectors.T).astype(np.float64).round(4)
    np.fill_diagonal(likeness, -np.inf)
    labels, weights = np.arange(len(vectors)), weights.astype(np.float64)
    if not len(labels):
        return labels
    nearest = likeness.argmax(1)
    while (best := likeness[np.arange(len(labels)), nearest]).max() >= least:
        kept, gone = sorted((row := int(best.argmax()), int(nearest[row])))
        pair = weights[[kept, gone]]
        likeness[kept] = likeness[:, kept] = pair @ likeness[[kept, gone]] / pair.sum()
        likeness[gone] = likeness[:, gone] = -np.inf
        weights[kept], labels[labels == gone] = pair.sum(), kept
        stale = (nearest == kept) | (nearest == gone)
        stale[kept], nearest[gone], stale[gone] = True, gone, False
        nearest[stale] = likeness[stale].argmax(1)
    return labels


def discover(counts: pl.DataFrame, embed: Embed, least_reviews: int) -> Themes:
    """Themes among `term`s, heaviest first, with their `weight`, `reviews` and `complaining`."""
    top = counts.head(_CLUSTERED)
    terms, weights = top["term"].to_list(), top["weight"].to_numpy()
    # A plural stays with its singular.
    known = set(terms)
    vectors = embed([one if (one := term.removesuffix("s")) in known else term for term in terms])
    names = _Nearest(COMMON_THEMES, embed)(vectors, COMMON)
    rest = np.array([at for at, name in enumerate(names) if name is None], dtype=np.intp)
    for at, first in zip(rest, cluster(vectors[rest], np.sqrt(weights[rest]), MERGE), strict=True):
        names[at] = terms[rest[first]]
    groups = (
        top.with_columns(theme=pl.Series(names, dtype=pl.String))
        .group_by("theme", maintain_order=True)
        .agg(
            pl.col("term").head(_TERMS_A_THEME),
            pl.sum("weight", "reviews", "complaining"),
            recurs=(pl.max("reviews") > 1) | pl.first("theme").is_in(list(COMMON_THEMES)),
        )
        .filter("recurs", pl.col("reviews") >= least_reviews)
        .sort("weight", descending=True, maintain_order=True)
    )
    by_complaints = pl.col("complaining").rank("ordinal", descending=True)
    groups = groups.filter((pl.int_range(pl.len()) < LARGEST) | (by_complaints <= MOST_BLAMED))
    return {
        name: found + COMMON_THEMES.get(name, [])
        for name, found in groups.select("theme", "term").iter_rows()
    }


def assign(terms: list[str], nouns: list[bool], themes: Themes, embed: Embed) -> list[str | None]:
    """The theme that lists a term, else that of the most alike term, else of one of its words.

    A noun that is like no one term may yet be of a theme's kind, as a dish is of "food".
    """
    listed = {term: name for name, terms in reversed(themes.items()) for term in terms}
    found = [listed.get(term) for term in terms]
    if not listed:
        return found
    nearest = _Nearest(themes, embed)
    unlisted = [at for at, name in enumerate(found) if name is None]
    for first in range(0, min(len(unlisted), _EMBEDDED), _BLOCK):
        block = unlisted[first : first + _BLOCK]
        vectors = embed([terms[at] for at in block])
        for at, name, kind in zip(
            block, nearest(vectors, JOIN), nearest.kind(vectors), strict=True
        ):
            found[at] = name or (kind if nouns[at] else None)
    for at in unlisted:
        known = (listed[word] for word in reversed(terms[at].split()) if word in listed)
        found[at] = found[at] or next(known, None)
    return found


class _Nearest:
    def __init__(self, themes: Themes, embed: Embed) -> None:
        self._themes = list(themes)
        self._names = [name for name, terms in themes.items() for _ in terms]
        self._vectors = embed([term for terms in themes.values() for term in terms])
        members = (np.array(self._themes)[:, None] == self._names).astype(np.float32)
        self._centres = members @ self._vectors / members.sum(1, keepdims=True).clip(1)

    def __call__(self, vectors: Vectors, least: float) -> list[str | None]:
        return _best(vectors @ self._vectors.T, self._names, least)

    def kind(self, vectors: Vectors) -> list[str | None]:
        return _best(vectors @ self._centres.T, self._themes, KIND)


def _best(likeness: Vectors, names: list[str], least: float) -> list[str | None]:
    likeness = likeness.round(4)
    best = zip(likeness.argmax(1).tolist(), likeness.max(1).tolist(), strict=True)
    return [names[at] if cosine >= least else None for at, cosine in best]
