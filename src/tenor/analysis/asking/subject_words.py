"""Which of a question's words to look for in the reviews."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from tenor.analysis.asking.asked import Asked
from tenor.analysis.asking.loosening import A_PHRASE, loosened
from tenor.analysis.asking.subjects import Subjects
from tenor.analysis.asking.tagger import Form, Role
from tenor.analysis.asking.wordings import side_of
from tenor.languages.english.cues import LEAVES_OUT, ONLY_ASKS
from tenor.languages.english.words import PARTICLES, content_words, is_negation

_ENDS_IN_A_PARTICLE = re.compile(rf" ({'|'.join(PARTICLES)})$")
_SETS_ASIDE = re.compile(rf"(?i)\b(?:{LEAVES_OUT})\b[^,.?;:]*")


class Sought(NamedTuple):
    subject: str | None
    name: str | None
    """One that the reviews have to mention beside it."""
    set_aside: str | None
    """The subject of "apart from the price"."""


def sought_in(asked: Asked, subjects: Subjects) -> Sought:
    """The names that are left in `asked` are those that no column has."""
    asked, aside = _with_whole_terms(asked, subjects), None
    if found := _SETS_ASIDE.search(asked.text):
        inside = tuple(each for each in asked.words if found.start() <= each.start < found.end())
        aside, _ = _subject_and_name(replace(asked, words=inside), subjects)
        asked = replace(asked, words=tuple(each for each in asked.words if each not in inside))
    return Sought(*_subject_and_name(asked, subjects), aside)


def _with_whole_terms(asked: Asked, subjects: Subjects) -> Asked:
    """The file knows its own terms better than the tagger: "apple pay" is not about Apple."""
    words = list(asked.words)
    for at, (word, after) in enumerate(pairwise(asked.words), 1):
        first, second = (asked.text[each.start : each.end].lower() for each in (word, after))
        is_cut = word.role in (Role.NAME, Role.SUBJECT) and after.role is Role.FRAME
        is_telling = all(
            e.isalpha() and content_words(ONLY_ASKS.sub("", e)) for e in (first, second)
        )
        if is_cut and is_telling and subjects.wordings.are_a_term(first, second):
            words[at] = replace(after, role=word.role)
    return replace(asked, words=tuple(words))


def _subject_and_name(asked: Asked, subjects: Subjects) -> tuple[str | None, str | None]:
    def having(*roles: Role) -> list[list[str]]:
        kept = (_without_the_thing(each, subjects) for each in _telling_words(asked, *roles))
        return list(filter(None, map(_trimmed, kept)))

    def one(alternatives: list[list[str]], by_words: bool = asked.counts_mentions) -> str | None:
        names = (loosened(each, subjects, by_words=by_words) for each in alternatives)
        return " or ".join(dict.fromkeys(names)) or None

    roles = [Role.SUBJECT]
    if not (having(Role.SUBJECT) and _is_leading(asked)):
        roles.append(Role.QUALITY)
    parts, names = having(*roles), having(Role.NAME)
    if not (parts and names):
        as_typed = _telling_words(asked, Role.SUBJECT) if asked.is_of_mentions else []
        return one(parts or names or as_typed), None
    if len(names) > 1:
        return one([name + part for name in names for part in parts]), None
    together = having(Role.NAME, *roles)
    if len(together) > len(parts) or asked.touch(Role.NAME, Role.SUBJECT):
        # "Android or the widget", "the Android widget"
        return one(together), None
    return one(parts), one(names, by_words=True)


def _is_leading(asked: Asked) -> bool:
    """ "Are the staff rude?" and "Are the staff friendly?" both ask how the staff are."""
    quality = " ".join(asked.phrases(Role.QUALITY))
    is_open = asked.form is Form.OPINION and not asked.kind
    return bool(is_open and quality and side_of(f"It is {quality}"))


def _telling_words(asked: Asked, *roles: Role) -> list[list[str]]:
    """Of each alternative."""
    found = []
    for typed in asked.alternatives(*roles):
        words = (each for each in dict.fromkeys(typed) if each[0].isalnum() and each != "s")
        own = _trimmed(_ENDS_IN_A_PARTICLE.sub(r"-\1", " ".join(words)).split())
        # The 5 of "What keeps them from giving 5?" is nothing to look for.
        found += [] if re.fullmatch(r"\d?", "".join(own)) else [own]
    return found


def _trimmed(words: list[str]) -> list[str]:
    """Small words stay only between others, as in "ease of use", and a negation only before one."""
    firsts = [at for at, each in enumerate(words) if content_words(each)]
    lasts = [at for at in firsts if not is_negation(words[at])]
    return words[firsts[0] : lasts[-1] + 1] if lasts else []


def _without_the_thing(named: list[str], subjects: Subjects) -> list[str]:
    """ "The hotel's staff" is "staff", but "wrong item" is not "wrong"."""
    telling = [each for each in named if content_words(each)]
    if any(map(is_negation, telling)):
        return named

    def adds_nothing(word: str) -> bool:
        others = (subjects.wordings.go_together(word, each) for each in telling if each != word)
        return subjects.is_the_thing(word) and max(others, default=0) < A_PHRASE

    return [word for word in named if not (word in telling and adds_nothing(word))]
