"""Sentence embeddings from the int8 path."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tenor.models.hub import HubModel
from tenor.models.int8 import Int8Encoder, equal_length_batches, feeding_threads
from tenor.models.tokens import WordPieces

MINILM = HubModel(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
_WIDTH = 384
_MAX_TOKENS = 256


class Embedder:
    """Unit vectors for short texts: the mean of their first 256 tokens' states."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._pieces = WordPieces(MINILM)
        self._encoder = Int8Encoder(MINILM, None, workers)

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        ids = [each[:_MAX_TOKENS] for each in self._pieces.encode(texts)[0]]
        vectors = np.empty((len(ids), _WIDTH), np.float32)

        def fill(batch: list[int]) -> None:
            vectors[batch] = self._encoder([ids[at] for at in batch]).mean(1)

        with feeding_threads(self._workers) as threads:
            list(threads.map(fill, equal_length_batches(ids)))
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
