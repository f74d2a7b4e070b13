"""Read texts with an encoder and linear heads in the background, each distinct text once."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from concurrent.futures import Executor, Future
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from tenor.models.checkpoints import Adapted
from tenor.models.encoders import Encoder, equal_length_batches, open_encoder
from tenor.models.hardware import Hardware
from tenor.models.tokens import WordPieces, Words, open_word_pieces

REMEMBERED = 100_000

Floats = NDArray[np.float32]
Found = TypeVar("Found")
Promise = tuple[Future[list[Found]], int]


class BackgroundReader(ABC, Generic[Found]):
    def __init__(
        self, adapted: Adapted, weight: Floats, bias: Floats, threads: Executor, hardware: Hardware
    ) -> None:
        self._adapted, self._threads, self._hardware = adapted, threads, hardware
        self._weight, self._bias = np.ascontiguousarray(weight.T), bias
        self._recent: dict[str, Promise[Found]] = {}
        self._older: dict[str, Promise[Found]] = {}

    @abstractmethod
    def decode(self, texts: list[str], outputs: Floats, words: Words) -> list[Found]:
        """`outputs` is texts by tokens by heads."""

    # Both load on first use, which a run that finds all its batches saved never reaches.
    @cached_property
    def encoder(self) -> Encoder:
        return open_encoder(self._adapted, self._hardware)

    @cached_property
    def pieces(self) -> WordPieces:
        return open_word_pieces(self._adapted.base)

    def start(self, texts: Iterable[str]) -> dict[str, Promise[Found]]:
        """Queue the texts not seen lately. A promise is a future batch and a place in it."""
        promises, new = {}, []
        for text in dict.fromkeys(texts):
            if known := self._recent.get(text) or self._older.get(text):
                promises[text] = known
            else:
                new.append(text)
        ids, offsets = self.pieces.encode(new)
        for batch in equal_length_batches(ids, self.encoder.batch_tokens):
            tokens = [ids[at] for at in batch], [offsets[at] for at in batch]
            future = self._threads.submit(
                self._read, self.encoder, [new[at] for at in batch], *tokens
            )
            promises.update((new[at], (future, place)) for place, at in enumerate(batch))
        if len(self._recent) > REMEMBERED // 2:
            self._older, self._recent = self._recent, {}
        self._recent.update(promises)
        return promises

    def _read(
        self,
        encoder: Encoder,
        texts: list[str],
        ids: list[list[int]],
        offsets: list[list[tuple[int, int]]],
    ) -> list[Found]:
        # A stacked product multiplies text by text, so rounding ignores the batch's size.
        outputs = encoder(ids) @ self._weight + self._bias
        return self.decode(texts, outputs, self.pieces.words(np.array(ids), offsets))
