"""A question as the filters that it names and the figures that it wants."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import combinations
from typing import Any

from tenor.analysis.asking.groups import Grouping, Named, groups_in
from tenor.analysis.asking.subjects import Subjects
from tenor.analysis.summary import Summary
from tenor.corpus.names import words
from tenor.languages.english.feedback_questions import Asked, Form, asked_in, mood_in
from tenor.languages.english.periods import Stretch, stretches_in
from tenor.languages.english.stars import ratings_in
from tenor.languages.english.words import stems

# The fields of `Filters` as a user gives them, which JSON can hold.
Given = dict[str, Any]
GRAINS = ("year", "quarter", "month", "week", "day")
_A_YEAR = 366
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
    lacks: str | None = None
    """What it needs and the analysis does not have."""

    @property
    def is_by_words(self) -> bool:
        """Whether it asks who mentions its subject, and not what is said of it."""
        asked = self.asked
        is_compared = self.sides or asked.form in (Form.CHANGE, Form.RANKING)
        counts = asked.form in (Form.COUNT, Form.REASONS) or (is_compared and asked.is_of_mentions)
        return bool(self.subject and not asked.kind and counts)

    @property
    def named(self) -> Given:
        """The filter for the statements that it is about."""
        return {"mentioning" if self.is_by_words else "about": self.subject} if self.subject else {}


def read_question(
    question: str, given: Given, summary: Summary, groupings: list[Grouping], subjects: Subjects
) -> Reading:
    """`given` are filters that hold beside the question's own."""
    days = summary.get("date_range")
    groups, rest = groups_in(question, groupings)
    stretches, rest = stretches_in(rest, date.fromisoformat(days[1]) if days else date.today())
    ratings, rest = ratings_in(rest, summary["rating_scale"] or (1, 5))
    moods, rest = mood_in(rest)
    asked = asked_in(rest)
    if asked.form is Form.CHANGE and asked.compares and len(groups) > 1 and not stretches:
        # What is set against each other is the groups that it names, and not two periods.
        asked = replace(asked, form=Form.OPINION)
    if asked.form is Form.CHANGE or (asked.compares and len(stretches) == 1 and len(groups) < 2):
        asked, stretches = replace(asked, form=Form.CHANGE), _before_and_after(stretches)
    choices = [
        *_by_grouping(groups),
        list(map(_period, stretches)),
        [{"rating": each} for each in ratings] or [{"sentiment": each} for each in moods],
    ]
    reading = _with_subject(_with_sides(asked, choices), subjects)
    reading = replace(reading, scope=narrowed(reading.scope, given))
    if asked.form is Form.RANKING:
        across = _ranked(asked.among, groupings, subjects)
        reading = replace(
            reading, across=across, lacks=None if across else f"column for {asked.among!r}"
        )
    if not days and (stretches or asked.form is Form.CHANGE or reading.across in GRAINS):
        return replace(reading, lacks="dates")
    if not summary["rating_scale"] and (ratings or asked.form is Form.RATING):
        return replace(reading, lacks="ratings")
    return reading


def _by_grouping(groups: list[Named]) -> list[list[Given]]:
    """Groups of one column are alternatives, and those of different columns all have to hold."""
    by_column: dict[str, list[Given]] = {}
    for each in groups:
        own = by_column.setdefault(each.grouping.column, [])
        own += [given] if (given := each.grouping.filters(each.values)) not in own else []
    return list(by_column.values())


def _period(stretch: Stretch) -> Given:
    return {name: day.isoformat() for name, day in vars(stretch).items() if day}


def _before_and_after(stretches: list[Stretch]) -> list[Stretch]:
    """A change needs two periods, the earlier first."""
    if len(stretches) != 1:
        return sorted(stretches, key=lambda each: each.since or date.min)
    [only], day = stretches, timedelta(1)
    if only.since and only.until and (only.until - only.since).days > _A_YEAR:
        # "Between 2023 and 2025" is from the one year to the other.
        first, last = date(only.since.year, 12, 31), date(only.until.year, 1, 1)
        return [Stretch(only.since, first), Stretch(last, only.until)]
    if only.since:
        return [Stretch(None, only.since - day), only]
    return [only, Stretch(only.until and only.until + day, None)]


def _with_sides(asked: Asked, choices: list[list[Given]]) -> Reading:
    """Whatever is named twice is compared. For a change, that is the periods."""
    several = [each for each in choices if len(each) > 1]
    periods = [each for each in several if {"since", "until"} & each[0].keys()]
    sides = next(iter(periods if asked.form is Form.CHANGE else several), [])
    scope: Given = {}
    for alternatives in choices:
        if alternatives is not sides:
            scope = narrowed(scope, _any_of(alternatives))
    return Reading(asked, scope, sides=sides)


def narrowed(filters: Given, more: Given) -> Given:
    both = filters | more
    if "where" in filters and "where" in more:
        both["where"] = filters["where"] | more["where"]
    for name, later in ("since", max), ("until", min):
        if name in filters and name in more:
            both[name] = later(filters[name], more[name])
    return both


def _any_of(alternatives: list[Given]) -> Given:
    if len(alternatives) < 2:
        return alternatives[0] if alternatives else {}
    joined: Given = {}
    for name in alternatives[0]:
        own = [each[name] for each in alternatives if name in each]
        if name in ("since", "until"):
            joined[name] = (min if name == "since" else max)(own)
        elif name == "where":
            joined[name] = _any_of(own)
        else:
            joined[name] = [
                one for each in own for one in (each if isinstance(each, list) else [each])
            ]
    return joined


def _with_subject(reading: Reading, subjects: Subjects) -> Reading:
    asked = reading.asked
    parts = [
        [
            word
            for word in each
            if word in asked.surely_named or not subjects.is_a_way_of_asking(word)
        ]
        for each in asked.subjects
    ]
    parts = [_without_the_thing(each, subjects) for each in parts]
    # "Are the staff rude?" and "Are the staff friendly?" both ask how the staff are.
    if (
        asked.quality not in (None, *asked.surely_named)
        and asked.form is not Form.COUNT
        and subjects.side_of(f"It is {asked.quality}")
    ):
        plainer = [[word for word in each if word != asked.quality] for each in parts]
        parts = plainer if any(plainer) else parts
    if not any(parts) and asked.form is Form.COUNT and asked.is_of_mentions:
        parts = asked.subjects
    names = [_said_together(each, subjects) for each in parts if each]
    subject = " or ".join(dict.fromkeys(names)) or None
    if subject and asked.form is Form.COUNT and not (asked.kind or asked.is_of_mentions):
        # "How many found it dirty?" counts complaints, in whatever words.
        asked = replace(asked, kind=subjects.side_of(subject))
    return replace(reading, asked=asked, subject=subject)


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
