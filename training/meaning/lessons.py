"""Texts in the multilingual encoder's tokens, with what the English meaning model makes of them."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tenor.models.embedder import MULTILINGUAL
from tenor.models.encoders import encode
from tenor.models.hardware import Hardware
from tenor.models.tokens import Window, open_word_pieces
from tenor.opinions.decoding import sigmoid, softmax
from tenor.opinions.heads import BEGIN, INSIDE, OUTSIDE
from tenor.statements import heads
from tenor.statements.model import meaning_model
from training.meaning import labelled, parallel, public
from training.meaning.examples import Passage

_ENGLISH_PASSAGES, _OF_A_SOURCE, _PHRASES = 26_000, 3_000, 20_000
_COMPOSITIONS = 8
_LONGEST_NAME = 18
_AT_ONCE = 5_000


class Lesson(NamedTuple):
    ids: list[int]
    tags: NDArray[np.float16]
    """For each token, the chances of its tags and that it follows. Zeros where not known."""
    stretches: NDArray[np.intp]
    """Rows of a first token and the one after the last."""
    means: NDArray[np.float16]
    """The English model's outputs for each stretch."""
    weights: NDArray[np.float16]
    """For each stretch, that of its meaning and that of its worth as a name."""


class Taught(NamedTuple):
    """An English text's tokens, without its two marks."""

    ends: NDArray[np.intp]
    outputs: NDArray[np.float32]

    def mean(self, start: int, end: int) -> NDArray[np.float32]:
        first, last = np.searchsorted(self.ends, [start + 1, end])
        return self.outputs[first : last + 1].mean(0)


def with_cores(_: Path) -> Iterator[Lesson]:
    return _with_cores(
        [pair for seed in range(_COMPOSITIONS) for pair in parallel.with_cores(seed)]
    )


def written(_: Path) -> Iterator[Lesson]:
    """The written lines run together, their cores alone, and a few words of them as for a name."""
    choose, lines = random.Random(0), list(labelled.written().values())
    texts = [p.text for _ in range(2) for own in lines for p in labelled.composed(own, choose)]
    for words in (each.split() for each in choose.choices(texts, k=_PHRASES)):
        first = choose.randrange(len(words))
        texts.append(" ".join(words[first : first + choose.randint(1, 3)]))
    texts += [_core(line, 0) for own in lines for line in own if line.statements]
    return _in_english(texts)


def real(data: Path) -> Iterator[Lesson]:
    # The test rows of the translated sets are among these.
    choose, left_out = random.Random(0), tuple(parallel.ORIGINALS.values())
    sources = (own for name, own in public.passages(data).items() if not name.startswith(left_out))
    drawn = [each for own in sources for each in choose.sample(own, min(len(own), _OF_A_SOURCE))]
    return _in_english([" ".join(each) for each, _ in choose.sample(drawn, _ENGLISH_PASSAGES)])


def translated(data: Path) -> Iterator[Lesson]:
    return _translated(parallel.whole_texts(data))


def _taught(texts: Sequence[str]) -> Iterator[Taught]:
    model = meaning_model()
    for at in range(0, len(texts), _AT_ONCE):
        ids, offsets = open_word_pieces(model.encoder.base).encode(texts[at : at + _AT_ONCE])
        windows = [Window(0, each, []) for each in ids]
        outputs = encode(model.encoder, windows, lambda s: s @ model.weight.T, Hardware(1))
        for own, each in zip(offsets, outputs, strict=True):
            yield Taught(np.array([end for _, end in own[1:-1]]), each[1:-1] + model.bias)


def _tokens(texts: Sequence[str]) -> Iterator[tuple[list[int], NDArray[np.intp]]]:
    """Each text's ids, and where each token but the two marks ends."""
    for text in texts:
        [ids], [offsets] = open_word_pieces(MULTILINGUAL).encode([text])
        yield ids, np.array([end for _, end in offsets[1:-1]])


def _lesson(ids: list[int], tags: NDArray, stretches: list[tuple]) -> Lesson:
    """A stretch is its first token and the one after its last, its outputs and its two weights."""
    first, after, means, *weights = map(np.array, zip(*stretches, strict=True))
    places = np.stack([first, after], 1) + 1
    arrays = np.pad(tags, [(1, 1), (0, 0)]), means, np.stack(weights, 1)
    tags, means, weights = (each.astype(np.float16) for each in arrays)
    return Lesson(ids, tags, places, means, weights)


def _in_english(texts: Sequence[str]) -> Iterator[Lesson]:
    for (ids, ends), taught in zip(_tokens(texts), _taught(texts), strict=True):
        if not (len(ends) and len(taught.ends)):
            continue
        starts = np.append(0, ends[:-1] + 1).clip(max=ends - 1)
        theirs = np.searchsorted(taught.ends, starts, "right").clip(max=len(taught.ends) - 1)
        outputs = taught.outputs[theirs]
        chances = softmax(outputs[:, heads.TAG])
        tag = chances.argmax(1)
        begins = (tag == BEGIN) & (np.diff(theirs, prepend=-1) > 0)
        opens = np.flatnonzero(begins | (np.diff(tag == OUTSIDE, prepend=tag[0] != OUTSIDE)))
        stretches = [
            (0, len(ends), taught.outputs.mean(0), 0.25, 0.5 * (len(ids) <= _LONGEST_NAME))
        ]
        for first, after in zip(opens, [*opens[1:], len(ends)], strict=True):
            weight = (1.1 - chances[first:after, OUTSIDE].mean()) * min(after - first, 6) / 6
            mean = taught.outputs[theirs[first] : theirs[after - 1] + 1].mean(0)
            stretches.append((first, after, mean, weight * (len(ends) > 4), 0))
        yield _lesson(ids, np.c_[chances, sigmoid(outputs[:, heads.FOLLOWS])], stretches)


def _with_cores(pairs: Sequence[parallel.Pair]) -> Iterator[Lesson]:
    lines = list({line.text: line for own, _ in pairs for line in own}.values())
    taught = dict(zip((each.text for each in lines), _taught([e.text for e in lines]), strict=True))
    space = open_word_pieces(MULTILINGUAL).vocabulary["▁"]
    tokens = _tokens([passage.text for _, passage in pairs])
    for (originals, passage), (ids, ends) in zip(pairs, tokens, strict=True):
        tags, stretches = np.zeros((len(ends), 4)), []
        tags[:, OUTSIDE] = 1
        for line, core in zip(originals, passage.statements, strict=True):
            first, last = np.searchsorted(ends, [core.start + 1, core.end])
            tags[first : last + 1] = np.eye(4)[INSIDE]
            # A space may be a token by itself, and then the word is read at the next.
            tags[first : first + 1 + (ids[first + 1] == space)] = np.eye(4)[BEGIN]
            [original] = line.statements
            mean = taught[line.text].mean(original.start, original.end)
            stretches.append((first, min(last + 1, len(ends)), mean, 1, 0))
        for start, end in passage.follows:
            tags[slice(*np.searchsorted(ends, [start + 1, end + 1])), heads.FOLLOWS] = 1
        if stretches:
            yield _lesson(ids, tags, stretches)
    alone = {
        _core(passage, at): _core(line, 0)
        for originals, passage in pairs
        for at, line in enumerate(originals)
    }
    yield from list(_translated([(english, own) for own, english in alone.items()])) * 3


def _core(passage: Passage, at: int) -> str:
    return passage.text[passage.statements[at].start : passage.statements[at].end]


def _translated(pairs: Sequence[tuple[str, str]]) -> Iterator[Lesson]:
    pairs = [pair for pair in pairs if all(any(map(str.isalpha, each)) for each in pair)]
    english = list(dict.fromkeys(text for text, _ in pairs))
    means = {t: each.outputs.mean(0) for t, each in zip(english, _taught(english), strict=True)}
    for (text, _), (ids, ends) in zip(pairs, _tokens([own for _, own in pairs]), strict=True):
        stretch = 0, len(ends), means[text], 1, 0.5 * (len(ids) <= _LONGEST_NAME)
        yield _lesson(ids, np.zeros((len(ends), 4)), [stretch])
