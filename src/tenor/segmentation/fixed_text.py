"""Learn the fixed text that many of a column's cells begin or end with, such as "Show More".

People repeat each other too, so being common is not enough. Fixed text is always spelled the same,
stands only at the edge, and comes with all sorts of other words.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tenor.languages.english.grammar import ASKING, FIRST_PERSON, MONTH
from tenor.segmentation.cleaning import EMOJI

# Each text's sentiment from -1 to 1.
Scores = Callable[[list[str]], list[float]]

_EDGE, _MOST_PIECES, _MOST_LAYERS, _LEAST_TEXTS = 1_000, 6, 5, 5
# How many different things it has to come with.
_LEAST_VARIETY, _WIDE_VARIETY = 3, 20
# Shares of the texts: for anything at all; for a label; for a long passage; for a short sentence.
_NEARLY_ALL, _AS_LABEL, _AS_PASSAGE, _AS_SENTENCE = 0.8, 0.01, 0.03, 0.2
_PASSAGE_WORDS, _PARAGRAPH_WORDS = 8, 20
_TAKES_A_SIDE, _CLEAR_PRAISE = 0.5, 0.8
_BREAK = re.compile(r"[.!?…。！？]+\s*(?=\w)|[|\])】:]\s*|\s[-–—•·]\s|\n\s*|\s(?=[\[(【])")
_CAPITALISED_TAIL = re.compile(r"(?<=[a-z,] )[A-Z]\S*(?: \S+){1,3}\Z")
_BRACKETED = re.compile(r"[\[(【][^\])】]*[\])】]")
_LINE = re.compile(r"[^\n]+")
_WORD = re.compile(r"[^\W\d]{2}")
_NUMBER = re.compile(rf"(?:\b{MONTH} )?\d+(?:[.,]\d+)*(?: {MONTH}(?=,? \d))?")


@dataclass(frozen=True)
class Fixed:
    text: str
    """With 0 for every number or date, since "3 people found this helpful" is fixed text too."""
    opens: bool

    @property
    def example(self) -> str:
        return " ".join(self.text.replace("0", "N").split())

    def may_be_in(self, text: str) -> bool:
        """A quick test on the text as read."""
        return self._clue in text

    @cached_property
    def _clue(self) -> str:
        """Its longest word, of those that cleaning did not put there."""
        words = re.findall(r"[^\W\d_]+", EMOJI.sub(" ", self.text))
        return max((word for word in words if word not in ("url", "email")), key=len, default="")

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        pieces = (_NUMBER.pattern.join(map(re.escape, w.split("0"))) for w in self.text.split())
        words = r"\s+".join(pieces)
        inner_edge = self.text[-1 if self.opens else 0]
        # A lower-case end must not be cut out of a longer word.
        apart = r"\b" if inner_edge.isascii() and inner_edge.islower() else ""
        return re.compile(rf"\s*{words}{apart}\s*" if self.opens else rf"{apart}{words}\s*\Z")


# For each column, by its name.
FixedText = dict[str, tuple[Fixed, ...]]


def without_fixed(text: str, start: int, end: int, fixed: Sequence[Fixed]) -> tuple[int, int]:
    """What is left of a span. `fixed` runs from the outermost layer inwards."""
    for each in fixed:
        if each.opens:
            match = each.pattern.match(text, start, end)
            start = match.end() if match else start
        else:
            match = each.pattern.search(text, max(start, end - 2 * len(each.text) - 50), end)
            end = match.start() if match else end
    return start, end


def own_spans(text: str, start: int, end: int, fixed: Sequence[Fixed]) -> Iterator[tuple[int, int]]:
    """A span without its fixed text, which ends each line where an export has joined its fields."""
    start, end = without_fixed(text, start, end, fixed)
    closing = [each for each in fixed if not each.opens]
    for line in _LINE.finditer(text, start, end) if closing else ():
        _, own_end = without_fixed(text, *line.span(), closing)
        if own_end < line.end():
            yield start, own_end
            start = line.end()
    yield start, end


def learn_fixed(texts: Sequence[str], scores: Scores) -> tuple[Fixed, ...]:
    texts = [_NUMBER.sub("0", text.strip()) for text in texts]
    learned: list[Fixed] = []
    for opens in (True, False):
        for _ in range(_MOST_LAYERS):
            if not (layer := list(_outer_layer(texts, opens, scores))):
                break
            learned += layer
            texts = [t[slice(*without_fixed(t, 0, len(t), layer))].strip() for t in texts]
    return tuple(learned)


def _edges(text: str, opens: bool) -> set[str]:
    """The text's first or last few pieces: one of them, two of them, and so on."""
    text = text[:_EDGE] if opens else text[-_EDGE:]
    cuts = _cuts(text)
    if opens:
        return {text[:cut].strip() for cut in cuts[:_MOST_PIECES]}
    if tail := _CAPITALISED_TAIL.search(text, max(len(text) - 40, 0)):
        cuts.append(tail.start())
    return {text[cut:] for cut in cuts[-_MOST_PIECES:]}


def _cuts(text: str) -> list[int]:
    return [match.end() for match in _BREAK.finditer(text) if match.end() < len(text)]


def _outer_layer(texts: list[str], opens: bool, scores: Scores) -> Iterator[Fixed]:
    counts = Counter(edge for text in texts for edge in _edges(text, opens))
    least = max(_LEAST_TEXTS, _AS_LABEL * len(texts))
    common = [edge for edge, count in counts.items() if count >= least and _WORD.search(edge)]
    at_edge = str.startswith if opens else str.endswith
    taken: list[str] = []
    for edge in sorted(common, key=lambda edge: (-len(edge), edge)):
        # What only sometimes stands beside a fixed text waits for the next layer.
        is_whole = all(
            counts[edge] >= 0.9 * counts[part] for part in _edges(edge, opens) if _WORD.search(part)
        )
        if is_whole and not any(at_edge(longer, edge) for longer in taken):
            holders = (text for text in texts if at_edge(text, edge))
            rests = [text[len(edge) :] if opens else text[: -len(edge)] for text in holders]
            if _Candidate(edge, opens, rests, texts).is_fixed(scores):
                taken.append(edge)
                yield Fixed(edge, opens)


@dataclass(frozen=True)
class _Candidate:
    edge: str
    opens: bool
    rests: list[str]
    """What else each text says that has the edge."""
    texts: list[str]

    def is_fixed(self, scores: Scores) -> bool:
        variety = len({rest.strip() for rest in self.rests if _WORD.search(rest)})
        share, length = len(self.rests) / len(self.texts), len(self.edge.split())
        if variety < _LEAST_VARIETY:
            return False
        if share >= _NEARLY_ALL:
            # A complaint that many make in the same words is the last thing to lose.
            is_sure = variety >= _WIDE_VARIETY or self._is_label()
            return is_sure or scores([self.edge])[0] > -_TAKES_A_SIDE
        if not self._is_always_the_same():
            return False
        if self._is_label():
            # A short verdict, typed without its full stop, looks like a label.
            is_sure = share >= _AS_SENTENCE or not self.edge[-1].isalnum()
            return is_sure or abs(scores([self.edge])[0]) < _TAKES_A_SIDE
        is_passage = length >= _PASSAGE_WORDS
        if variety < _LEAST_TEXTS or share < (_AS_PASSAGE if is_passage else _AS_SENTENCE):
            return False
        if variety < min(len(self.rests) / 2, _WIDE_VARIETY):
            return False
        if length >= _PARAGRAPH_WORDS and self._has_own_lines():
            return True
        [score] = scores([self.edge])
        if score <= -_TAKES_A_SIDE or ASKING.search(self.edge):
            return False
        # Praise and the first person each suggest a writer. One of them needs more evidence.
        doubts = (score >= _CLEAR_PRAISE) + bool(FIRST_PERSON.search(self.edge))
        return not doubts or (doubts == 1 and is_passage and share >= _AS_SENTENCE)

    def _is_always_the_same(self) -> bool:
        """People would also write it in lower case, without its full stop, or in the middle."""
        loose = re.sub(r"^\W+|\W+$", "", self.edge).lower()
        holders = [text for text in self.texts if loose in text.lower()]
        at_edge = f"\n{self.edge}" if self.opens else f"{self.edge}\n"
        return sum(at_edge in f"\n{text}\n" for text in holders) >= 0.9 * len(holders)

    def _has_own_lines(self) -> bool:
        beside = (r.lstrip(" ")[:1] if self.opens else r.rstrip(" ")[-1:] for r in self.rests)
        return all(character in ("", "\n") for character in beside)

    def _is_label(self) -> bool:
        """Whether it is set off as no sentence is: by brackets, a bar, or having no full stop."""
        if _BRACKETED.fullmatch(self.edge) or (self.opens and self.edge.endswith("|")):
            return True
        if self.opens or _cuts(self.edge) or len(self.edge.split()) >= _PASSAGE_WORDS:
            return False
        set_off = sum(rest.rstrip().endswith(tuple(".!?…。|")) for rest in self.rests)
        return self.edge[-1].isalnum() and set_off >= len(self.rests) / 2
