"""The small model that says what each word of a question is for, and what the question wants."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from tenor.models.checkpoints import Adapted
from tenor.models.embedder import E5
from tenor.models.encoders import open_encoder
from tenor.models.hardware import Hardware
from tenor.models.tokens import open_framer

BASE = E5
SHIPPED = Path(__file__).parent / "weights"
ADAPTER_FILE, HEADS_FILE = "adapter.safetensors", "heads.safetensors"
# In tokens. That is about twice the longest question that it was trained on.
LONGEST = 80
# "Work-life", "didn't", "C++" and "3.1.2" are each one word. The ending of "Bath's" is another.
_WORD = re.compile(r"\w+(?:(?:[-&+.]|['’](?!s\b))\w+)*\+*|\S")


class Role(IntEnum):
    FRAME = 0
    """It only puts the question: "what do people say about"."""
    SUBJECT = 1
    QUALITY = 2
    """What it asks whether the subject is: "hot" in "Is the soup hot?"."""
    NAME = 3
    TIME = 4
    RANKED = 5
    CHATTER = 6
    """It is no part of the question: "for my slides"."""


class Form(IntEnum):
    OPINION = 0
    COUNT = 1
    RATING = 2
    RANKING = 3
    CHANGE = 4
    REASONS = 5
    FACT = 6
    """What reviews are no record of: a price, a time, a head count."""
    MANUAL = 7
    """How to do something, or whether it is allowed."""
    BEYOND = 8
    """Of the reviews, but more than a filter can count."""


KINDS = (None, "complaint", "praise", "request")
FLAGS = ("compares", "mentions", "ratings", "safety", "best", "worst", "least")
# The columns of a word's outputs. The last three are averaged over the words of a question.
ROLE = slice(0, len(Role))
IN_SECOND_QUESTION = ROLE.stop
FORM = slice(IN_SECOND_QUESTION + 1, IN_SECOND_QUESTION + 1 + len(Form))
KIND = slice(FORM.stop, FORM.stop + len(KINDS))
FLAG = slice(KIND.stop, KIND.stop + len(FLAGS))
WIDTH = FLAG.stop


@dataclass(frozen=True)
class Tokens:
    ids: list[int]
    words: list[tuple[int, int]]
    """Each word's place in the text."""
    firsts: list[int]
    """The position of each word's first token."""


def tokens_of(text: str) -> Tokens:
    framer, words = open_framer(BASE), list(_WORD.finditer(text))
    pieces = framer.ids([each[0] for each in words])
    kept = [(word.span(), ids) for word, ids in zip(words, pieces, strict=True) if ids]
    firsts = np.cumsum([1, *(len(ids) for _, ids in kept)])[:-1].tolist()
    window = framer.single(0, [each for _, ids in kept for each in ids])
    return Tokens(window.ids, [span for span, _ in kept], firsts)


@dataclass(frozen=True)
class Tagger:
    encoder: Adapted
    weight: NDArray[np.float32]
    bias: NDArray[np.float32]

    def outputs(self, tokens: Tokens) -> NDArray[np.float32]:
        """A row of log-odds for each word."""
        [states] = open_encoder(self.encoder, Hardware())([tokens.ids])
        return states[tokens.firsts] @ self.weight.T + self.bias


@cache
def open_tagger(folder: Path = SHIPPED) -> Tagger:
    heads = load_file(folder / HEADS_FILE)
    weight, bias = (heads[name].astype(np.float32) for name in ("weight", "bias"))
    return Tagger(Adapted(BASE, (folder / ADAPTER_FILE).read_bytes()), weight, bias)
