"""Keep a person's name, gender and nationality from moving a score.

Those that are one token share one embedding, so the model cannot tell them apart. The others are
put into the same labelled sentences.
"""

import random
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from tenor.opinions.model import Arrays
from tenor.opinions.training.network import LIKE_WORDS

_LISTS = Path(__file__).parent / "data" / "people"
NAMES, NATIONALITIES = (
    (_LISTS / f"{name}.txt").read_text().split() for name in ("names", "nationalities")
)
GENDERS = [line.split() for line in (_LISTS / "genders.txt").read_text().splitlines()]
_TIMES_FILLED = 8
_MADE_UP = 0.7


def alike(vocabulary: Mapping[str, int]) -> Arrays:
    """The adapter's entry that makes the tokens of each group one."""
    if "▁the" in vocabulary:
        # In lower case, "son" and "man" are other words in other languages.
        groups = [[f"▁{word}" for word in each] for each in (["Alex", *NAMES], NATIONALITIES)]
    else:
        # Without its capital, "Polish" is also something for nails.
        nationalities = ["canadian", *(each.lower() for each in NATIONALITIES if each != "Polish")]
        groups = [["alex", *map(str.lower, NAMES)], nationalities, *GENDERS]
    tokens = [[vocabulary[word] for word in group if word in vocabulary] for group in groups]
    return {LIKE_WORDS: np.array([(each, own[0]) for own in tokens for each in own[1:]], np.int32)}


def filled(text: str, choose: random.Random) -> Iterator[str]:
    """The text with people in the place of NAME and NATION, if it has those."""
    words = {"NAME": NAMES, "NATION": [*NATIONALITIES, *["Polish"] * 5]}
    placeholder = re.compile(r"\b(?:NAME|NATION)\b")
    for _ in range(_TIMES_FILLED if placeholder.search(text) else 1):
        yield placeholder.sub(lambda match: _one_like(words[match[0]], choose), text)


def _one_like(words: list[str], choose: random.Random) -> str:
    """Often the start of one word and the end of another, since no list has everyone."""
    first, second = choose.sample(words, 2)
    if choose.random() >= _MADE_UP:
        return first
    return first[: choose.randint(2, 4)] + second[choose.randint(1, len(second) - 1) :]
