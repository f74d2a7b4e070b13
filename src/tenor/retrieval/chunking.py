"""Cut a document into chunks that keep their offsets, page and heading."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tenor.models.embedder import EMBEDDER, MINILM
from tenor.models.tokens import open_tokenizer
from tenor.retrieval.documents.document import Document, Heading, Span
from tenor.segmentation.sentences import sentence_spans

# In characters: a shorter paragraph joins the next, and a longer one is cut between sentences.
_SHORTEST, _LONGEST = 300, 2400
# Code, a list or a table stays with what leads up to it, as far as this.
_LONGEST_HELD = 1200
_WINDOW_TOKENS, _WINDOW_STEP = 160, 120
_SEMANTIC_BREAKS = 0.2
_WRAPPED_LINE = re.compile(r"(?<=[^\n]{50}[\w,;])\r?\n(?=[^\W\d])")


class Chunk(NamedTuple):
    start: int
    end: int
    page: int | None
    heading: str | None
    context: str
    """What a reader knows on coming to it: the title, the headings, and any table's header."""


def chunks_of(document: Document, method: str) -> Iterator[Chunk]:
    """No chunk crosses a page or a heading. A heading with no text under it joins the next."""
    text, starts = document.text, [each.start for each in document.headings]
    begun = {each.start: each for each in document.headings}
    above: list[Heading] = []
    bare: list[Heading] = []
    heading = None
    for first, last in pairwise(sorted({0, len(text), *document.pages, *starts})):
        if new := begun.get(first):
            above = [*(each for each in above if each.level < new.level or each in bare[-1:]), new]
            bare.append(new)
            first = new.end
        if not text[first:last].strip():
            continue
        if bare:
            heading, bare = " > ".join(each.words for each in bare), []
        path = dict.fromkeys(filter(None, [document.title, *(each.words for each in above)]))
        page = bisect_right(document.pages, first) or None
        for start, end in _pieces(document, first, last, method):
            context = [" > ".join(path), *_table_header(document, start)]
            yield Chunk(start, end, page, heading, "\n".join(filter(None, context)))
    if bare:
        yield Chunk(bare[0].start, min(bare[-1].end, len(text)), None, None, "")


def _pieces(document: Document, first: int, last: int, method: str) -> Iterator[Span]:
    """Of one section, without the white space around each."""
    section = document.text[first:last]
    unbroken = [(a - first, b - first) for a, b in document.unbroken if a < last and b > first]
    spans = _paragraphs(section, unbroken) if method == "paragraph" else CHUNKERS[method](section)
    for start, end in spans:
        piece = section[start:end]
        if stripped := piece.strip():
            start += first + len(piece) - len(piece.lstrip())
            yield start, start + len(stripped)


def _table_header(document: Document, place: int) -> list[str]:
    """Its two lines, if the place is in a table and below them."""
    for start, end in document.tables:
        if start < place < end and (lines := document.text[start:place].split("\n")[:-1]):
            return lines[:2]
    return []


def sentences_of(text: str) -> list[Span]:
    """A line that was wrapped does not end a sentence."""
    return sentence_spans(_WRAPPED_LINE.sub(lambda found: " " * len(found[0]), text))


def _paragraphs(text: str, unbroken: Sequence[Span] = ()) -> Iterator[Span]:
    start = 0
    for gap in re.finditer(r"\n\s*\n", text):
        length = len(" ".join(text[start : gap.end()].split()))
        is_held = any(first < gap.start() and gap.end() < last for first, last in unbroken)
        if length >= (_LONGEST_HELD if is_held else _SHORTEST):
            yield from _bounded(text, start, gap.end())
            start = gap.end()
    yield from _bounded(text, start, len(text))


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


CHUNKERS: dict[str, Callable[[str], Iterable[Span]]] = {
    "paragraph": _paragraphs,
    "sentence": sentences_of,
    "window": _windows,
    "semantic": _by_meaning,
}
