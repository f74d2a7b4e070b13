"""The reader's two entry points: a source as a corpus, or as a plain table."""

import os
from collections.abc import Collection, Sequence
from typing import Any, Protocol, TypeAlias

import polars as pl

from tenor.corpus import roles
from tenor.corpus.assembly import Spelling, assemble, with_reserved
from tenor.corpus.assignment import assign_roles
from tenor.corpus.corpus import Corpus
from tenor.corpus.files import Hints
from tenor.corpus.names import folded, match_column
from tenor.corpus.scales import scale_of
from tenor.corpus.selection import Day, Where, conditions_of, select
from tenor.corpus.sources import load
from tenor.errors import InputError


class ArrowTable(Protocol):
    """A pandas, Arrow or any other table that offers the Arrow stream interface."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


_Path: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = _Path | Sequence[_Path] | pl.DataFrame | pl.LazyFrame | ArrowTable | Corpus


def read(
    source: Source,
    *,
    text: str | Sequence[str] | None = None,
    rating: str | None = None,
    date: str | None = None,
    item: str | None = None,
    user: str | None = None,
    id: str | None = None,
    label: str | None = None,
    date_format: str | None = None,
    rating_scale: str | tuple[float, float] | None = None,
    encoding: str | None = None,
    where: Where | None = None,
    since: Day | None = None,
    until: Day | None = None,
    reserved: Collection[str] = (),
    require_text: bool = True,
    usual_text: Sequence[Sequence[str]] = (),
) -> Corpus:
    """Read files, texts or a table.

    A role's column is picked from the names and values unless it is named. "none" leaves it out.

    Args:
        source: A path or several, a list of texts or of dicts, or a Polars, pandas or Arrow table.
        text: The column of text, or several to join.
        rating: The column of ratings.
        date: The column of dates.
        item: The column of products.
        user: The column of reviewers.
        id: The column of the records' ids.
        label: The column of labels.
        date_format: Such as "%d/%m/%Y".
        rating_scale: The lowest and highest rating, such as "0-5".
        encoding: Such as "windows-1250".
        where: Keep only the records with these values, by column.
        since: Keep only those from this day, month or year on.
        until: Keep only those up to this day, month or year.
        reserved: Names that no column may have. One that does gets the prefix `input_`.
        require_text: Whether input without text, such as a table of ratings, is refused.
        usual_text: Lists of columns. The first that the input has is its text, unless one is named.
    """
    texts = [text] if isinstance(text, str) else list(text or ())
    options = zip(roles.ROLES, (rating, date, item, user, id, label), strict=True)
    asked = {role: name for role, name in options if name}
    conditions = conditions_of(where)
    if isinstance(source, Corpus):
        if any((texts, asked, conditions, date_format, rating_scale, encoding, since, until)):
            raise InputError(
                f"{source.name} has been read already, so its columns and rows are chosen.\n"
                "Give these options to tenor.read instead."
            )
        return with_reserved(source, reserved)
    spelling = Spelling(date_format, scale_of(rating_scale) if rating_scale else None)
    named = {folded(name) for name in (*texts, *asked.values())} - {"none"}
    loaded = load(source, Hints(named, encoding))
    present = (
        each for each in usual_text if all(match_column(n, loaded.table.columns) for n in each)
    )
    texts = texts or list(next(present, ()))
    fields, chosen, notes = assign_roles(
        loaded, texts, asked, require_text=require_text, has_date_format=bool(date_format)
    )
    loaded.notes.extend(notes)
    corpus = assemble(loaded, fields, chosen, asked, spelling, reserved)
    return select(corpus, conditions, since, until)


def read_table(source: Source, expecting: Collection[str] = ()) -> pl.DataFrame:
    """Read a table as it stands, with no roles. Column names to expect help to find its header."""
    if isinstance(source, Corpus):
        return source.table
    return load(source, Hints({folded(name) for name in expecting})).table.collect()
