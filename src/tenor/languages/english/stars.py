"""The ratings that a question names: "one-star", "rated below 3", "thumbs up", "detractors"."""

import math
import re

from tenor.languages.english.words import blank

_NUMBERS = "zero one two three four five six seven eight nine ten".split()
_NUMBER = rf"(?:10|\d|{'|'.join(_NUMBERS)})"
_SEVERAL = rf"{_NUMBER}(?:-?(?:, ?| or | and | to | ?[-–/] ?){_NUMBER})*"
_UNDER, _OVER = "below|under|less than|fewer than", "above|over|more than"
_BOUND = rf"(?:(?P<under>{_UNDER}) |(?P<over>{_OVER}) |(?P<least>at least) |(?P<most>at most) )?"
_STARS = re.compile(
    rf"\b(?P<rated>(?:rated|rating of|ratings of|score of|scored|scores of)(?: it| us)? )?{_BOUND}"
    rf"(?P<numbers>{_SEVERAL})\b(?(rated)(?:[- ]stars?)?|(?:[- ]?stars?\b|\*|★))"
    r"(?: (?:or|and) (?:(?P<down>fewer|less|lower|below|worse)|(?P<up>more|higher|above|up"
    r"|better)))?"
    r"|\b(?:(?P<low>low(?:est|er)?|poor(?:ly)?)|high(?:est|er|ly)?|top)[- ]"
    r"(?:(?:ratings|scores)\b(?! than)|(?:rated|scoring|rating|star)(?= review)|(?=raters))",
    re.IGNORECASE,
)
_YES_OR_NO = re.compile(
    r"\b(?:(?P<rate>recommend\w* (?:rate|ratio|score|share|percentage)s?)"
    r"|(?P<no>thumbs?[- ]down|down[- ]?vot\w+|(?:not|never|\w+n['’]t) (?:\w+ ){0,2}recommend\w*)"
    r"|thumbs?[- ]up|up[- ]?vot\w+|recommend(?:s|ed|ing|ers)?)\b",
    re.IGNORECASE,
)
_ASKS_WHETHER = re.compile(r"(?i)\W*(?:do|does|did|would|will) (?!.*\b(?:who|that)\b).*")
_NPS_GROUPS = {"detractor": range(7), "passive": range(7, 9), "promoter": range(9, 11)}
_NPS_GROUP = re.compile(rf"\b({'|'.join(_NPS_GROUPS)})s?\b", re.IGNORECASE)
# The share of a scale, at either end, that is low or high.
_AN_END = 0.3


def ratings_in(
    question: str, scale: tuple[float, float], *, by_number: bool = False
) -> tuple[list[list[float]], str]:
    """The whole ratings that each mention stands for, and the question with them blank.

    `by_number` passes over "low ratings", for a question that asks how low they are.
    """
    every = [float(each) for each in range(math.floor(scale[0]), math.ceil(scale[1]) + 1)]
    found = (each for each in _STARS.finditer(question) if each["numbers"] or not by_number)
    return [_ratings(each, every) for each in found], _STARS.sub(blank, question)


def answers_in(question: str) -> tuple[list[list[float]], str]:
    """As `ratings_in`, where a rating is a yes or a no.

    "The recommend rate" stands for neither, and nor does "Do people recommend it?".
    """
    found = (
        each
        for each in _YES_OR_NO.finditer(question)
        if not (each["rate"] or _ASKS_WHETHER.fullmatch(question, 0, each.start()))
    )
    return [[float(not each["no"])] for each in found], _YES_OR_NO.sub(blank, question)


def nps_groups_in(question: str) -> tuple[list[list[float]], str]:
    """As `ratings_in`, for scores from 0 to 10."""
    found = (_NPS_GROUPS[each.lower()] for each in _NPS_GROUP.findall(question))
    return [list(map(float, each)) for each in found], _NPS_GROUP.sub(blank, question)


def _ratings(found: re.Match[str], every: list[float]) -> list[float]:
    if not found["numbers"]:
        reach = _AN_END * (every[-1] - every[0])
        return [each for each in every if abs(each - every[0 if found["low"] else -1]) <= reach]
    words = re.findall(_NUMBER, found["numbers"].lower())
    named = [float(word if word.isdecimal() else _NUMBERS.index(word)) for word in words]
    low, high = min(named), max(named)
    if found["under"] or found["most"] or found["down"]:
        return [each for each in every if each <= high - bool(found["under"])] or named
    if found["over"] or found["least"] or found["up"]:
        return [each for each in every if each >= low + bool(found["over"])] or named
    is_range = re.search(r" to |[-–] ?\d", found["numbers"])
    return [each for each in every if low <= each <= high] or named if is_range else named
