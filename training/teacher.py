"""The large model whose judgements the shipped one learns."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from tokenizers import Tokenizer

from tenor.models.hub import HubModel
from tenor.opinions.training.examples import Example
from tenor.opinions.training.network import Network

BASE = HubModel("FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b")
RANK = 32
FROZEN_LAYERS = 3
_ATTACHES_LEFT = re.compile(r"[.,!?;:)%'/-]")
_ATTACHES_RIGHT = re.compile(r"[($#@/-]")
_ENDING = re.compile(r"s|t|m|d|ve|re|ll")


def network() -> Network:
    return Network(BASE, RANK, FROZEN_LAYERS)


@cache
def _tokenizer() -> Tokenizer:
    return Tokenizer.from_file(str(BASE.file("tokenizer.json")))


def retokenise(example: Example) -> Example:
    """The same words in the teacher's tokens.

    They are lower-cased and spaced by one rule, since case and spacing would tell the teacher
    which data set a sentence came from.
    """
    text, starts, previous = "", [], ""
    for start, end in example.word_spans:
        word = example.text[start:end].lower()
        joined = _ATTACHES_LEFT.fullmatch(word) or _ATTACHES_RIGHT.fullmatch(previous)
        text += "" if joined or (previous == "'" and _ENDING.fullmatch(word)) else " "
        starts.append(len(text))
        text, previous = text + word, word
    encoding = _tokenizer().encode(text)
    return in_tokens(example, encoding.ids, encoding.offsets, starts)


def in_tokens(example: Example, ids: list[int], offsets: list, starts: ArrayLike) -> Example:
    """`starts` are those of its words, in the text that the tokens' `offsets` are into."""
    ends = [end for _, end in offsets[:-1]]
    return replace(example, ids=ids, first_tokens=np.searchsorted(ends, starts, side="right"))
