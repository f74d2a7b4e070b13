"""Read passages with the meaning model, and find the core of each statement."""

import re
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tenor.models.background import BackgroundReader, Floats
from tenor.models.hardware import Hardware
from tenor.models.tokens import Words
from tenor.opinions.decoding import find_spans, sigmoid, softmax, span_means
from tenor.opinions.heads import BEGIN, INSIDE, OUTSIDE
from tenor.statements import heads
from tenor.statements.model import MeaningModel
from tenor.statements.vectors import packed

# It stands between a passage's sentences. To the model it is a space, and no sentence holds one.
BETWEEN = "\u2029"
_LIKELY = 0.5
_SURE, _FAIRLY_SURE = 0.8, 0.62


class Core(NamedTuple):
    sentence: int  # of the passage
    start: int  # in the sentence
    end: int
    salience: float
    """The chance that these words make a point at all."""
    follows: float
    verdict: float
    kinds: list[float]
    vector: bytes


class PassageReader(BackgroundReader[list[Core]]):
    """Every sentence with a word gets at least one core."""

    def __init__(self, model: MeaningModel, threads: Executor, hardware: Hardware) -> None:
        super().__init__(model.encoder, model.weight, model.bias, threads, hardware)

    def decode(self, texts: list[str], outputs: Floats, words: Words) -> list[list[Core]]:
        found: list[list[Core]] = [[] for _ in texts]
        if not len(words.text):
            return found
        number, sentence_start = _sentences_of(texts, words)
        opens = words.is_first | (number != np.roll(number, 1))
        tags = softmax(outputs[words.text, words.token, heads.TAG])
        # "Can't" and "check-in" are several words to the model, and are never cut.
        is_attached = ~opens & (words.start == np.roll(words.end, 1)) & _is_joiner(texts, words)
        spans, salience = _cores(tags, opens, is_attached)

        length, (first, after) = outputs.shape[1], spans.T
        tokens = words.text * length + words.token
        ends = np.minimum(np.append(tokens[1:], outputs.size), (words.text + 1) * length - 1)
        in_tokens = np.stack([tokens[first], ends[after - 1]], 1)
        means = span_means(outputs.reshape(-1, heads.WIDTH), in_tokens)
        columns = (
            words.text[first],
            number[first],
            words.start[first] - sentence_start[first],
            words.end[after - 1] - sentence_start[first],
            salience,
            sigmoid(means[:, heads.FOLLOWS]),
            sigmoid(means[:, heads.VERDICT]),
            means[:, heads.KIND],
        )
        rows = zip(
            *(each.tolist() for each in columns), packed(means[:, heads.VECTOR]), strict=True
        )
        for at, *values in rows:
            found[at].append(Core(*values))
        return found


def _sentences_of(texts: list[str], words: Words) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each word, which sentence of its passage it is in, and where that starts."""
    sentences = [
        (at, number, start)
        for at, text in enumerate(texts)
        for number, start in enumerate([0, *(each.end() for each in re.finditer(BETWEEN, text))])
    ]
    owner, number, start = np.array(sentences).T
    place = np.searchsorted(owner << 32 | start, words.text << 32 | words.start, "right") - 1
    return number[place], start[place]


def _is_joiner(texts: list[str], words: Words) -> NDArray[np.bool_]:
    """Whether each word, or the one before it, is an apostrophe or a hyphen."""
    letters = np.array(texts).view(np.uint32).reshape(len(texts), -1)[words.text, words.start]
    is_mark = (letters == ord("'")) | (letters == ord("-"))
    return is_mark | np.roll(is_mark, 1)


def _cores(
    tags: Floats, opens: NDArray[np.bool_], is_attached: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], Floats]:
    """Spans of words, and the salience of each. `opens` marks each sentence's first word."""
    tags = tags[np.flatnonzero(~is_attached)[(~is_attached).cumsum() - 1]]
    # A core is cut in two only where the model is sure of it.
    goes_on = is_attached | (tags[:, BEGIN] < _SURE)
    tags[goes_on, INSIDE] += tags[goes_on, BEGIN]
    tags[goes_on, BEGIN] = 0
    inside, sentence = 1 - tags[:, OUTSIDE], opens.cumsum() - 1
    spans, _ = find_spans(tags, opens, _LIKELY)
    salience, owner = span_means(inside[:, None], spans)[:, 0], sentence[spans[:, 0]]
    is_kept = salience > np.where(np.diff(spans)[:, 0] == 1, _SURE, _FAIRLY_SURE)
    # A sentence that has no sure core is taken whole.
    [first] = np.nonzero(opens)
    sentences = np.stack([first, np.append(first[1:], len(tags))], 1)
    has_none = ~np.isin(np.arange(len(first)), owner[is_kept])
    likeliest = np.maximum.reduceat(inside, first)
    vaguely = (likeliest + span_means(inside[:, None], sentences)[:, 0]) / 2
    spans = np.concatenate([spans[is_kept], sentences[has_none]])
    order = spans[:, 0].argsort()
    return spans[order], np.concatenate([salience[is_kept], vaguely[has_none]])[order]
