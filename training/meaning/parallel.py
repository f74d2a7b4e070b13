"""English texts beside their translations."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from tenor.models.embedder import MULTILINGUAL, Embedder
from tenor.stats.vectors import unit
from training.meaning.examples import Passage
from training.meaning.labelled import as_passage, composed
from training.splits import checksum, held_out, key, read_lines
from training.written import DATA, translated_rows, translations

# M-ABSA's sets, and the English sets that they were translated from.
ORIGINALS = {"hotel": "oats-hotels", "food": "oats-finefood", "coursera": "oats-coursera"}
ORIGINALS |= {"phone": "mabsa-phone"}
_SAME = 0.85

# The English line of each of a passage's statements, and the passage.
Pair = tuple[list[Passage], Passage]


def with_cores(seed: int) -> Iterator[Pair]:
    """The translated lines of `data/points`, run together afresh for each seed."""
    lines = (line for path in DATA.glob("points/*.txt") for line in path.read_text().splitlines())
    english = {checksum(line[2:]): line for line in lines if line}
    by_language = defaultdict(list)
    for language, source, marked in translations():
        if line := english.get(source):
            by_language[language].append((as_passage(line, ""), as_passage(line[:2] + marked, "")))
    for pairs in by_language.values():
        # Each line's place is noted in its point, to find its English once they are run together.
        numbered = [
            replace(own, statements=[each._replace(point=str(at)) for each in own.statements])
            for at, (_, own) in enumerate(pairs)
        ]
        for passage in composed(numbered, random.Random(seed)):
            yield [pairs[int(each.point)][0] for each in passage.statements], passage


def whole_texts(data: Path) -> list[tuple[str, str]]:
    pairs = [(row["english"], row["text"]) for row in translated_rows()]
    pairs += [pair for name in ORIGINALS for pair in _machine_translated(data, name)]
    return [pair for pair in pairs if not held_out(data) & set(map(key, pair))]


def _machine_translated(data: Path, name: str) -> Iterator[tuple[str, str]]:
    """The files do not say which English sentence a row was, so the nearest is taken."""
    paths = sorted((data / f"mabsa-{name}-multi").glob("*-train.jsonl.gz"))
    languages = [[row["text"] for row in read_lines(path)] for path in paths]
    # A file that has lost a row is out of step with the rest.
    in_step = [texts for texts in languages if len(texts) == len(languages[0])]
    sources = sorted((data / ORIGINALS[name]).glob("*.jsonl.gz"))
    english = [row["text"] for path in sources for row in read_lines(path)]
    embed = Embedder(MULTILINGUAL)
    likeness = unit(embed(in_step[0]) + embed(in_step[1])) @ embed(english).T
    for row in np.flatnonzero(likeness.max(1) >= _SAME):
        yield from ((english[likeness[row].argmax()], texts[row]) for texts in in_step)
