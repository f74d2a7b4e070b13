"""A question as the filters that it names and the figures that it wants."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from tenor.analysis.asking.asked import Asked
from tenor.analysis.asking.groups import Grouping
from tenor.analysis.asking.scope import Given, any_of, narrowed, scope_of
from tenor.analysis.asking.subject_words import sought_in
from tenor.analysis.asking.subjects import Subjects
from tenor.analysis.asking.tagger import Form, Role
from tenor.analysis.summary import Summary
from tenor.corpus.names import words
from tenor.languages.english.words import content_words, stemmed, stems
from tenor.models.embedder import EMBEDDER

GRAINS = ("year", "quarter", "month", "week", "day")
BY_VERDICT = ("rating", "sentiment")
_DAYS = {"since", "until"}
_SAID_SO, _LIKE_ITS_KIND = 3, 0.52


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
    least_size: int | None = None
    """Of those, in reviews."""
    counted: Given = field(default_factory=dict)
    """The ratings or sentiments whose share it compares."""
    set_aside: str | None = None
    """A subject whose points it does not want to hear of."""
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
        if self.subject and " " in self.subject.replace(" or ", "") and not asked.is_of_mentions:
            # Few writers use just the asker's words for a thing that takes several.
            return False
        # There is one filter by words, which a name may have taken.
        return bool(self.subject and not asked.kind and counts and "mentioning" not in self.scope)

    @property
    def lists_points(self) -> bool:
        """Whether it wants what is said, and no comparison or figure of its own."""
        form = self.asked.form
        is_open = form is Form.OPINION or (form is Form.REASONS and not self.subject)
        return is_open and not (self.sides or self.asked.compares)

    @property
    def named(self) -> Given:
        """The filter for the statements that it is about."""
        return {"mentioning" if self.is_by_words else "about": self.subject} if self.subject else {}


def read_question(
    asked: Asked, summary: Summary, groupings: list[Grouping], subjects: Subjects
) -> Reading:
    scope = scope_of(asked, summary, groupings)
    subject, name, set_aside = sought_in(scope.asked, subjects)
    filters = scope.filters | ({"mentioning": name} if name else {})
    reading = Reading(scope.asked, filters, subject, scope.sides, set_aside=set_aside)
    if reading.asked.form is Form.RANKING:
        across = _ranked(reading.among, groupings, subjects)
        lacks = None if across else _no_column(scope.asked)
        reading = replace(reading, across=across, least_size=scope.least_size, lacks=lacks)
    used = {name for each in (scope.filters, *scope.sides) for name in each}
    needs_dates = used & _DAYS or asked.form is Form.CHANGE or reading.across in GRAINS
    if needs_dates and not summary.get("date_range"):
        return replace(reading, lacks="dates")
    if ("rating" in used or asked.form is Form.RATING) and not summary["rating_scale"]:
        return replace(reading, lacks="ratings")
    if scope.unknown_time:
        return replace(reading, lacks=f"date for {scope.unknown_time!r}. Name a day or a month")
    return _with_counted_ratings(reading)


def following(first: Reading, second: Reading, leader: Given) -> Reading | None:
    """A second question takes from the first what it does not name itself.

    `leader` is what came first, if the first is a ranking: "Which branch is worst, and why?".
    None if the first one's answer will do: a comparison says why, and an opinion how many.
    """
    own, form = second.scope | second.counted, second.asked.form
    is_explained = first.sides and first.asked.form in (Form.CHANGE, Form.OPINION)
    is_bare = not (own or second.sides or second.subject or second.asked.kind)
    if is_explained and is_bare and form in (Form.REASONS, Form.OPINION):
        return None
    if is_bare and form is Form.COUNT and first.subject and first.asked.form is Form.OPINION:
        return None
    if form is Form.RANKING and first.across and not second.asked.phrases(Role.RANKED):
        second = replace(second, across=first.across, lacks=None)
    scope = narrowed(first.scope | first.counted, {} if second.across else leader)
    sides = second.sides
    is_alike = (form is Form.CHANGE) == (first.asked.form is Form.CHANGE)
    if is_alike and not (own or sides or second.across):
        sides = first.sides
    elif first.asked.form is not Form.CHANGE:
        scope = narrowed(scope, any_of(first.sides))
    if any(_DAYS & each.keys() for each in (own, *sides)):
        scope = {name: each for name, each in scope.items() if name not in _DAYS}
    subject = second.subject or first.subject
    if second.asked.compares and first.subject and subject != first.subject:
        subject = f"{first.subject} or {subject}"
    whole = replace(second, scope=narrowed(scope, own), sides=sides, subject=subject, counted={})
    return _with_counted_ratings(whole)


def _with_counted_ratings(reading: Reading) -> Reading:
    """ "Which shop has most one-star reviews?" counts those, and does not look only at them."""
    counted = {name: each for name, each in reading.scope.items() if name in BY_VERDICT}
    form = reading.asked.form
    is_compared = form in (Form.RANKING, Form.CHANGE) or (reading.sides and form is Form.COUNT)
    if reading.subject or reading.asked.kind or not is_compared:
        return reading
    scope = {name: each for name, each in reading.scope.items() if name not in BY_VERDICT}
    return replace(reading, scope=scope, counted=counted)


def _ranked(among: str, groupings: list[Grouping], subjects: Subjects) -> Grouping | str | None:
    own = stems(among.lower().split())
    for grain in GRAINS:
        if stems([grain]) <= own:
            return grain
    rest = {each for each in content_words(among) if not subjects.is_the_thing(each)}
    for grouping in groupings:
        values = " ".join(map(words, grouping.values[:200]))
        if stems(list(rest)) <= stems(f"{words(grouping.column)} {values}".split()):
            return grouping
    return next((each for each in groupings if _are_such(each.values[:20], among, subjects)), None)


def _are_such(names: list[str], kind: str, subjects: Subjects) -> bool:
    """Whatever their column is called: writers speak of "the Delta airline", or Paris is a city."""
    [noun] = stemmed(kind.lower().split()[-1:])
    spelled = "|".join(pl.escape_regex(each) for each in names)
    if subjects.sample["quote"].str.contains(rf"(?i)\b(?:{spelled}) {noun}").sum() >= _SAID_SO:
        return True
    wanted, *own = EMBEDDER([kind, *map(words, names)])
    return bool(np.median(np.array(own) @ wanted) >= _LIKE_ITS_KIND)


def _no_column(asked: Asked) -> str:
    ranked = asked.phrases(Role.RANKED)
    return f"column for {ranked[0]!r}" if ranked else "column of such groups"
