"""A question as the filters that it names and the figures that it wants."""

import re
from dataclasses import dataclass, field, replace
from itertools import combinations

from tenor.analysis.asking.asked import Asked
from tenor.analysis.asking.groups import Grouping
from tenor.analysis.asking.scope import Given, narrowed, scope_of
from tenor.analysis.asking.subjects import Subjects
from tenor.analysis.asking.tagger import Form, Role
from tenor.analysis.summary import Summary
from tenor.corpus.names import words
from tenor.languages.english.words import NEGATION, PARTICLES, content_words, stems

GRAINS = ("year", "quarter", "month", "week", "day")
BY_VERDICT = ("rating", "sentiment")
_ENDS_IN_A_PARTICLE = re.compile(rf" ({'|'.join(PARTICLES)})$")
_ENOUGH_REVIEWS, _MOST_WORDS, _A_PHRASE = 3, 6, 2.0


@dataclass(frozen=True)
class Reading:
    asked: Asked
    scope: Given
    """The reviews that it is about."""
    subject: str | None = None
    sides: list[Given] = field(default_factory=list)
    """What it sets against each other, within that scope."""
    across: Grouping | str | None = None
    """What it ranks: groups, or periods of one of the `GRAINS`."""
    counted: Given = field(default_factory=dict)
    """The ratings or sentiments whose share it compares."""
    lacks: str | None = None
    """What it needs and the analysis does not have."""

    @property
    def among(self) -> str:
        """What a ranking is of, as it was typed."""
        return next(iter(self.asked.phrases(Role.RANKED)), "one")

    @property
    def is_by_words(self) -> bool:
        """Whether it asks who mentions its subject, and not what is said of it."""
        asked = self.asked
        is_compared = self.sides or asked.form in (Form.CHANGE, Form.RANKING)
        counts = asked.form in (Form.COUNT, Form.RATING, Form.REASONS) or (
            is_compared and asked.is_of_mentions
        )
        return bool(self.subject and not asked.kind and counts)

    @property
    def named(self) -> Given:
        """The filter for the statements that it is about."""
        return {"mentioning" if self.is_by_words else "about": self.subject} if self.subject else {}


def read_question(
    asked: Asked, summary: Summary, groupings: list[Grouping], subjects: Subjects
) -> Reading:
    scope = scope_of(asked, summary, groupings)
    reading = _with_subject(Reading(scope.asked, scope.filters, sides=scope.sides), subjects)
    if reading.asked.form is Form.RANKING:
        across = _ranked(reading.among, groupings, subjects)
        lacks = None if across else f"column for {reading.among!r}"
        reading = replace(reading, across=across, lacks=lacks)
    used = {name for each in (scope.filters, *scope.sides) for name in each}
    needs_dates = used & {"since", "until"} or asked.form is Form.CHANGE or reading.across in GRAINS
    if needs_dates and not summary.get("date_range"):
        return replace(reading, lacks="dates")
    if ("rating" in used or asked.form is Form.RATING) and not summary["rating_scale"]:
        return replace(reading, lacks="ratings")
    if scope.unknown_time:
        return replace(reading, lacks=f"date for {scope.unknown_time!r}. Name a day or a month")
    return _with_counted_ratings(reading)


def following(first: Reading, second: Reading) -> Reading | None:
    """A second question takes from the first what it does not name itself.

    None if the first one's answer will do: a comparison already says why.
    """
    scope, sides, subject = dict(first.scope), second.sides, second.subject or first.subject
    if {"since", "until"} & {name for each in (second.scope, *sides) for name in each}:
        scope = {name: each for name, each in scope.items() if name not in ("since", "until")}
    if not (second.scope or sides or second.across):
        sides = first.sides
    if second.asked.compares and first.subject and second.subject not in (None, first.subject):
        subject = f"{first.subject} or {second.subject}"
    is_explained = first.sides and first.asked.form in (Form.CHANGE, Form.OPINION)
    is_bare = not (second.scope or second.sides or second.subject or second.asked.kind)
    if is_explained and is_bare and second.asked.form in (Form.REASONS, Form.OPINION):
        return None
    if second.asked.form is Form.RANKING and first.across and not second.asked.phrases(Role.RANKED):
        second = replace(second, across=first.across, lacks=None)
    scope = narrowed(scope, first.counted)
    return replace(second, scope=narrowed(scope, second.scope), sides=sides, subject=subject)


def _with_subject(reading: Reading, subjects: Subjects) -> Reading:
    asked = reading.asked

    def having(*roles: Role) -> list[list[str]]:
        kept = (_without_the_thing(each, subjects) for each in _telling_words(asked, *roles))
        return list(filter(None, kept))

    roles = [Role.SUBJECT]
    # "Are the staff rude?" and "Are the staff friendly?" both ask how the staff are.
    quality = " ".join(asked.phrases(Role.QUALITY))
    is_open = asked.form is Form.OPINION and not asked.kind
    is_leading = is_open and quality and subjects.side_of(f"It is {quality}")
    if not (is_leading and having(Role.SUBJECT)):
        roles.append(Role.QUALITY)
    # The names that are left are those that no column has.
    parts, names = having(*roles), having(Role.NAME)
    if not (parts or names) and asked.is_of_mentions:
        parts = _telling_words(asked, Role.SUBJECT)
    plain = replace(reading, subject=_as_one(parts or names, subjects))
    if not (parts and names):
        return plain
    is_an_alternative = len(having(Role.NAME, *roles)) > len(parts)
    if len(names) > 1:
        parts = [name + part for name in names for part in parts]
    elif plain.is_by_words or is_an_alternative or asked.touch(Role.NAME, Role.SUBJECT):
        parts = having(Role.NAME, *roles)
    else:
        return replace(plain, scope=plain.scope | {"mentioning": _as_one(names, subjects)})
    return replace(plain, subject=_as_one(parts, subjects))


def _with_counted_ratings(reading: Reading) -> Reading:
    """ "Which shop has most one-star reviews?" counts those, and does not look only at them."""
    counted = {name: each for name, each in reading.scope.items() if name in BY_VERDICT}
    form = reading.asked.form
    is_compared = form in (Form.RANKING, Form.CHANGE) or (reading.sides and form is Form.COUNT)
    if reading.subject or reading.asked.kind or not is_compared:
        return reading
    scope = {name: each for name, each in reading.scope.items() if name not in BY_VERDICT}
    return replace(reading, scope=scope, counted=counted)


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


def _ranked(among: str, groupings: list[Grouping], subjects: Subjects) -> Grouping | str | None:
    own = stems(among.lower().split())
    for grain in GRAINS:
        if stems([grain]) <= own:
            return grain
    rest = {each for each in among.lower().split() if not subjects.is_the_thing(each)}
    for grouping in groupings:
        values = " ".join(map(words, grouping.values[:200]))
        if stems(list(rest)) <= stems(f"{words(grouping.column)} {values}".split()):
            return grouping
    return None
