"""More sentences for a teacher to judge, made from the few that a labelled set has."""

import random
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from tenor.models.tokens import WordPieces
from tenor.opinions.training.examples import Example, unlabelled
from tenor.segmentation.cleaning import clean
from training.mix import usable
from training.splits import split

_SWAPPED, _SPLICED = 0.6, 0.6


def spliced(data: Path, name: str, count: int, pieces: WordPieces) -> list[Example]:
    texts = islice(_texts(data, name), count)
    return usable(data, (unlabelled(clean(text).text, pieces) for text in texts))


def _texts(data: Path, name: str) -> Iterator[str]:
    """With other aspects in the place of some, and often the end of another sentence."""
    choose, rows = random.Random(0), split(data, name, "train")
    terms = sorted({each["term"] for row in rows for each in row["aspects"]})

    def clauses() -> list[str]:
        row = choose.choice(rows)
        text = row["text"]
        for each in sorted(row["aspects"], key=lambda each: -each["start"]):
            if choose.random() < _SWAPPED:
                text = text[: each["start"]] + choose.choice(terms) + text[each["end"] :]
        return re.split(r"(?<=[,;:]) ", text)

    while True:
        first = clauses()
        if choose.random() < _SPLICED:
            first, second = first[: choose.randint(1, len(first))], clauses()
            first[-1] = first[-1].rstrip(" ,;:.!") + ","
            first += second[choose.randrange(len(second)) :]
        yield " ".join(first)
