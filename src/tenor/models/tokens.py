"""Tokenise texts: into windows that an encoder can take, or into words with offsets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from tokenizers import Tokenizer

from tenor.languages.names import UNSPACED
from tenor.models.checkpoints import Checkpoint, longest_input
from tenor.models.hub import damaged

# BERT's tokenizer marks the pieces that go on a word. SentencePiece marks those after a space.
_SPACE = "▁"
_STANDS_ALONE = rf"(?:[^\pL\pM\pN]|[{UNSPACED}])"


@lru_cache(maxsize=8)
def open_tokenizer(model: Checkpoint) -> Tokenizer:
    """A model's tokenizer, set neither to pad nor to cut."""
    content = model.tokenizer()
    try:
        tokenizer = Tokenizer.from_str(content)
    except Exception as error:  # The library raises nothing narrower.
        raise damaged(model.name, error) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    # A "[SEP]" that someone typed is text.
    tokenizer.encode_special_tokens = True
    return tokenizer


class Window(NamedTuple):
    owner: int  # which text or pair it is a part of
    ids: list[int]
    types: list[int]  # empty where all are of the first type


class Framer:
    """Cuts texts and pairs into windows of at most `longest` tokens, with the model's own marks."""

    def __init__(self, model: Checkpoint, longest: int | None = None) -> None:
        self.tokenizer, config = open_tokenizer(model), model.config()
        limit = longest_input(config)
        self.longest = min(longest or limit, limit)
        single, pair = self.tokenizer.encode("a"), self.tokenizer.encode("a", "a")
        first, second = (pair.sequence_ids.index(side) for side in (0, 1))
        after = first + single.sequence_ids.count(0)
        self._open, self._middle = pair.ids[:first], pair.ids[after:second]
        self._close = single.ids[after:]
        self._second_type = pair.type_ids[second] * (config.get("type_vocab_size", 1) > 1)
        self.pair_room = self.longest - pair.sequence_ids.count(None)

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        encodings = self.tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        return [each.ids for each in encodings]

    def single(self, owner: int, ids: list[int]) -> Window:
        # Some decoders add no marks, and even an empty text needs a token.
        return Window(owner, self._open + ids + self._close or self.ids([" "])[0], [])

    def pair(self, owner: int, first: list[int], second: list[int]) -> Window:
        head, tail = self._open + first + self._middle, second + self._close
        return Window(
            owner, head + tail, [0] * len(head) + [1] * len(tail) if self._second_type else []
        )

    def second_start(self, first: list[int]) -> int:
        return len(self._open) + len(first) + len(self._middle)

    def windows(self, texts: Sequence[str], seconds: Sequence[str] | None = None) -> list[Window]:
        """Every token is in a window. A short side of a pair is repeated beside the long one."""
        if seconds is None:
            room = self.longest - len(self._open) - len(self._close)
            return [
                self.single(owner, part)
                for owner, ids in enumerate(self.ids(texts))
                for part in _parts(ids, room)
            ]
        found, half = [], self.pair_room // 2
        for owner, (a, b) in enumerate(zip(self.ids(texts), self.ids(seconds), strict=True)):
            left = _parts(a, self.pair_room - min(len(b), half))
            right = _parts(b, self.pair_room - min(len(a), self.pair_room - half))
            count = max(len(left), len(right))
            for at in range(count):
                sides = left[at * len(left) // count], right[at * len(right) // count]
                found.append(self.pair(owner, *sides))
        return found


open_framer = lru_cache(maxsize=16)(Framer)


def _parts(ids: list[int], room: int) -> list[list[int]]:
    """As few parts as will fit, of even length."""
    count = max(-(-len(ids) // room), 1)
    return [ids[len(ids) * at // count : len(ids) * (at + 1) // count] for at in range(count)]


@dataclass(frozen=True)
class Words:
    """The words of a batch of texts of equal token length, text after text."""

    text: NDArray[np.intp]  # which text of the batch
    token: NDArray[np.intp]  # the position of the word's first token
    start: NDArray[np.int32]
    end: NDArray[np.int32]

    @property
    def is_first(self) -> NDArray[np.bool_]:
        return np.diff(self.text, prepend=-1) > 0


class WordPieces:
    """A tokenizer whose pieces group into words.

    A mark is a word by itself, and so is each piece of a script that is written without spaces.
    """

    def __init__(self, model: Checkpoint) -> None:
        self._tokenizer = open_tokenizer(model)
        self.vocabulary = self._tokenizer.get_vocab()
        pieces = pl.Series(list(self.vocabulary)).gather(np.argsort([*self.vocabulary.values()]))
        self._is_space = (pieces == _SPACE).to_numpy()
        if self._is_space.any():
            self._opens = pieces.str.contains(f"^(?:{_SPACE}|{_STANDS_ALONE})").to_numpy()
            self._closes = pieces.str.contains(f"{_STANDS_ALONE}$").to_numpy()
        else:
            self._opens = ~pieces.str.starts_with("##").to_numpy()
            self._closes = np.zeros_like(self._opens)

    def encode(self, texts: Sequence[str]) -> tuple[list[list[int]], list[list[tuple[int, int]]]]:
        """The ids of each text's tokens, and their offsets."""
        encodings = self._tokenizer.encode_batch(texts)
        return [each.ids for each in encodings], [each.offsets for each in encodings]

    def words(self, ids: NDArray[np.intp], offsets: Sequence[list[tuple[int, int]]]) -> Words:
        flat = chain.from_iterable(chain.from_iterable(offsets))
        spans = np.fromiter(flat, np.int32, ids.size * 2).reshape(*ids.shape, 2)
        is_boundary = self._opens[ids[:, 1:]] | self._closes[ids[:, :-1]]
        is_letters = ~self._is_space[ids[:, 1:-1]]
        text, first = np.nonzero(is_boundary[:, :-1] & is_letters)
        _, last = np.nonzero(is_boundary[:, 1:] & is_letters)
        return Words(text, first + 1, spans[text, first + 1, 0], spans[text, last + 1, 1])


open_word_pieces = lru_cache(maxsize=4)(WordPieces)
