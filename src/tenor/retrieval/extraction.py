"""Find the words of a chunk that answer a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from tenor.models.embedder import Vectors
from tenor.models.encoders import encode
from tenor.models.hardware import Hardware
from tenor.models.hub import HubModel
from tenor.models.tokens import open_framer
from tenor.retrieval.answers import Answer, citation
from tenor.retrieval.chunking import sentences_of
from tenor.retrieval.ranking import Hit

READER = HubModel("deepset/tinyroberta-squad2", "12b287c9df677e28b07f0a023850dba68c997dbf")
RETRIEVED, READ = 12, 2
# Set on other SQuAD articles than those that the benchmark scores.
LEAST_RELEVANCE, RELEVANCE_SHARE, LEAST_CONFIDENCE = -8.0, 1.0, 0.0
_WINDOW, _OVERLAP, _QUESTION_TOKENS, _ANSWER_TOKENS = 384, 96, 64, 40


@dataclass(frozen=True)
class Reading:
    hit: Hit
    start: int
    end: int
    margin: float  # how far the span outscores "no answer"

    @property
    def confidence(self) -> float:
        return self.margin + RELEVANCE_SHARE * self.hit["relevance"]


def best_reading(question: str, hits: Sequence[Hit], hardware: Hardware) -> Reading | None:
    """`hits` have their `relevance`, and the most relevant is first."""
    found = readings(question, hits[:READ], hardware)
    return max(found, key=lambda each: each.confidence, default=None)


def as_answer(best: Reading) -> Answer:
    text = best.hit["text"]
    around = [span for span in sentences_of(text) if span[0] < best.end and span[1] > best.start]
    return Answer(
        text[best.start : best.end], "span", [citation(best.hit, around[0][0], around[-1][1])]
    )


def readings(question: str, hits: Sequence[Hit], hardware: Hardware) -> list[Reading]:
    """The best span in each window of each chunk."""
    if not hits:
        return []
    framer = open_framer(READER, _WINDOW)
    asked = framer.ids([question.strip()])[0][-_QUESTION_TOKENS:]
    room, shift = framer.pair_room - len(asked), framer.second_start(asked)
    # The reader learned from running text, so white space of other kinds is shown to it as spaces.
    contents = [hit["content"].translate({9: " ", 10: " ", 13: " "}) for hit in hits]
    windows, offsets = [], []
    for at, each in enumerate(framer.tokenizer.encode_batch(contents, add_special_tokens=False)):
        heading = len(contents[at]) - len(hits[at]["text"])
        for first in range(0, max(len(each) - _OVERLAP, 1), room - _OVERLAP):
            windows.append(framer.pair(at, asked, each.ids[first : first + room]))
            offsets.append(np.array(each.offsets[first : first + room]) - heading)
    found = []
    for window, spans, logits in zip(
        windows, offsets, encode(READER, windows, _logits, hardware), strict=True
    ):
        starts, ends = logits[shift : shift + len(spans)].T
        has_text = spans[:, 1] > np.maximum(spans[:, 0], 0)
        allowed = np.triu(np.tril(np.outer(has_text, has_text), _ANSWER_TOKENS))
        if allowed.any():
            scores = np.where(allowed, starts[:, None] + ends, -np.inf)
            first, last = divmod(int(scores.argmax()), len(spans))
            margin = float(scores[first, last] - logits[0].sum())
            found.append(
                Reading(
                    hits[window.owner], max(int(spans[first, 0]), 0), int(spans[last, 1]), margin
                )
            )
    return found


def _logits(states: Vectors) -> Vectors:
    weight, bias = _head()
    return states @ weight + bias


@cache
def _head() -> tuple[Vectors, Vectors]:
    weights = READER.weights(lambda name: name.startswith("qa_outputs"))
    return weights["qa_outputs.weight"].T.copy(), weights["qa_outputs.bias"]
