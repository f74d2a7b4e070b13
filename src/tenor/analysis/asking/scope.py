"""The reviews that a question is about, and those that it sets against each other."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from tenor.analysis.asking.asked import Asked
from tenor.analysis.asking.groups import Grouping, Named, groups_in
from tenor.analysis.asking.tagger import Form, Role
from tenor.analysis.summary import Summary
from tenor.languages.english.cues import AN_EVENT, LEAST_SIZE, LEAVES_A_REVIEW, THAN_BEFORE, mood_in
from tenor.languages.english.periods import Stretch, stretches_in
from tenor.languages.english.stars import answers_in, nps_groups_in, ratings_in
from tenor.languages.english.words import blank, content_words

# The fields of `Filters` as a user gives them, which JSON can hold.
Given = dict[str, Any]
_ANOTHER_SENTENCE = re.compile(r"[.!] +\w")


@dataclass(frozen=True)
class Scope:
    asked: Asked
    """Without the words that became filters."""
    filters: Given
    sides: list[Given]
    unknown_time: str | None
    """One that no calendar has: "since the merger"."""
    least_size: int | None
    """Of the groups that it ranks, in reviews."""


def scope_of(asked: Asked, summary: Summary, groupings: list[Grouping]) -> Scope:
    days = summary.get("date_range")
    groups, rest = groups_in(asked, groupings)
    size = LEAST_SIZE.search(f"{rest} {asked.chatter}") if asked.form is Form.RANKING else None
    rest = LEAST_SIZE.sub(blank, rest) if size else rest
    verdicts, rest = _verdicts_in(LEAVES_A_REVIEW.sub(blank, rest), asked, summary)
    # "Spring" and "March" may be what a question is about.
    latest = date.fromisoformat(days[1]) if days else date.today()
    stretches, rest = stretches_in(rest, latest, asked.is_of_the_subject, asked.is_a_time)
    left, unknown = _with_other_times(asked.left_in(rest), asked)
    if left.form is Form.OPINION and left.compares and len(stretches) == 1 and len(groups) < 2:
        left = replace(left, form=Form.CHANGE)
    if left.form is Form.CHANGE and stretches:
        # "The app came out in May. What changed after the launch?"
        stretches, unknown = _before_and_after(stretches, rest), None
    periods = list(map(_period, stretches))
    choices = [*_by_grouping(groups), periods, verdicts]
    # Whatever is named twice is compared. For a change, that is the periods.
    candidates = [periods] if left.form is Form.CHANGE else choices
    sides = next((each for each in candidates if len(each) > 1), [])
    filters: Given = {}
    for alternatives in choices:
        if alternatives is not sides:
            filters = narrowed(filters, any_of(alternatives))
    least = int((size[1] or size[2]).replace(",", "")) if size else None
    return Scope(left, filters, sides, unknown, least)


def _verdicts_in(text: str, asked: Asked, summary: Summary) -> tuple[list[Given], str]:
    """The ratings that it names, or else the sentiments."""
    scale = summary["rating_scale"] or (1, 5)
    ratings, text = ratings_in(text, scale, by_number=asked.is_of_ratings)
    moods, text = mood_in(text)
    more: list[list[float]] = []
    if summary.get("is_yes_no"):
        # Each writer has said which side the review is on.
        more, text = answers_in(text)
        more = [] if asked.is_of_ratings else more or [[float(e == "positive")] for e in moods]
    elif summary.get("nps"):
        more, text = nps_groups_in(text)
    if ratings := ratings + more:
        return [{"rating": each} for each in ratings], text
    return [{"sentiment": each} for each in moods], text


def _with_other_times(left: Asked, whole: Asked) -> tuple[Asked, str | None]:
    """The question, and any time in it of which no word could be read as a date.

    An event becomes a name to look for, unless the question is what changed at it.
    """
    for phrase in filter(content_words, left.phrases(Role.TIME)):
        start = left.text.index(phrase)
        is_in_a_lead_in = _ANOTHER_SENTENCE.search(left.text, start)
        if phrase in whole.phrases(Role.TIME):
            is_an_event = bool(AN_EVENT.match(phrase))
            if left.form is Form.CHANGE or not (is_in_a_lead_in or is_an_event):
                return left, phrase
        else:
            # The rest of it was a date. "Black Friday 2020" is not all of 2020.
            is_an_event = any(each.istitle() and content_words(each) for each in phrase.split())
        if is_an_event and not is_in_a_lead_in:
            first = start + bool(AN_EVENT.match(phrase))
            words = (
                replace(each, role=Role.NAME) if first <= each.start < start + len(phrase) else each
                for each in left.words
            )
            left = replace(left, words=tuple(words))
    return left, None


def narrowed(filters: Given, more: Given) -> Given:
    both = filters | more
    if "where" in filters and "where" in more:
        both["where"] = filters["where"] | more["where"]
    for name, later in ("since", max), ("until", min):
        if name in filters and name in more:
            both[name] = later(filters[name], more[name])
    return both


def _by_grouping(groups: list[Named]) -> list[list[Given]]:
    """Groups of one column are alternatives, and those of different columns all have to hold."""
    by_column: dict[str, list[Given]] = {}
    for each in groups:
        own = by_column.setdefault(each.grouping.column, [])
        own += [given] if (given := each.grouping.filters(each.values)) not in own else []
    return list(by_column.values())


def _period(stretch: Stretch) -> Given:
    days = {"since": stretch.since, "until": stretch.until}
    return {name: day.isoformat() for name, day in days.items() if day}


def _before_and_after(stretches: list[Stretch], rest: str) -> list[Stretch]:
    """A change needs two periods, the earlier first."""
    if len(stretches) > 1:
        return sorted(stretches, key=lambda each: each.since or date.min)
    [only], day = stretches, timedelta(1)
    if only.ends and not THAN_BEFORE.search(rest):
        return list(only.ends)
    if only.since:
        return [Stretch(None, only.since - day), only]
    return [only, Stretch(only.until and only.until + day, None)]


def any_of(alternatives: list[Given]) -> Given:
    if len(alternatives) < 2:
        return alternatives[0] if alternatives else {}
    joined: Given = {}
    for name in alternatives[0]:
        own = [each[name] for each in alternatives if name in each]
        if name in ("since", "until"):
            joined[name] = (min if name == "since" else max)(own)
        elif name == "where":
            joined[name] = any_of(own)
        else:
            joined[name] = [
                one for each in own for one in (each if isinstance(each, list) else [each])
            ]
    return joined
