"""Turn the heads' outputs for a batch of sentences into spans, links and labels."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tenor.languages.english.grammar import CLAUSE_BREAK
from tenor.models.tokens import Words
from tenor.opinions import heads
from tenor.segmentation.cleaning import EMOJI_CLOSE, EMOJI_OPEN

Floats = NDArray[np.floating[Any]]
Span = tuple[int, int]
_MEANT_ILL = -0.5


@dataclass(frozen=True)
class Thresholds:
    """Where chances become decisions. Fitted on validation data, and saved with the weights."""

    aspect_word: float = 0.5
    aspect: float = 0.2
    phrase_word: float = 0.5
    link: float = 0.5
    flags: tuple[float, ...] = (0.5,) * len(heads.FLAGS)
    # The slope and intercept that calibrate the log-odds of an aspect, and of an unnamed opinion.
    aspect_calibration: tuple[float, ...] = (1.0, 0.0)
    phrase_calibration: tuple[float, ...] = (1.0, 0.0)


class Opinion(NamedTuple):
    span: Span  # the aspect, or the clause if none is named
    named: bool
    polarity: int
    confidence: float
    phrase: Span | None


class Reading(NamedTuple):
    """All that the model finds in one sentence."""

    sentiment: int
    score: float
    flags: list[bool]
    review_terms: list[float]
    opinions: list[Opinion]


def softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max(-1, keepdims=True))
    return raised / raised.sum(-1, keepdims=True)


def sigmoid(logits: Floats) -> Floats:
    return (1 + np.tanh(logits / 2)) / 2


def find_spans(
    tags: Floats, opens: NDArray[np.bool_], least: float
) -> tuple[NDArray[np.intp], Floats]:
    """Rows of (first word, word after the last), and the chance that each is exactly right.

    `tags` holds each word's chances of outside, begin and inside; `opens` marks each sentence's
    first word.
    """
    tagged = 1 - tags[:, heads.OUTSIDE]
    inside = tagged > least
    continues = (
        inside & np.roll(inside, 1) & ~opens & (tags[:, heads.INSIDE] > tags[:, heads.BEGIN])
    )
    first = np.flatnonzero(inside & ~continues)
    after = np.flatnonzero(inside & ~np.append(continues[1:], False)) + 1
    goes_on = np.append(np.where(opens, 0, tags[:, heads.INSIDE]), np.float32(0))
    factors = np.where(continues, tags[:, heads.INSIDE], np.where(inside, tags[:, heads.BEGIN], 1))
    chances = np.multiply.reduceat(factors, first) * (1 - goes_on[after])
    return np.stack([first, after], 1), chances


def span_means(values: Floats, spans: NDArray[np.intp]) -> Floats:
    padded = np.concatenate([values, values[:1]])
    return np.add.reduceat(padded, spans.ravel())[::2] / np.diff(spans).astype(np.float32)


def decode(
    texts: list[str], outputs: Floats, words: Words, gap_bias: Floats, limits: Thresholds
) -> list[Reading]:
    """`outputs` is sentences by tokens by heads."""
    means = outputs.mean(1)
    chances = softmax(means[:, heads.SENTIMENT])
    scores = chances[:, heads.POSITIVE] - chances[:, heads.NEGATIVE]
    flags = sigmoid(means[:, heads.FLAG]) > limits.flags
    # Having learned irony from tweets, the model finds it in warm praise too.
    flags[:, heads.FLAGS.index("ironic")] &= scores < _MEANT_ILL
    readings = [
        Reading(*values, [])
        for values in zip(
            chances.argmax(1).tolist(),
            scores.tolist(),
            flags.tolist(),
            means[:, heads.REVIEW].tolist(),
            strict=True,
        )
    ]
    if len(words.text):
        per_word = outputs[words.text, words.token]
        for at, opinion in _opinions(texts, per_word, words, gap_bias, limits):
            readings[at].opinions.append(opinion)
    for reading in readings:
        reading.opinions.sort(key=lambda opinion: (opinion.span, opinion.phrase or ()))
    return readings


def _opinions(
    texts: list[str], outputs: Floats, words: Words, gap_bias: Floats, limits: Thresholds
) -> list[tuple[int, Opinion]]:
    opens = words.is_first
    aspects, exact = find_spans(softmax(outputs[:, heads.ASPECT_TAG]), opens, limits.aspect_word)
    aspect_means = span_means(outputs, aspects)
    aspect_signs = softmax(aspect_means[:, heads.ASPECT_POLARITY])
    aspect_chances = exact * aspect_signs.max(1)
    aspect_places = _places(aspects, words)
    kept = (aspect_chances > limits.aspect) & np.array(
        [_can_be_aspect(texts[at], *span) for at, span in aspect_places], dtype=bool
    )

    phrase_tags = softmax(outputs[:, heads.PHRASE_TAG])
    phrases, _ = find_spans(phrase_tags, opens, limits.phrase_word)
    phrase_means = span_means(outputs, phrases)
    phrase_signs = softmax(phrase_means[:, heads.PHRASE_POLARITY])
    phrase_chances = (1 - span_means(phrase_tags, phrases)[:, heads.OUTSIDE]) * phrase_signs.max(1)
    phrase_places = _places(phrases, words)

    together = words.text[aspects[:, 0], None] == words.text[phrases[:, 0]]
    a, p = np.nonzero(together & kept[:, None])
    match = (aspect_means[a, heads.ASPECT_LINK] * phrase_means[p, heads.PHRASE_LINK]).sum(1)
    logits = match * heads.LINK_SCALE + gap_bias[heads.gap_bucket(aspects[a], phrases[p])]
    linked = sigmoid(logits) > limits.link
    said: dict[int, list[Span | None]] = {}
    for aspect, phrase in zip(a[linked].tolist(), p[linked].tolist(), strict=True):
        said.setdefault(aspect, []).append(phrase_places[phrase][1])

    found = []
    signs = aspect_signs.argmax(1).tolist()
    confidence = _calibrate(aspect_chances, *limits.aspect_calibration)
    for aspect in np.flatnonzero(kept).tolist():
        at, span = aspect_places[aspect]
        for words_said in said.get(aspect, [None]):
            found.append((at, Opinion(span, True, signs[aspect], confidence[aspect], words_said)))
    signs = phrase_signs.argmax(1).tolist()
    confidence = _calibrate(phrase_chances, *limits.phrase_calibration)
    for phrase in set(range(len(phrases))) - set(p[linked].tolist()):
        at, span = phrase_places[phrase]
        if signs[phrase] != heads.NEUTRAL:
            clause = _clause(texts[at], *span)
            found.append((at, Opinion(clause, False, signs[phrase], confidence[phrase], span)))
    return found


def _places(spans: NDArray[np.intp], words: Words) -> list[tuple[int, Span]]:
    first, last = spans[:, 0], spans[:, 1] - 1
    offsets = zip(words.start[first].tolist(), words.end[last].tolist(), strict=True)
    return list(zip(words.text[first].tolist(), offsets, strict=True))


def _calibrate(chances: Floats, slope: float, intercept: float) -> list[float]:
    chances = chances.clip(1e-4, 1 - 1e-4)
    return sigmoid(slope * np.log(chances / (1 - chances)) + intercept).tolist()


def _can_be_aspect(text: str, start: int, end: int) -> bool:
    in_emoji = text.rfind(EMOJI_OPEN, 0, end) > text.rfind(EMOJI_CLOSE, 0, start)
    return not in_emoji and any(map(str.isalnum, text[start:end]))


def _clause(text: str, start: int, end: int) -> Span:
    first = max((match.end() for match in CLAUSE_BREAK.finditer(text, 0, start)), default=0)
    last = match.start() if (match := CLAUSE_BREAK.search(text, end)) else len(text)
    before, after = text[first:start].lstrip(), text[end:last].rstrip(" \n.!?")
    return start - len(before), end + len(after)
