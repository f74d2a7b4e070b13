"""Read sentences with the opinion model in the background, each distinct sentence once."""

from collections.abc import Iterable
from concurrent.futures import Executor, Future
from functools import cached_property

import numpy as np

from tenor.models.encoders import Encoder, equal_length_batches, open_encoder
from tenor.models.hardware import Hardware
from tenor.models.tokens import WordPieces, open_word_pieces
from tenor.opinions.decoding import Reading, decode
from tenor.opinions.model import OpinionModel

REMEMBERED = 100_000

Promise = tuple[Future[list[Reading]], int]


class SentenceReader:
    def __init__(self, model: OpinionModel, threads: Executor, hardware: Hardware) -> None:
        self.model, self._threads, self._hardware = model, threads, hardware
        weight = np.concatenate([model.heads["heads.weight"], model.heads["review.weight"]])
        self._weight = np.ascontiguousarray(weight.T)
        self._bias = np.concatenate([model.heads["heads.bias"], model.heads["review.bias"]])
        self._recent: dict[str, Promise] = {}
        self._older: dict[str, Promise] = {}

    # Both load on first use, which a run that finds all its batches saved never reaches.
    @cached_property
    def encoder(self) -> Encoder:
        return open_encoder(self.model.encoder, self._hardware)

    @cached_property
    def pieces(self) -> WordPieces:
        return open_word_pieces(self.model.base)

    def start(self, sentences: Iterable[str]) -> dict[str, Promise]:
        """Queue the sentences not seen lately. A promise is a future batch and a place in it."""
        promises, new = {}, []
        for text in dict.fromkeys(sentences):
            if known := self._recent.get(text) or self._older.get(text):
                promises[text] = known
            else:
                new.append(text)
        ids, offsets = self.pieces.encode(new)
        for batch in equal_length_batches(ids, self.encoder.batch_tokens):
            texts = [new[at] for at in batch]
            tokens = [ids[at] for at in batch], [offsets[at] for at in batch]
            future = self._threads.submit(self._read, self.encoder, texts, *tokens)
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
    ) -> list[Reading]:
        # A stacked product multiplies sentence by sentence, so rounding ignores the batch's size.
        outputs = encoder(ids) @ self._weight + self._bias
        words = self.pieces.words(np.array(ids), offsets)
        gap_bias = self.model.heads["heads.gap_bias"]
        return decode(texts, outputs, words, gap_bias, self.model.thresholds)
