"""Which of a question's words to look for in the reviews."""

import re
from itertools import combinations

from tenor.analysis.asking.asked import Asked
from tenor.analysis.asking.subjects import Subjects
from tenor.analysis.asking.tagger import Form, Role
from tenor.languages.english.words import NEGATION, PARTICLES, content_words

_ENDS_IN_A_PARTICLE = re.compile(rf" ({'|'.join(PARTICLES)})$")
_ENOUGH_REVIEWS, _MOST_WORDS, _A_PHRASE = 3, 6, 2.0


def subject_of(asked: Asked, subjects: Subjects) -> tuple[str | None, str | None]:
    """The subject, and any name that the reviews have to mention beside it.

    The names that are left in `asked` are those that no column has.
    """

    def having(*roles: Role) -> list[list[str]]:
        kept = (_without_the_thing(each, subjects) for each in _telling_words(asked, *roles))
        return list(filter(None, kept))

    roles = [Role.SUBJECT]
    if not (having(Role.SUBJECT) and _is_leading(asked, subjects)):
        roles.append(Role.QUALITY)
    parts, names = having(*roles), having(Role.NAME)
    if not (parts and names):
        as_typed = _telling_words(asked, Role.SUBJECT) if asked.is_of_mentions else []
        return _as_one(parts or names or as_typed, subjects), None
    if len(names) > 1:
        return _as_one([name + part for name in names for part in parts], subjects), None
    together = having(Role.NAME, *roles)
    if len(together) > len(parts) or asked.touch(Role.NAME, Role.SUBJECT):
        # "Android or the widget", "the Android widget"
        return _as_one(together, subjects), None
    return _as_one(parts, subjects), _as_one(names, subjects)


def _is_leading(asked: Asked, subjects: Subjects) -> bool:
    """ "Are the staff rude?" and "Are the staff friendly?" both ask how the staff are."""
    quality = " ".join(asked.phrases(Role.QUALITY))
    is_open = asked.form is Form.OPINION and not asked.kind
    return bool(is_open and quality and subjects.side_of(f"It is {quality}"))


def _telling_words(asked: Asked, *roles: Role) -> list[list[str]]:
    """Of each alternative. Whether something is denied is for the kind of statement to say."""
    found = []
    for typed in asked.alternatives(*roles):
        own = _ENDS_IN_A_PARTICLE.sub(r"-\1", " ".join(typed)).split()
        own = [word for word in own if content_words(word) and not re.match(NEGATION, word)]
        # The 5 of "What keeps them from giving 5?" is nothing to look for.
        found += [] if re.fullmatch(r"\d?", "".join(own)) else [own]
    return found


def _as_one(alternatives: list[list[str]], subjects: Subjects) -> str | None:
    return (
        " or ".join(dict.fromkeys(_said_together(each, subjects) for each in alternatives)) or None
    )


def _without_the_thing(named: list[str], subjects: Subjects) -> list[str]:
    """ "The hotel's staff" is "staff", but "wrong item" is not "wrong"."""
    return [
        word
        for word in named
        if not subjects.is_the_thing(word)
        or any(subjects.go_together(word, each) >= _A_PHRASE for each in named if each != word)
    ]


def _said_together(named: list[str], subjects: Subjects) -> str:
    """Few statements hold every word of a long subject. Two that go together may stand for it."""
    named = list(dict.fromkeys(named))
    is_known = all(subjects.reviews_with([word]) for word in named)
    if not is_known or subjects.reviews_with(named) >= _ENOUGH_REVIEWS:
        return " ".join(named)
    if len(named) == 2 and subjects.are_alike(*named):
        return " or ".join(named)
    pairs = combinations(named[:_MOST_WORDS], 2)
    said = [each for each in pairs if subjects.reviews_with(each) >= _ENOUGH_REVIEWS]
    phrases = [" ".join(each) for each in said if subjects.go_together(*each) >= 2 * _A_PHRASE]
    return subjects.most_like(" ".join(named), phrases or [" ".join(named)])
