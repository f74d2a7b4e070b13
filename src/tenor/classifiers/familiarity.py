"""Tell a text that is unlike anything that a model was trained on.

Probabilities cannot: they add up to one whatever the text is.
"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.classifiers.examples import Examples
from tenor.classifiers.inputs import Floats, Texts
from tenor.classifiers.ngrams import Keys, word_keys
from tenor.classifiers.settings import Outcome
from tenor.models.embedder import Embedder
from tenor.stats.vectors import unit

FLAGGED = 0.05
# Among fewer classes, a low top score marks a text between two of them, and not one outside all.
_MANY_CLASSES = 8
_MOST_CENTRES, _TEXTS_A_CENTRE, _MOST_TEXTS = 1_000, 6, 10_000
# The weights of known words, of the nearest centre, and of the top score.
_WORDS, _CENTRE, _TOP = 0.3, 1.0, 1.0


@dataclass(frozen=True, eq=False)
class Familiarity:
    words: Keys
    """Those that two or more training texts have."""
    embedder: Embedder | None
    centres: Floats | None
    """Of groups of like training texts, if the model embeds them anyway."""
    weights: Floats
    least: float

    @classmethod
    def fit(cls, examples: Examples, outcome: Outcome) -> "Familiarity":
        """`least` is set on held-out texts, which are measured as if they had not been seen."""
        random = np.random.default_rng(0)
        # With folds every text is held out once, and half of them are still needed for the centres.
        drawn = random.permutation(len(outcome.held_out))[: min(len(examples.texts) // 2, 3_000)]
        held, texts = outcome.held_out[drawn], examples.texts
        rest = random.permutation(np.setdiff1d(outcome.trained_on, held))[:_MOST_TEXTS]
        keys, owners = word_keys(texts[rest])
        once_a_text = pl.DataFrame({"key": keys, "owner": owners}).unique()["key"]
        distinct, uses = np.unique(once_a_text.to_numpy(), return_counts=True)
        embedder, centres, own = None, None, None
        if outcome.embedded and len(rest):
            embeddings, standardised = outcome.embedded
            # Centring takes away what all the texts share, which is what an outsider lacks.
            vectors = standardised * embeddings.spread + embeddings.centre
            embedder, centres, own = embeddings.embedder, _centres(vectors[rest]), vectors[held]
        made = cls(distinct[uses > 1], embedder, centres, np.zeros(3), 0)
        signs = made._signs(texts[held], own, outcome.scores[drawn])
        has_many = len(examples.names) >= _MANY_CLASSES and examples.targets.any(1).all()
        weights = np.array([_WORDS, _CENTRE, _TOP * has_many]) / signs.std(0).clip(0.02)
        least = np.quantile(signs @ weights, FLAGGED, method="lower")
        return replace(made, weights=weights, least=float(least) - 1e-6)

    def flags(self, texts: Texts, scores: Floats) -> NDArray[np.bool_]:
        vectors = texts.embedded(self.embedder) if self.embedder else None
        return self._signs(texts, vectors, scores) @ self.weights < self.least

    def _signs(self, texts: Texts, vectors: Floats | None, scores: Floats) -> Floats:
        """For each record three figures, which are higher the more familiar it is."""
        keys, owners = word_keys(texts)
        records, count = owners % len(texts), len(texts)
        known = np.bincount(records, np.isin(keys, self.words), count)
        nearest = np.zeros(count)
        if vectors is not None and self.centres is not None:
            nearest = (vectors @ self.centres.T.astype(np.float32)).max(1)
        shares = known / np.bincount(records, minlength=count).clip(1)
        return np.column_stack([shares, nearest, scores.max(1)])


def _centres(vectors: Floats) -> Floats:
    """A few rounds of k-means. The vectors come in random order."""
    centres = vectors[: min(len(vectors) // _TEXTS_A_CENTRE + 1, _MOST_CENTRES)]
    for _ in range(3):
        sums = np.zeros_like(centres)
        np.add.at(sums, (vectors @ centres.T).argmax(1), vectors)
        centres = unit(sums[sums.any(1)]) if sums.any() else centres
    return centres.astype(np.float16)
