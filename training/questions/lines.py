"""The model-written, model-labelled questions in `data/questions`, and new ones made from them.

A line has a form, a side, letters for flags, and the question with these marks:
`[subject]`, `[+more of it]`, `~quality~`, `{name}`, `<time>`, `@what is ranked@`, `((chatter))`.
` // ` starts a second question, whose labels follow the first's after a semicolon.
"""

import random
import re
from collections import defaultdict
from dataclasses import dataclass, replace

from tenor.analysis.asking.tagger import Role
from training.splits import checksum, key
from training.written import DATA

FLAG_LETTERS = "cmrsbwl"
_BETWEEN = " // "
_MARK = re.compile(
    r"\[\+(?P<MORE>.+?)\]|\[(?P<SUBJECT>.+?)\]|~(?P<QUALITY>.+?)~|\{(?P<NAME>.+?)\}"
    r"|<(?P<TIME>.+?)>|@(?P<RANKED>.+?)@|\(\((?P<CHATTER>.+?)\)\)"
)
# So many in a hundred are kept for choosing settings.
_VALIDATION = 10
_SWAPPED = {"SUBJECT": 0.25, "NAME": 0.5}
_WITH_CHATTER, _UNPUNCTUATED = 0.08, 0.2


@dataclass(frozen=True)
class Line:
    labels: tuple[tuple[str, str, str], ...]
    """The form, side and flags of each question."""
    marked: str

    def unmarked(self) -> tuple[str, list[tuple[int, int, Role]], int]:
        """The text, its marked spans, and where a second question starts (or else the end)."""
        text, spans, starts = "", [], []
        for part in self.marked.split(_BETWEEN):
            text, done = text + " " * bool(text), 0
            starts.append(len(text))
            for mark in _MARK.finditer(part):
                text += part[done : mark.start()]
                words, done = mark[mark.lastgroup], mark.end()
                role = Role.SUBJECT if mark["MORE"] else Role[mark.lastgroup]
                spans.append((len(text), len(text) + len(words), role))
                text += words
            text += part[done:]
        return text, spans, [*starts, len(text)][1]


def lines(*, validation: bool = False) -> list[Line]:
    found = []
    for path in sorted((DATA / "questions").glob("*.tsv")):
        for row in path.read_text("utf-8").splitlines()[1:]:
            *labels, marked = row.split("\t")
            line = Line(tuple(zip(*(each.split(";") for each in labels), strict=True)), marked)
            if (int(checksum(key(line.unmarked()[0])), 16) % 100 < _VALIDATION) == validation:
                found.append(line)
    return found


def varied(given: list[Line], seed: int) -> list[Line]:
    """With some subjects, names and chatter taken from other lines, so that place counts too."""
    choose, marks = random.Random(seed), defaultdict(list)
    for mark in (each for line in given for each in _MARK.finditer(line.marked)):
        marks[mark.lastgroup].append(mark[0])

    def swapped(mark: re.Match[str]) -> str:
        is_swapped = choose.random() < _SWAPPED.get(mark.lastgroup, 0)
        return choose.choice(marks[mark.lastgroup]) if is_swapped else mark[0]

    def changed(line: Line) -> str:
        # In a question of fact or of safety, and for a side, the subject may be the only sign.
        is_free = all(
            form not in ("fact", "manual") and side == "." and "s" not in flags
            for form, side, flags in line.labels
        )
        marked = _MARK.sub(
            lambda each: swapped(each) if is_free or each["NAME"] else each[0], line.marked
        )
        if "((" not in marked and choose.random() < _WITH_CHATTER:
            chatter = choose.choice(marks["CHATTER"])
            marked = choose.choice([f"{chatter} {marked}", f"{marked} {chatter}"])
        return marked.rstrip("?.") if choose.random() < _UNPUNCTUATED else marked

    return [replace(line, marked=changed(line)) for line in given]
