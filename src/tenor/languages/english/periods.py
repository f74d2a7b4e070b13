"""The stretches of time that a question names: "since June", "in Q3 2024", "last month"."""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from tenor.languages.english.words import blank

_MONTHS = [each.lower() for each in calendar.month_name[1:]]
_MONTH = "|".join(f"{each[:3]}(?:{each[3:]})?" for each in _MONTHS) + "|sept"
_YEAR = r"(?:19|20)\d\d"
_NTH = "first", "second", "third", "fourth"
_DAYS_IN = {"day": 1, "week": 7, "month": 30.4, "quarter": 91.3, "year": 365.25}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
# The first month and the length of each. The seasons are those of the north.
_PARTS_OF_A_YEAR = {
    **{f"q{at + 1}": (3 * at + 1, 3) for at in range(4)},
    **{f"{nth} quarter": (3 * at + 1, 3) for at, nth in enumerate(_NTH)},
    **dict.fromkeys(("h1", "first half"), (1, 6)),
    **dict.fromkeys(("h2", "second half"), (7, 6)),
    **{"spring": (3, 3), "summer": (6, 3), "autumn": (9, 3), "fall": (9, 3), "winter": (12, 3)},
    **{"early": (1, 4), "mid": (5, 4), "late": (9, 4)},
}
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()
_TIME = re.compile(
    r"(?:\b(?P<lead>since|from|after|before|prior to|until|till|through|up to|to|between|and|in"
    r"|during|for|of|over|on)\s+)?(?:the )?(?:(?P<edge>start|beginning|end) of )?\b(?:"
    rf"(?P<first_year>{_YEAR}) ?[-–] ?(?P<last_year>{_YEAR})"
    rf"|(?P<iso>{_YEAR}-\d\d(?:-\d\d)?)"
    rf"|(?:(?P<relative>this|last) )?(?:"
    rf"(?:(?P<before_month>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>{_MONTH})\b\.?"
    rf"(?: (?P<after_month>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (?:of )?(?P<month_year>{_YEAR}))?"
    rf"|(?P<part>{'|'.join(_PARTS_OF_A_YEAR)})(?:[- ](?:of )?(?P<part_year>{_YEAR}))?)"
    rf"|(?P<year>{_YEAR})"
    r"|(?P<so_far>year[- ]to[- ]date|ytd|(?<=(?:art|ing) of )the year)"
    rf"|(?P<which>this|last|past|latest) (?:(?P<many>\d+|{'|'.join(_NUMBERS)}) )?"
    rf"(?P<unit>{'|'.join(_DAYS_IN)})s?"
    r")(?![\w-]|\.\d)(?P<onwards> (?:onwards?|on\b|or later))?",
    re.IGNORECASE,
)
_LEADS_TO_A_SEASON = "in", "since", "during", "over", "before", "until"
_A_DAY = timedelta(1)


@dataclass(frozen=True)
class Stretch:
    since: date | None
    until: date | None
    ends: tuple["Stretch", ...] = ()
    """The two that were named, in "from May to July"."""


def stretches_in(
    question: str,
    latest: date,
    is_taken: Callable[[int, int], bool] = lambda *_: False,
    is_meant: Callable[[int, int], bool] = lambda *_: False,
) -> tuple[list[Stretch], str]:
    """Those, and the question with them blank. "June" and "last month" count back from `latest`.

    `is_taken` says whether the words from one offset to another are known to be something else,
    and `is_meant` whether they are known to be a time.
    """
    found = [
        each
        for each in _TIME.finditer(question)
        if _is_a_time(each, is_meant(*each.span())) and not is_taken(*each.span())
    ]
    # "June and July 2020" are both of that year, but "this June" has its own.
    years = [int(each["month_year"] or each["part_year"] or 0) for each in found]
    days = [
        _days(each, years[at] if each["relative"] else next(filter(None, years[at:]), 0), latest)
        for at, each in enumerate(found)
    ]
    stretches: list[Stretch] = []
    previous = ""
    for at, each in enumerate(found):
        own = Stretch(*days[at])
        lead = (each["lead"] or "").lower()
        closes = (previous, lead) == ("between", "and") or (
            previous in ("from", "since") and lead in ("to", "until", "till", "through")
        )
        if closes:
            opening = Stretch(*days[at - 1])
            stretches[-1] = Stretch(opening.since, own.until, (opening, own))
        elif each["first_year"]:
            ends = (Stretch(*_months(int(each[end]), 1, 12)) for end in ("first_year", "last_year"))
            stretches.append(Stretch(own.since, own.until, tuple(ends)))
        else:
            is_open = bool(each["onwards"]) or lead == "since"
            stretches.append(_stretch(lead, (each["edge"] or "").lower(), is_open, *days[at]))
        previous = lead
        question = question[: each.start()] + blank(each) + question[each.end() :]
    return stretches, question


def _is_a_time(found: re.Match[str], is_meant: bool) -> bool:
    """ "May", "mar" and "fall" are also verbs, and a day may not exist."""
    is_bare = not is_meant and not any(
        found[each] for each in ("lead", "relative", "month_year", "before_month", "after_month")
    )
    if is_bare and (found["month"] or "").lower() in ("may", "mar", "jan", "sep", "dec"):
        return False
    part = "" if found["part_year"] else (found["part"] or "").lower()
    is_dated = found["relative"] or (found["lead"] or "").lower() in _LEADS_TO_A_SEASON
    if part in ("early", "mid", "late") or (part in ("fall", "spring") and not is_dated):
        return False
    try:
        _days(found, 0, date(2000, 12, 31))
    except (ValueError, OverflowError):
        return False
    return True


def _stretch(lead: str, edge: str, is_open: bool, first: date, last: date) -> Stretch:
    if lead == "after" or (is_open and edge == "end"):
        return Stretch(last + _A_DAY, None)
    if is_open:
        return Stretch(first, None)
    if lead in ("before", "prior to"):
        return Stretch(None, first - _A_DAY)
    return Stretch(None if lead in ("until", "till", "up to") else first, last)


def _days(found: re.Match[str], year: int, latest: date) -> tuple[date, date]:
    if found["iso"]:
        parts = list(map(int, found["iso"].split("-")))
        return (date(*parts),) * 2 if len(parts) == 3 else _months(parts[0], parts[1], 1)
    if found["first_year"]:
        return date(int(found["first_year"]), 1, 1), date(int(found["last_year"]), 12, 31)
    if found["so_far"]:
        return _months(latest.year, 1, 12)
    if found["year"]:
        return _months(int(found["year"]), 1, 12)
    if found["unit"]:
        return _recent(found["which"].lower(), found["many"], found["unit"].lower(), latest)
    if found["month"]:
        month, length = [each[:3] for each in _MONTHS].index(found["month"][:3].lower()) + 1, 1
    else:
        month, length = _PARTS_OF_A_YEAR[found["part"].lower()]
    if not year:
        year = latest.year - (month > latest.month)
        # In July, "last summer" is a year ago.
        is_on = _months(year, month, length)[1] >= latest
        year -= is_on and (found["relative"] or "").lower() == "last"
    if day := found["before_month"] or found["after_month"]:
        return (date(year, month, int(day)),) * 2
    return _months(year, month, length)


def _recent(which: str, many: str | None, unit: str, latest: date) -> tuple[date, date]:
    if many or which == "past" or unit not in _MONTHS_IN:
        word = (many or "1").lower()
        count = int(word) if word.isdecimal() else _NUMBERS.index(word) + 1
        return latest - timedelta(round(count * _DAYS_IN[unit]) - 1), latest
    length = _MONTHS_IN[unit]
    start = (latest.year * 12 + latest.month - 1) // length * length - length * (which == "last")
    return _months(start // 12, start % 12 + 1, length)


def _months(year: int, first: int, count: int) -> tuple[date, date]:
    years, month = divmod(first - 1 + count, 12)
    return date(year, first, 1), date(year + years, month + 1, 1) - _A_DAY
