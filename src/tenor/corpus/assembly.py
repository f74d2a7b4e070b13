"""Assemble a corpus from columns that have their roles: parse them, and join the text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from tenor.corpus.corpus import Corpus, Field
from tenor.corpus.dates import parse_dates, placeholders
from tenor.corpus.frames import as_strings
from tenor.corpus.names import counted, listed, quoted
from tenor.corpus.ratings import parse_ratings, runs_backwards
from tenor.corpus.scales import Scale
from tenor.corpus.sources import Input
from tenor.corpus.text_columns import stance_of
from tenor.errors import InputError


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
    table, notes, scale = loaded.table, list(loaded.notes), None
    for role, name in chosen.items():
        column = loaded.table[name]
        if role == "rating":
            parsed, scale = parse_ratings(column, spelling.rating_scale)
            notes += _unread(role, column, parsed, loaded.name, role in asked)
            if scale:
                if spelling.rating_scale:
                    _check_scale(parsed, scale, loaded.name)
                parsed = _without_codes(role, column, parsed, ~parsed.is_between(*scale), notes)
                if runs_backwards(column):
                    parsed = sum(scale) - parsed
                    notes.append(f"Turned {name!r} round, so that {scale[1]:g} is the best.")
        elif role == "date":
            parsed = parse_dates(column, loaded.name, spelling.date_format)
            must_read = role in asked or bool(spelling.date_format)
            notes += _unread(role, column, parsed, loaded.name, must_read)
            parsed = _without_codes(role, column, parsed, placeholders(parsed), notes)
        elif role == "label":
            continue
        elif column.dtype.is_numeric():
            parsed = as_strings(column)
        else:
            parsed = as_strings(column)
            parsed = (parsed if role == "id" else parsed.str.strip_chars()).replace("", None)
        table = table.with_columns(parsed.alias(name))
    for role, option, value in (
        ("date", "--date-format", spelling.date_format),
        ("rating", "--rating-scale", spelling.rating_scale),
    ):
        if value and role not in chosen:
            notes.append(f"{option} was not used, since no {role} column was found: see --{role}.")
    texts = [as_strings(loaded.table[name]).fill_null("") for name in fields]
    lengths = np.zeros((table.height, len(fields)), dtype=np.int64)
    for i, column in enumerate(texts):
        lengths[:, i] = column.str.len_chars().to_numpy()
    others = table.drop(fields)
    renamed = _new_names(others.columns, {"row", "text", *reserved})
    own = [pl.int_range(table.height, eager=True).alias("row"), _joined(texts, table.height)]
    return Corpus(
        table=pl.DataFrame([*own, *others.rename(renamed)]),
        columns={**({"text": list(fields)} if fields else {}), **chosen},
        fields=tuple(Field(name, stance_of(name)) for name in fields),
        field_lengths=lengths,
        rating_scale=scale,
        name=loaded.name,
        notes=tuple(notes),
        renamed=renamed,
        spelled_dates=loaded.table[chosen["date"]] if "date" in chosen else None,
    )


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
    # Joining everything at once takes three times the text's size in passing.
    slices = [part.select(text=joined.fill_null("")) for part in fields.iter_slices(5_000)]
    return pl.concat(slices, rechunk=False).to_series()


def _new_names(columns: Sequence[str], taken: Collection[str]) -> dict[str, str]:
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
    renamed = _new_names(corpus.table.columns[2:], reserved)
    if not renamed:
        return corpus
    earlier = {old: renamed.get(new, new) for old, new in corpus.renamed.items()}
    return replace(corpus, table=corpus.table.rename(renamed), renamed=renamed | earlier)
