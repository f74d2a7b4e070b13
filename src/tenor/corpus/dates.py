"""Read dates in any usual spelling, with one order of day and month for a whole column."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

import polars as pl

from tenor.corpus.frames import as_strings
from tenor.corpus.names import quoted
from tenor.errors import InputError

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
_CLOCK = (
    r"(?i)(?:T|\b)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[ap]\.?m\b\.?)?"
    r"(?:\s*(?:Z\b|UTC|GMT))?(?:\s*[+-]\d\d?(?::?\d\d)?\b)?"
)
_THREE_NUMBERS = re.compile(r"(?<![\d.])(\d{1,4})([-/. ]) ?(\d{1,2})(?:\2|,) ?(\d{1,4})(?!\d)")
_YEARS = range(1900, 2101)
_EXCEL_EPOCH = date(1899, 12, 30)


class AmbiguousDatesError(InputError):
    """The values do not settle whether the day or the month comes first."""


def parse_dates(column: pl.Series, source: str, date_format: str | None = None) -> pl.Series:
    """Dates as written, whatever the time zone; null where one cannot be read."""
    if column.dtype in (pl.Date, pl.Datetime):
        return column.dt.date()
    if column.dtype.is_numeric() and not date_format:
        unix = _from_unix_time(column)
        if unix.null_count() == column.null_count():
            return unix.alias(column.name)
    spellings = as_strings(column).str.strip_chars()
    order = _order_in(date_format) if date_format else None
    unix = _from_unix_time(spellings.str.replace(",", "."))
    # Without the clock, a column has only as many distinct values as it has days.
    days = spellings.set(unix.is_not_null(), None).str.replace(_CLOCK, " ").str.slice(0, 100)
    distinct = days.drop_nulls().unique(maintain_order=True).to_list()
    order = order or _order_of(distinct, column.name, source)
    read = {day: read_date(day, order) for day in distinct}
    dates = days.replace_strict(read, default=None, return_dtype=pl.Date) if read else unix
    dates = dates.fill_null(unix)
    if date_format and "%" in date_format:
        dates = _by_format(spellings, date_format).fill_null(dates)
    return dates.alias(column.name)


def _from_unix_time(values: pl.Series) -> pl.Series:
    """Seconds, or their thousandths, millionths or billionths, from 1973 to 2100."""
    number = pl.first().cast(pl.Float64, strict=False)
    seconds = pl.coalesce(
        pl.when((number / unit).is_between(1e8, 4.1e9)).then(number / unit)
        for unit in (1, 1e3, 1e6, 1e9)
    )
    days = (seconds // 86_400).cast(pl.Int32).cast(pl.Date)
    return values.to_frame().lazy().select(days).collect().to_series()


def _by_format(spellings: pl.Series, date_format: str) -> pl.Series:
    try:
        dates = spellings.str.to_date(date_format, strict=False)
    except pl.exceptions.PolarsError as error:
        raise _bad_format(date_format) from error
    return dates.set(dates.dt.year() < _YEARS.start, None)


def _bad_format(date_format: str) -> InputError:
    return InputError(
        f"--date-format {date_format!r} is not a date format.\n"
        "Give the order of day, month and year, as in %d/%m/%Y or MM/DD/YYYY."
    )


def _order_in(date_format: str) -> str:
    codes = re.findall(r"%-?([deYymbB])", date_format.replace("%F", "%Y%m%d"))
    letters = "".join(codes).lower().translate(str.maketrans("eb", "dm"))
    order = "".join(dict.fromkeys(letters or re.findall("[dmy]", date_format.lower())))
    if not letters and not re.fullmatch(r"[dmyhs\W]+", date_format.lower()):
        raise _bad_format(date_format)
    if order in ("dmy", "mdy", "ymd"):
        return order
    if letters:
        return "ymd"
    raise _bad_format(date_format)


def _order_of(spellings: Iterable[str], column: str, source: str) -> str:
    only: dict[str, str] = {}
    either = []
    for spelling in spellings:
        numbers = _THREE_NUMBERS.search(spelling)
        if not numbers or len(numbers[1]) == 4:
            continue
        day_first, month_first = (_in_order(numbers, order) for order in ("dmy", "mdy"))
        if day_first and month_first:
            either += [spelling.strip()] if day_first != month_first else []
        elif day_first or month_first:
            only.setdefault("dmy" if day_first else "mdy", spelling.strip())
    if len(only) == 1:
        return next(iter(only))
    # Dots always follow the day, and a comma before the year always follows month and day.
    if not only and all(re.search(r"\d\. ?\d+\.", spelling) for spelling in either):
        return "dmy"
    if not only and all(re.search(r"\d \d+,", spelling) for spelling in either):
        return "mdy"
    if only:
        problem = f"the day comes first in {quoted(only['dmy'])} but not in {quoted(only['mdy'])}"
    else:
        problem = f"{quoted(either[0])} could have the day or the month first"
    raise AmbiguousDatesError(
        f"In column {column!r} of {source}, {problem}.\n"
        "Choose with --date-format %d/%m/%Y or --date-format %m/%d/%Y, "
        "or do without dates with --date none."
    )


def read_date(spelling: str, order: str) -> date | None:
    """One date without its clock. `order` settles only what the spelling leaves open."""
    text = spelling.strip().lower().replace("年", "-").replace("月", "-")
    if match := _THREE_NUMBERS.search(text):
        return _in_order(match, "ymd" if len(match[1]) == 4 else order)
    if match := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(?:t?\d{6}z?)?", text):
        return _date(*match.groups())
    if match := re.fullmatch(r"([2-6]\d{4})(?:[.,]\d+)?", text):
        return _EXCEL_EPOCH + timedelta(int(match[1]))
    if match := re.fullmatch(r"(\d{4})[-/](\d\d?)|(\d\d?)[-/](\d{4})", text):
        return _date(match[1] or match[4], match[2] or match[3], 1)
    months = [_MONTHS[word] for word in re.findall(r"[^\W\d]+", text) if word in _MONTHS]
    found = re.findall(r"\d+", text)
    if months and len(found) == 2:
        day, year = reversed(found) if len(found[0]) == 4 else found
        return _date(year, months[-1], day)
    if months and len(found) == 1 and len(found[0]) == 4:
        return _date(found[0], months[-1], 1)
    return None


def _in_order(numbers: re.Match[str], order: str) -> date | None:
    parts = dict(zip(order, numbers.group(1, 3, 4), strict=True))
    return _date(parts["y"], parts["m"], parts["d"])


def _date(year: str, month: str | int, day: str | int) -> date | None:
    number = int(year)
    if len(year) == 2:
        number += 2000 if number < 69 else 1900
    try:
        return date(number, int(month), int(day)) if number in _YEARS else None
    except (ValueError, OverflowError):
        return None
