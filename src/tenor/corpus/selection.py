"""Select the rows that --where, --since and --until ask for."""

import calendar
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime

import numpy as np
import polars as pl

from tenor.corpus.conversations import names_a_speaker, staff_values
from tenor.corpus.corpus import Corpus
from tenor.corpus.days import read_date
from tenor.corpus.frames import as_strings
from tenor.corpus.names import counted, listed, quoted
from tenor.corpus.ratings import read_rating
from tenor.errors import InputError

Where = Mapping[str, object] | Sequence[str]
Day = str | date


def conditions_of(where: Where | None) -> dict[str, list[str]]:
    """The values asked of each column. A row needs one of the values of every column."""
    if isinstance(where, Mapping):
        return {
            column: [str(v) for v in (value if isinstance(value, list | tuple | set) else [value])]
            for column, value in where.items()
        }
    conditions: dict[str, list[str]] = {}
    for condition in [where] if isinstance(where, str) else where or ():
        column, equals, value = condition.partition("=")
        if not equals or not column.strip() or column.endswith(("<", ">", "!")):
            raise InputError(
                f"--where {quoted(condition)} is not a column and a value.\n"
                "Write it as COL=VALUE, as in --where brand=Acme."
            )
        conditions.setdefault(column.strip().casefold(), []).append(value)
    return conditions


def select(
    corpus: Corpus, conditions: Mapping[str, list[str]], since: Day | None, until: Day | None
) -> Corpus:
    masks = [_matching(corpus, column, values) for column, values in conditions.items()]
    notes = []
    if since or until:
        dates = corpus.role("date")
        if dates is None:
            raise InputError(
                f"--since and --until need dates, and none were found in {corpus.name}.\n"
                "Name their column with --date."
            )
        masks.append(_within(dates, since, until, corpus.name))
        if dates.null_count():
            notes.append(f"Left out {counted(dates.null_count(), 'record')} with no date.")
    if not masks:
        return corpus
    keep = pl.select(pl.all_horizontal(masks).fill_null(False)).to_series()
    if not keep.any():
        raise InputError(
            f"No record of {corpus.name} meets all the conditions at once.\n"
            "Loosen --where, --since or --until."
        )
    notes.append(f"Selected {int(keep.sum()):,} of {counted(len(corpus), 'record')}.")
    return replace(corpus.filter(keep, *notes), is_selection=True)


def without_staff(corpus: Corpus) -> Corpus:
    """Where each row is a message and a column says whose, only the customers' rows."""
    for name in filter(names_a_speaker, corpus.other_columns):
        cells = as_strings(corpus.parts.column(name))
        if staff := staff_values(name, cells.drop_nulls().unique().sort().head(20).to_list()):
            keep = ~cells.is_in(staff).fill_null(False)
            count = counted(int((~keep).sum()), "message")
            return corpus.filter(keep, f"Left out {count} whose {name!r} is {listed(staff)}.")
    return corpus


def sampled(corpus: Corpus, count: int | None) -> Corpus:
    """Random records, the same ones each time."""
    if count is None or count >= len(corpus):
        return corpus
    keep = np.zeros(len(corpus), bool)
    keep[np.random.default_rng(0).choice(len(corpus), count, replace=False)] = True
    return replace(corpus.filter(pl.Series(keep)), is_selection=True)


def _matching(corpus: Corpus, name: str, values: Sequence[str]) -> pl.Series:
    try:
        column = corpus.column(name)
    except InputError:
        if (by_role := corpus.role(name.casefold())) is None:
            raise
        column = by_role
    cells = as_strings(column).fill_null("").str.strip_chars()
    mask = cells.str.to_lowercase().is_in([value.strip().lower() for value in values])
    if column.dtype.is_float():
        numbers = [rating[0] for value in values if (rating := read_rating(value))]
        mask |= column.cast(pl.Float64).is_in(numbers).fill_null(False)
    if not mask.any():
        common = (
            cells.alias("value").value_counts().sort("count", "value", descending=[True, False])
        )
        raise InputError(
            f"No record of {corpus.name} has {listed(values)} in column {column.name!r}.\n"
            f"Give --where one of its values, such as {listed(common['value'].head(5).to_list())}."
        )
    return mask


def _within(dates: pl.Series, since: Day | None, until: Day | None, source: str) -> pl.Series:
    first = period(since, "--since")[0] if since else date.min
    last = period(until, "--until")[1] if until else date.max
    mask = dates.is_between(first, last)
    if not mask.any():
        raise InputError(
            f"No record of {source} is in that period: its dates run from {dates.min()!s} to "
            f"{dates.max()!s}.\nChange --since or --until."
        )
    return mask


def period(day: Day, option: str) -> tuple[date, date]:
    """First and last day of a year, a month or a day."""
    if isinstance(day, date):
        day = day.date() if isinstance(day, datetime) else day
        return day, day
    text = str(day).strip()
    if re.fullmatch(r"[12]\d{3}", text):
        return date(int(text), 1, 1), date(int(text), 12, 31)
    readings = {read_date(text, order) for order in ("dmy", "mdy")} - {None}
    if len(readings) != 1 or (first := readings.pop()) is None:
        raise InputError(
            f"{option} {quoted(text)} is not a clear date.\n"
            "Write it as 2024-03-31, 2024-03 or 2024."
        )
    if re.fullmatch(r"\d{4}[-/]\d\d?|\d\d?[-/]\d{4}|\D+\d{4}", text):
        return first, first.replace(day=calendar.monthrange(first.year, first.month)[1])
    return first, first
