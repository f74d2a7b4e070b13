"""The stretches of time that a question names: "since June", "in Q3 2024", "last month"."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, timedelta

_MONTHS = [each.lower() for each in calendar.month_name[1:]]
_MONTH = "|".join(f"{each[:3]}(?:{each[3:]})?" for each in _MONTHS) + "|sept"
_YEAR = r"(?:19|20)\d\d"
_DAYS_IN = {"day": 1, "week": 7, "month": 30.4, "quarter": 91.3, "year": 365.25}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()
_TIME = re.compile(
    r"(?:\b(?P<lead>since|from|after|before|prior to|until|till|through|up to|to|between|and|in"
    r"|during|for|of|over|on)\s+)?(?:the )?(?:(?P<edge>start|beginning|end) of )?\b(?:"
    rf"(?P<iso>{_YEAR}-\d\d(?:-\d\d)?)"
    rf"|(?:(?P<before_month>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>{_MONTH})\b\.?"
    rf"(?: (?P<after_month>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? (?:of )?(?P<month_year>{_YEAR}))?"
    rf"|(?:q(?P<quarter>[1-4])|(?P<nth>first|second|third|fourth) (?P<part>quarter|half))"
    rf"(?: (?:of )?(?P<part_year>{_YEAR}))?"
    rf"|(?P<year>{_YEAR})"
    rf"|(?P<which>this|last|past|latest) (?:(?P<many>\d+|{'|'.join(_NUMBERS)}) )?"
    rf"(?P<unit>{'|'.join(_DAYS_IN)})s?"
    r")(?![\w-]|\.\d)(?P<onwards> (?:onwards?|on\b|or later))?",
    re.IGNORECASE,
)
_A_DAY = timedelta(1)


@dataclass(frozen=True)
class Stretch:
    since: date | None
    until: date | None


def stretches_in(question: str, latest: date) -> tuple[list[Stretch], str]:
    """Those, and the question without them. "June" and "last month" count back from `latest`."""
    question = re.sub(rf"\b({_YEAR}) ?[-–] ?({_YEAR})\b", r"from \1 to \2", question)
    found = [each for each in _TIME.finditer(question) if _is_a_time(each)]
    # "June and July 2020" are both of that year.
    years = [int(each["month_year"] or each["part_year"] or 0) for each in found]
    stretches: list[Stretch] = []
    previous = ""
    for at, each in enumerate(found):
        first, last = _days(each, next(filter(None, years[at:]), None), latest)
        lead = (each["lead"] or "").lower()
        closes = (previous, lead) == ("between", "and") or (
            previous in ("from", "since") and lead in ("to", "until", "till", "through")
        )
        if closes:
            stretches[-1] = Stretch(stretches[-1].since, last)
        else:
            is_open = bool(each["onwards"]) or lead == "since"
            stretches.append(_stretch(lead, (each["edge"] or "").lower(), is_open, first, last))
        previous = lead
    for each in reversed(found):
        question = f"{question[: each.start()]} {question[each.end() :]}"
    return stretches, question


def _is_a_time(found: re.Match[str]) -> bool:
    """ "May" and "mar" are also verbs, and a day may not exist."""
    is_bare = not any(found[each] for each in ("lead", "month_year", "before_month", "after_month"))
    if is_bare and (found["month"] or "").lower() in ("may", "mar", "jan", "sep", "dec"):
        return False
    try:
        _days(found, None, date(2000, 12, 31))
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


def _days(found: re.Match[str], year: int | None, latest: date) -> tuple[date, date]:
    if found["iso"]:
        parts = list(map(int, found["iso"].split("-")))
        return (date(*parts),) * 2 if len(parts) == 3 else _months(parts[0], parts[1], 1)
    if found["year"]:
        return _months(int(found["year"]), 1, 12)
    if found["unit"]:
        return _recent(found["which"].lower(), found["many"], found["unit"].lower(), latest)
    if found["month"]:
        month, length = [each[:3] for each in _MONTHS].index(found["month"][:3].lower()) + 1, 1
    else:
        nth = found["quarter"] or "fi se th fo".split().index(found["nth"][:2].lower()) + 1
        length = 6 if (found["part"] or "").lower() == "half" else 3
        month = (int(nth) - 1) * length + 1
    year = year or latest.year - (month > latest.month)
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
    last = first + count - 1
    return date(year, first, 1), date(year, last, calendar.monthrange(year, last)[1])
