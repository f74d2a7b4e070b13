"""Assemble a corpus from columns that have their roles: parse them, and join the text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import starmap

import polars as pl

from tenor.corpus.corpus import SPELLED_DATE, Corpus, Field, length_column
from tenor.corpus.dates import parse_dates, placeholders
from tenor.corpus.frames import as_strings
from tenor.corpus.names import counted, listed, quoted
from tenor.corpus.ratings import parse_ratings, runs_backwards
from tenor.corpus.scales import Scale
from tenor.corpus.sources import Input
from tenor.corpus.text_columns import stance_of
from tenor.errors import InputError
from tenor.parts import Parts


@dataclass(frozen=True)
class Spelling:
    """How the user says that values are written. What is None is worked out from the values."""

    date_format: str | None = None
    rating_scale: Scale | None = None


def assemble(
    loaded: Input,
    fields: Sequence[str],
    chosen: dict[str, str],
    asked: Collection[str],
    spelling: Spelling,
    reserved: Collection[str],
) -> Corpus:
    notes, scale, parsed = list(loaded.notes), None, {}
    # Only these two columns are ever held whole, since each is read by what all its values show.
    if name := chosen.get("rating"):
        column = loaded.table.column(name)
        ratings, scale = parse_ratings(column, spelling.rating_scale)
        notes += _unread("rating", column, ratings, loaded.name, "rating" in asked)
        if scale and spelling.rating_scale:
            _check_scale(ratings, scale, loaded.name)
        parsed[name] = _on_scale(column, ratings, scale, notes) if scale else ratings
    if name := chosen.get("date"):
        column = loaded.table.column(name)
        dates = parse_dates(column, loaded.name, spelling.date_format)
        must_read = "date" in asked or bool(spelling.date_format)
        notes += _unread("date", column, dates, loaded.name, must_read)
        parsed[name] = _without_codes("date", column, dates, placeholders(dates), notes)
    for role, option, value in (
        ("date", "--date-format", spelling.date_format),
        ("rating", "--rating-scale", spelling.rating_scale),
    ):
        if value and role not in chosen:
            notes.append(f"{option} was not used, since no {role} column was found: see --{role}.")
    others = [name for name in loaded.table.columns if name not in fields]
    renamed = new_names(others, {"row", "text", *reserved})

    def assembled(place: slice, part: pl.DataFrame) -> pl.DataFrame:
        texts = [as_strings(part[name]).fill_null("") for name in fields]
        table = part.with_columns(
            *(column[place].alias(name) for name, column in parsed.items()),
            *(_key(role, part[chosen[role]]) for role in ("item", "user", "id") if role in chosen),
        )
        return pl.DataFrame(
            [
                pl.int_range(place.start, place.stop, eager=True).alias("row"),
                _joined(texts, len(part)),
                *table.select(others).rename(renamed),
                *(each.str.len_chars().alias(length_column(at)) for at, each in enumerate(texts)),
                *([part[chosen["date"]].alias(SPELLED_DATE)] if "date" in chosen else []),
            ]
        )

    return Corpus(
        parts=Parts.of(starmap(assembled, loaded.table.with_places())),
        columns={**({"text": list(fields)} if fields else {}), **chosen},
        fields=tuple(Field(name, stance_of(name)) for name in fields),
        rating_scale=scale,
        name=loaded.name,
        notes=tuple(notes),
        renamed=renamed,
    )


def _key(role: str, column: pl.Series) -> pl.Series:
    keys = as_strings(column)
    return (keys if role == "id" else keys.str.strip_chars()).replace("", None)


def _on_scale(column: pl.Series, ratings: pl.Series, scale: Scale, notes: list[str]) -> pl.Series:
    ratings = _without_codes("rating", column, ratings, ~ratings.is_between(*scale), notes)
    if not runs_backwards(column):
        return ratings
    notes.append(f"Turned {column.name!r} round, so that {scale[1]:g} is the best.")
    return sum(scale) - ratings


def _check_scale(ratings: pl.Series, scale: Scale, source: str) -> None:
    """One or two values off a scale are codes. More are a sign of another scale."""
    off = ratings.filter(~ratings.is_between(*scale))
    if off.n_unique() > 2 and len(off) > ratings.count() / 10:
        raise InputError(
            f"--rating-scale {scale[0]:g}-{scale[1]:g} does not fit {counted(len(off), 'rating')} "
            f"of {source}, such as {off[0]:g}.\nGive another scale, or leave the option out."
        )


def _without_codes(
    role: str, column: pl.Series, parsed: pl.Series, is_code: pl.Series, notes: list[str]
) -> pl.Series:
    """Null in place of the values that only stand for a missing one, with a note on them."""
    if not (is_code := is_code.fill_null(False)).any():
        return parsed
    codes = as_strings(column.filter(is_code))
    note = (
        f"Took {listed(codes.unique(maintain_order=True).to_list(), 3)} in {column.name!r} to mean "
        f"no {role}, in {counted(len(codes), 'record')}."
    )
    notes.append(f"{note} If that is wrong, give --rating-scale." if role == "rating" else note)
    return parsed.set(is_code, None)


def _unread(
    role: str, column: pl.Series, parsed: pl.Series, source: str, must_read: bool
) -> list[str]:
    """A note on the filled cells that gave no value."""
    if parsed.null_count() == column.null_count():
        return []
    spellings = as_strings(column)
    rows = (parsed.is_null() & (spellings.str.strip_chars() != "")).arg_true()
    if not len(rows):
        return []
    first = f"first {quoted(spellings[rows[0]])} in row {rows[0]}"
    if must_read and parsed.null_count() == len(parsed):
        hint = ", or give the spelling with --date-format" if role == "date" else ""
        raise InputError(
            f"No {role} in column {column.name!r} of {source} could be read, {first}.\n"
            f"Name another column with --{role}{hint}."
        )
    return [f"{counted(len(rows), role)} in {column.name!r} could not be read, {first}."]


def _joined(texts: Sequence[pl.Series], height: int) -> pl.Series:
    if len(texts) <= 1:
        return (texts[0] if texts else pl.repeat("", height, eager=True)).alias("text")
    fields = pl.DataFrame({str(i): column for i, column in enumerate(texts)})
    joined = pl.concat_str(pl.all().replace("", None), separator="\n", ignore_nulls=True)
    return fields.select(text=joined.fill_null("")).to_series()


def new_names(columns: Sequence[str], taken: Collection[str]) -> dict[str, str]:
    """Letter case does not tell names apart, because it does not in Excel or SQL."""
    blocked = {name.casefold() for name in taken}
    used = blocked | {name.casefold() for name in columns}
    renamed = {}
    for column in columns:
        if column.casefold() in blocked:
            name = f"input_{column}"
            while name.casefold() in used:
                name = f"input_{name}"
            used.add(name.casefold())
            renamed[column] = name
    return renamed


def with_reserved(corpus: Corpus, reserved: Collection[str]) -> Corpus:
    renamed = new_names(corpus.other_columns, reserved)
    if not renamed:
        return corpus
    earlier = {old: renamed.get(new, new) for old, new in corpus.renamed.items()}
    return replace(
        corpus,
        parts=corpus.parts.lazily(lambda frame: frame.rename(renamed)),
        renamed=renamed | earlier,
    )
