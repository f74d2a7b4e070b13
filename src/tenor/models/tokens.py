"""Tokenise texts into ids, and group the tokens into words with offsets."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from tenor.models.hub import HubModel


@dataclass(frozen=True)
class Words:
    """The words of a batch of texts of equal token length, text after text."""

    text: NDArray[np.intp]  # which text of the batch
    token: NDArray[np.intp]  # the position of the word's first token
    start: NDArray[np.int32]
    end: NDArray[np.int32]


class WordPieces:
    """A BERT-family tokenizer that neither pads nor cuts."""

    def __init__(self, model: HubModel) -> None:
        self._tokenizer = Tokenizer.from_file(str(model.file("tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # A "[SEP]" that someone typed is text.
        self._tokenizer.encode_special_tokens = True
        self.vocabulary = self._tokenizer.get_vocab()
        self._continues = np.zeros(len(self.vocabulary), dtype=bool)
        self._continues[[at for token, at in self.vocabulary.items() if token[:2] == "##"]] = True

    def encode(self, texts: Sequence[str]) -> tuple[list[list[int]], list[list[tuple[int, int]]]]:
        """The ids of each text's tokens, and their offsets."""
        encodings = self._tokenizer.encode_batch(texts)
        return [each.ids for each in encodings], [each.offsets for each in encodings]

    def words(self, ids: NDArray[np.intp], offsets: Sequence[list[tuple[int, int]]]) -> Words:
        flat = chain.from_iterable(chain.from_iterable(offsets))
        spans = np.fromiter(flat, np.int32, ids.size * 2).reshape(*ids.shape, 2)
        opens = ~self._continues[ids]
        text, token = np.nonzero(opens[:, 1:-1])
        _, last = np.nonzero(opens[:, 2:])
        return Words(text, token + 1, spans[text, token + 1, 0], spans[text, last + 1, 1])
