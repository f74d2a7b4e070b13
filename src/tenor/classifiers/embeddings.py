"""Sentence encoders in a classifier: frozen, as features, or tuned, as the whole of it."""

from dataclasses import dataclass

import numpy as np

from tenor.classifiers.inputs import Floats, Texts
from tenor.models.embedder import Embedder
from tenor.models.tokens import open_framer


@dataclass(frozen=True, eq=False)
class Embeddings:
    """Centred and rescaled, since some encoders keep all their vectors in a narrow cone."""

    embedder: Embedder
    centre: Floats
    spread: float

    @classmethod
    def fit(cls, texts: Texts, embedder: Embedder) -> tuple["Embeddings", Floats]:
        vectors = embedder(texts.all.to_list(), texts.hardware)
        centre = vectors.mean(0)
        spread = float(np.sqrt(vectors.var(0).sum())) or 1.0
        return cls(embedder, centre, spread), (vectors - centre) / spread

    def __call__(self, texts: Texts) -> Floats:
        return (texts.embedded(self.embedder) - self.centre) / self.spread


@dataclass(frozen=True, eq=False)
class TunedEncoder:
    """What fine-tuning leaves: an encoder that reads a pair as one input, and a linear head."""

    embedder: Embedder
    weights: Floats
    bias: Floats

    def scores(self, texts: Texts) -> Floats:
        framer = open_framer(self.embedder.model, self.embedder.longest)
        windows = framer.windows(*(column.to_list() for column in texts.table))
        return (
            self.embedder.pooled(windows, texts.hardware).astype(float) @ self.weights + self.bias
        )
