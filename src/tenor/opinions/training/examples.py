"""Turn texts with labelled spans into the targets that the heads learn."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tenor.languages.names import ENGLISH
from tenor.models.tokens import WordPieces
from tenor.opinions import heads
from tenor.segmentation.cleaning import Cleaned, clean
from tenor.segmentation.sentences import sentence_spans

Span = tuple[int, int]


@dataclass
class Example:
    """One sentence. A target is a distribution times its weight, so zeros mean "not known"."""

    text: str
    ids: list[int]
    first_tokens: NDArray[np.intp]
    word_spans: NDArray[np.int32]
    words: NDArray[np.float32]  # words by heads.WORD_CLASSES
    sentiment: NDArray[np.float32] = field(default_factory=lambda: np.zeros(3, np.float32))
    flags: NDArray[np.float32] = field(  # the weights of no and of yes
        default_factory=lambda: np.zeros((len(heads.FLAGS), 2), np.float32)
    )
    links: list[tuple[Span, Span, float]] = field(default_factory=list)  # in words
    convention: int = 0  # whose rules marked the spans; 0 is the model's own


def unlabelled(sentence: str, pieces: WordPieces) -> Example:
    [ids], offsets = pieces.encode([sentence])
    words = pieces.words(np.array([ids]), offsets)
    targets = np.zeros((len(words.token), heads.WORD_CLASSES.stop), np.float32)
    return Example(sentence, ids, words.token, np.stack([words.start, words.end], 1), targets)


def from_spans(row: Mapping[str, Any], pieces: WordPieces, *, phrases: bool) -> Iterator[Example]:
    """One for each sentence of a row with `text`, `aspects`, maybe `implicit` and `language`.

    `phrases` says whether the row's source marks opinion words, so that their absence counts.
    """
    cleaned = clean(row["text"])
    for start, end in sentence_spans(cleaned.text, row.get("language") or ENGLISH):
        example = unlabelled(cleaned.text[start:end], pieces)
        if len(example.words):
            _label(example, row, _original_spans(example, cleaned, start), phrases)
            yield example


def _original_spans(example: Example, cleaned: Cleaned, shift: int) -> NDArray[np.intp]:
    spans = example.word_spans.tolist()
    return np.array([cleaned.original_span(shift + start, shift + end) for start, end in spans])


def _label(
    example: Example, row: Mapping[str, Any], words: NDArray[np.intp], phrases: bool
) -> None:
    def mark(label: Mapping[str, Any], polarity: str, tag: slice, sign: slice) -> Span | None:
        [inside] = np.nonzero((words[:, 1] > label["start"]) & (words[:, 0] < label["end"]))
        if not len(inside):
            return None
        example.words[inside, tag] = np.eye(3)[heads.INSIDE]
        example.words[inside[0], tag] = np.eye(3)[heads.BEGIN]
        if polarity in heads.POLARITIES:
            example.words[inside, sign] = np.eye(3)[heads.POLARITIES.index(polarity)]
        return int(inside[0]), int(inside[-1]) + 1

    example.words[:, heads.ASPECT_TAG.start + heads.OUTSIDE] = 1
    example.words[:, heads.PHRASE_TAG.start + heads.OUTSIDE] = phrases
    linked: dict[Span | None, set[Span | None]] = {}
    for label in [*row["aspects"], *(row.get("implicit") or [])]:
        aspect = None
        if "start" in label:
            aspect = mark(label, label["polarity"], heads.ASPECT_TAG, heads.ASPECT_POLARITY)
        said = linked.setdefault(aspect, set())
        for opinion in (label.get("opinions") or []) if phrases else []:
            polarity = opinion.get("polarity") or label["polarity"]
            said.add(mark(opinion, polarity, heads.PHRASE_TAG, heads.PHRASE_POLARITY))
    every_phrase = sorted({phrase for said in linked.values() for phrase in said if phrase})
    example.links = [
        (aspect, phrase, float(phrase in said))
        for aspect, said in linked.items()
        for phrase in every_phrase
        if aspect
    ]
