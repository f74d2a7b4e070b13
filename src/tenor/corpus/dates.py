"""Read a column of dates, with one order of day, month and year for all of it."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

import polars as pl

from tenor.corpus.days import THREE_NUMBERS, YEARS, in_order, read_date
from tenor.corpus.frames import as_strings
from tenor.corpus.names import counted, quoted
from tenor.errors import InputError

_CLOCK = (
    r"(?i)(?:T|\b)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[ap]\.?m\b\.?)?"
    r"(?:\s*(?:Z\b|UTC|GMT))?(?:\s*[+-]\d\d?(?::?\d\d)?\b)?"
)
# The zeros and the ends of programs' calendars, which they write where there is no date.
_PLACEHOLDERS = [
    *(date(year, 1, 1) for year in (1900, 1901, 1904, 1970, 1980, 2000, 2001, 2099, 2100)),
    *(date(year, 12, 31) for year in (1969, 1999, 2000, 2099)),
]
_APART = timedelta(days=3 * 366)
_MOST_CONTRADICTED = 0.02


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
    if date_format:
        _check_format(date_format, days.filter(dates.is_null()), dates, column.name, source)
    return dates.alias(column.name)


def placeholders(dates: pl.Series) -> pl.Series:
    """Which dates stand for a missing one. Among its neighbours, 1 January 2000 is a real day."""
    is_impossible = ~dates.dt.year().is_between(YEARS.start, YEARS.stop - 1)
    distinct = dates.filter(~is_impossible).unique()
    is_usual = distinct.is_in(_PLACEHOLDERS)
    others = distinct.filter(~is_usual)
    apart = [
        day
        for day in distinct.filter(is_usual)
        if not others.is_between(day - _APART, day + _APART).any()
    ]
    return is_impossible | dates.is_in(pl.Series(apart, dtype=pl.Date).implode())


def _check_format(
    date_format: str, unread: pl.Series, dates: pl.Series, column: str, source: str
) -> None:
    """Where many dates do not fit a format, those that happen to fit are misread too."""
    dated = [
        spelling
        for spelling in unread.drop_nulls().unique(maintain_order=True)
        if any(read_date(spelling, order) for order in ("dmy", "mdy", "ymd"))
    ]
    count = int(unread.is_in(dated).sum()) if dated else 0
    if count > _MOST_CONTRADICTED * (count + dates.count()):
        raise InputError(
            f"--date-format {date_format} does not fit {counted(count, 'date')} in column "
            f"{column!r} of {source}, such as {quoted(dated[0].strip())}.\n"
            "Give the order that they have, or leave --date-format out."
        )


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
    return dates.set(dates.dt.year() < YEARS.start, None)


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
    if order in ("dmy", "mdy", "ymd", "ydm"):
        return order
    if letters:
        return "ymd"
    raise _bad_format(date_format)


def _has_year_first(spellings: Sequence[str], column: str, source: str) -> bool:
    """In 25-03-01 either end may be the year, and it is the end that varies less."""
    found = [match for match in map(THREE_NUMBERS.search, spellings) if match]
    short = [match for match in found if len(match[1]) == len(match[4]) == 2]
    fitting = [match for match in short if in_order(match, "ymd")]
    if not short or len(fitting) < 0.95 * len(found):
        return False
    if not any(in_order(match, order) for match in short for order in ("dmy", "mdy")):
        return True
    first, last = ({int(match[at]) for match in fitting} for at in (1, 4))
    first_spread, last_spread = max(first) - min(first), max(last) - min(last)
    # Months are dated by their first day, and few programs put a year first without hyphens.
    if first == {1} or first_spread > last_spread or (last_spread < 2 and short[0][2] != "-"):
        return False
    if last_spread >= max(12, 3 * first_spread):
        return True
    raise AmbiguousDatesError(
        f"In column {column!r} of {source}, {quoted(short[0][0])} could have the year first or "
        "last.\nChoose with --date-format %y-%m-%d, %d-%m-%y or %m-%d-%y, "
        "or do without dates with --date none."
    )


def _order_of(spellings: Sequence[str], column: str, source: str) -> str:
    if _has_year_first(spellings, column, source):
        return "ymd"
    only: dict[str, str] = {}
    either = []
    for spelling in spellings:
        numbers = THREE_NUMBERS.search(spelling)
        if not numbers or len(numbers[1]) == 4:
            continue
        day_first, month_first = (in_order(numbers, order) for order in ("dmy", "mdy"))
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
