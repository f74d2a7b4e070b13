"""Read one date, in any usual spelling."""

import re
from datetime import date, timedelta

_MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, start=1)
    for name in names.split()
    for spelling in (name, name[:3], name[:4])
}
THREE_NUMBERS = re.compile(r"(?<![\d.])(\d{1,4})([-/. ]) ?(\d{1,2})(?:\2|,) ?(\d{1,4})(?!\d)")
YEARS = range(1900, 2101)
_DAY = r"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_MONTH = rf"(?<![^\W\d])(?P<month>{'|'.join(_MONTHS)})(?![^\W\d])"
_YEAR, _GAP = r"(?<!\d)(?P<year>\d{4}|\d\d)(?!\d)", r"[\s,./'’-]*(?:(?:de|of) )?"
# The parts have to stand together: the 4 of "Mar 2026 • 4 photos" is no day.
_WITH_A_NAMED_MONTH = [
    re.compile(_GAP.join(parts))
    for parts in (
        (_DAY, _MONTH, _YEAR),
        (_MONTH, _DAY, _YEAR),
        (r"(?P<year>\d{4})", _MONTH, _DAY + r"(?!\d)"),
        (_MONTH, r"(?P<year>\d{4})(?!\d)"),
        (r"(?P<year>\d{4})", _MONTH),
    )
]
_EXCEL_EPOCH = date(1899, 12, 30)


def read_date(spelling: str, order: str) -> date | None:
    """One date without its clock. `order` settles only what the spelling leaves open."""
    text = spelling.strip().lower().replace("年", "-").replace("月", "-")
    if match := THREE_NUMBERS.search(text):
        return in_order(match, "ymd" if len(match[1]) == 4 and order != "ydm" else order)
    if match := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(?:t?\d{6}z?)?", text):
        return _date(*match.groups())
    if match := re.fullmatch(r"([2-6]\d{4})(?:[.,]\d+)?", text):
        return _EXCEL_EPOCH + timedelta(int(match[1]))
    if match := re.fullmatch(r"(\d{4})[-/](\d\d?)|(\d\d?)[-/](\d{4})", text):
        return _date(match[1] or match[4], match[2] or match[3], 1)
    for pattern in _WITH_A_NAMED_MONTH:
        if match := pattern.search(text):
            return _date(match["year"], _MONTHS[match["month"]], match.groupdict().get("day", 1))
    return None


def in_order(numbers: re.Match[str], order: str) -> date | None:
    parts = dict(zip(order, numbers.group(1, 3, 4), strict=True))
    return _date(parts["y"], parts["m"], parts["d"])


def _date(year: str, month: str | int, day: str | int) -> date | None:
    number = int(year)
    if len(year) == 2:
        number += 2000 if number < 69 else 1900
    try:
        return date(number, int(month), int(day)) if number in YEARS else None
    except (ValueError, OverflowError):
        return None
