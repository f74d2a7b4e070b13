"""Find the groups that name no cause: verdicts on the whole, and vague complaints."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from tenor.analysis.points.grouping import Group
from tenor.analysis.points.naming import wordings
from tenor.analysis.points.sampling import PROBLEMS
from tenor.languages.english.grammar import POINTED_AT, THE_WHOLE
from tenor.languages.english.words import STOP_WORDS
from tenor.opinions.decoding import sigmoid
from tenor.statements.model import Read, vagueness

# A noun names the whole if this share of all statements has it, and so many of those point at it.
_OFTEN, _POINTED = 0.02, 0.05
_JUDGED = 10
# A group is vague if, over its central wordings, the mean chance of that and so many times the mean
# chance of a verdict add up to this.
_VERDICT_WEIGHT, _VAGUE = 2, 0.7


def with_vagueness(groups: Sequence[Group], read: Read) -> list[Group]:
    """A complaint that "the service is poor" has a theme, but tells nobody what to fix."""
    said = [
        (at, text)
        for at, group in enumerate(groups)
        if group.pool == PROBLEMS and not group.code
        for text in wordings(group.members.head(2 * _JUDGED))
    ]
    phrases, owners = read([text for _, text in said]), np.array([at for at, _ in said], np.intp)
    scores = sigmoid(vagueness(phrases.vectors)) + _VERDICT_WEIGHT * sigmoid(phrases.as_verdict)
    excess = np.bincount(owners, scores - _VAGUE, len(groups)).round(4)
    return [replace(group, is_vague=bool(excess[at] > 0)) for at, group in enumerate(groups)]


def with_verdicts(groups: Sequence[Group], sample: pl.DataFrame, read: Read) -> list[Group]:
    """In reviews of lounges, "the lounge is terrible" names no cause."""
    whole = re.compile(rf"(?i)\b(?:{'|'.join([THE_WHOLE, *_names_for_the_whole(sample)])})s?\b")
    said = [
        (at, whole.sub(THE_WHOLE, text))
        for at, group in enumerate(groups)
        for text in wordings(group.members.head(_JUDGED))
        if whole.search(text) and not group.code
    ]
    is_verdict = read([text for _, text in said]).as_verdict > 0
    votes = Counter(at for (at, _), yes in zip(said, is_verdict, strict=True) if yes)
    return [
        replace(group, is_verdict=votes[at] >= min(len(group.members), _JUDGED) / 2)
        for at, group in enumerate(groups)
    ]


def _names_for_the_whole(sample: pl.DataFrame) -> list[str]:
    """People write "this lounge" of what they review, and "the food" of its parts."""
    quotes = sample["quote"].str.to_lowercase()
    pointed = quotes.str.extract(POINTED_AT).drop_nulls()
    counts = pointed.filter(~pointed.is_in(STOP_WORDS)).value_counts(name="times")
    commonest = counts.sort("times", "quote", descending=True).head(3).iter_rows()
    uses = (
        (noun, times, int(quotes.str.contains(rf"\b{noun}s?\b").sum())) for noun, times in commonest
    )
    return [
        noun
        for noun, times, used in uses
        if used >= _OFTEN * len(quotes) and times >= max(_POINTED * used, 3)
    ]
