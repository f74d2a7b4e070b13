"""Split cleaned text into sentences that are short enough to encode whole."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

from tenor.languages.english.grammar import BEFORE_A_NAME, NOT_AFTER_AN_ABBREVIATION, PAUSES
from tenor.languages.names import ENGLISH
from tenor.segmentation.cleaning import EMOJI, EMOJI_CLOSE, EMOJI_OPEN

# No text has more tokens than UTF-8 bytes, so this keeps a sentence under the encoder's 512.
MAX_BYTES = 400

# Breaks that reviewers make and sentencex does not see. Each match ends where a sentence starts.
_INFORMAL_BREAK = re.compile(
    r"[.!?](?<=[a-z)][.!?])(?=[A-Z][a-z]|[IA][ '])"
    r"|[!?] +(?=[a-zA-Z])|[!?]{2}(?=[a-zA-Z])"
    rf"|(?:\.\.|[…{EMOJI_CLOSE}]) *(?=[A-Z])"
    r"|[:;]-?[()DP] +(?=[A-Z])"
    r"|。(?=\d)"
    r"|\n(?![a-z])|\n(?<=[.!?\n]\n)"
)
_INFORMAL_IN_ENGLISH = re.compile(
    rf"\.(?:(?<=[a-zA-Z]{{3}}\.)(?<=.{NOT_AFTER_AN_ABBREVIATION}\.)"
    rf"|(?<=[a-z)] \.)|(?<=\bit\.)) +(?=[a-zA-Z])|{_INFORMAL_BREAK.pattern}"
)
# Some sites strip all punctuation, which leaves a capital as the only sign of a new sentence.
_BARE_BREAK = re.compile(r"\b([a-z]+|\d+) (?=[A-Z][a-z])")
_BARE_LENGTH = 40
_PUNCTUATION = re.compile(r"[.!?,]")
_WORD = re.compile(r"[^\W\d_]{2}")


def sentence_spans(text: str, language: str = ENGLISH) -> list[tuple[int, int]]:
    """Spans in order, which together hold every character that is not white space."""
    breaks = {0, len(text)}
    breaks.update(each["start_index"] for each in sentencex.get_sentence_boundaries(language, text))
    informal = _INFORMAL_IN_ENGLISH if language == ENGLISH else _INFORMAL_BREAK
    breaks.update(match.end() for match in informal.finditer(text))
    if language == ENGLISH and len(text) >= _BARE_LENGTH and not _PUNCTUATION.search(text):
        found = _BARE_BREAK.finditer(text)
        breaks.update(match.end() for match in found if match[1] not in BEFORE_A_NAME)

    spans: list[tuple[int, int]] = []
    last_has_words = False
    for start, end in pairwise(sorted(breaks)):
        piece = text[start:end]
        has_words = bool(_WORD.search(EMOJI.sub("", piece) if EMOJI_OPEN in piece else piece))
        # An emoji, an emoticon or a list number belongs to the words beside it.
        if spans and not (has_words and last_has_words):
            spans[-1] = spans[-1][0], end
            last_has_words |= has_words
        else:
            spans.append((start, end))
            last_has_words = has_words
    return [window for start, end in spans for window in _windows(text, start, end)]


def _windows(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        piece = text[start : min(end, start + MAX_BYTES)]
        if not piece.isascii():
            piece = piece.encode()[:MAX_BYTES].decode(errors="ignore")
        if start + len(piece) < end:
            piece = piece[: _best_pause(piece)]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + len(stripped)
        start += len(piece)


def _best_pause(piece: str) -> int:
    for pause in PAUSES:
        if (at := piece.rfind(pause, len(piece) // 3)) > 0:
            return at + 1
    return len(piece)
