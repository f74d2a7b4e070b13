"""Cut a document into chunks that keep their offsets, page and heading."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tenor.models.embedder import EMBEDDER, MINILM
from tenor.models.tokens import open_tokenizer
from tenor.retrieval.documents import Document
from tenor.segmentation.sentences import sentence_spans

Span = tuple[int, int]

# In characters: a shorter paragraph joins the next, and a longer one is cut between sentences.
_SHORTEST, _LONGEST = 300, 2400
_WINDOW_TOKENS, _WINDOW_STEP = 160, 120
_SEMANTIC_BREAKS = 0.2
_WRAPPED_LINE = re.compile(r"(?<=[^\n]{50}[\w,;])\r?\n(?=[^\W\d])")


class Chunk(NamedTuple):
    start: int
    end: int
    page: int | None
    heading: str | None


def chunks_of(document: Document, method: str) -> Iterator[Chunk]:
    """No chunk crosses a page or a heading. A heading with no text under it joins the next."""
    text, starts = document.text, [start for start, _, _ in document.headings]
    bare: list[tuple[int, int, str]] = []
    for first, last in pairwise(sorted({0, len(text), *document.pages, *starts})):
        heading = None
        if at := bisect_right(starts, first):
            bare.append(document.headings[at - 1])
            first = max(first, bare[-1][1])
            if not text[first:last].strip():
                continue
            heading, bare = " > ".join(words for _, _, words in bare), []
        page = bisect_right(document.pages, first) or None
        for start, end in CHUNKERS[method](text[first:last]):
            piece = text[first + start : first + end]
            if stripped := piece.strip():
                start += first + len(piece) - len(piece.lstrip())
                yield Chunk(start, start + len(stripped), page, heading)
    if bare:
        yield Chunk(bare[0][0], bare[-1][1], None, None)


def sentences_of(text: str) -> list[Span]:
    """A line that was wrapped does not end a sentence."""
    return sentence_spans(_WRAPPED_LINE.sub(lambda found: " " * len(found[0]), text))


def _paragraphs(text: str) -> Iterator[Span]:
    start = 0
    for end in [*(found.end() for found in re.finditer(r"\n\s*\n", text)), len(text)]:
        if end - start >= _SHORTEST or end == len(text):
            yield from _bounded(text, start, end)
            start = end


def _bounded(text: str, start: int, end: int) -> Iterator[Span]:
    """As few even parts as will fit, give or take a sentence."""
    if (count := -(-(end - start) // _LONGEST)) <= 1:
        yield start, end
        return
    starts = np.array([first for first, _ in sentences_of(text[start:end])] or [0]) + start
    cuts = starts[
        starts.searchsorted(np.linspace(start, end, count + 1)[1:-1]).clip(max=len(starts) - 1)
    ]
    yield from pairwise(sorted({start, *cuts.tolist(), end}))


def _windows(text: str) -> Iterator[Span]:
    offsets = open_tokenizer(MINILM).encode(text, add_special_tokens=False).offsets
    overlap = _WINDOW_TOKENS - _WINDOW_STEP
    for first in range(0, max(len(offsets) - overlap, min(len(offsets), 1)), _WINDOW_STEP):
        yield offsets[first][0], offsets[min(first + _WINDOW_TOKENS, len(offsets)) - 1][1]


def _by_meaning(text: str) -> Iterator[Span]:
    """Break where a sentence is least like the one before it."""
    sentences, cuts = sentences_of(text), []
    if len(sentences) > 3:
        vectors = EMBEDDER([text[start:end] for start, end in sentences])
        likeness = (vectors[1:] * vectors[:-1]).sum(1)
        least = likeness.argsort(kind="stable")[: int(_SEMANTIC_BREAKS * len(sentences))]
        cuts = [sentences[at + 1][0] for at in sorted(least)]
    for start, end in pairwise([0, *cuts, len(text)]):
        yield from _bounded(text, start, end)


CHUNKERS = {
    "paragraph": _paragraphs,
    "sentence": sentences_of,
    "window": _windows,
    "semantic": _by_meaning,
}
