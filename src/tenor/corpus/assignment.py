"""Settle every role: the columns that the user named, then the reader's picks for the rest."""

from collections.abc import Mapping, Sequence

import polars as pl

from tenor.corpus import roles
from tenor.corpus.names import find_column, folded, listed, match_column, quoted
from tenor.corpus.profile import Profile
from tenor.corpus.sources import Input
from tenor.corpus.text_columns import choose_text, prose_passed_over
from tenor.errors import InputError

_SAMPLE_ROWS = 20_000


def assign_roles(
    loaded: Input,
    texts: Sequence[str],
    asked: Mapping[str, str],
    *,
    require_text: bool,
    has_date_format: bool,
) -> tuple[list[str], dict[str, str], list[str]]:
    """The text columns, the column of each other role that has one, and notes on near misses."""
    columns, sample = loaded.table.columns, loaded.table.sample(_SAMPLE_ROWS)
    fields = list(dict.fromkeys(find_column(n, columns, loaded.name, "--text") for n in texts))
    chosen = {
        role: find_column(name, columns, loaded.name, f"--{role}")
        for role, name in asked.items()
        if name.casefold() != "none" or match_column(name, columns)
    }
    _check_distinct(fields, chosen)
    profiles = [Profile(column) for column in sample]

    def free() -> list[Profile]:
        return [p for p in profiles if p.name not in (*fields, *chosen.values())]

    def pick(role: str, candidates: Sequence[Profile]) -> None:
        if role not in (*asked, *chosen) and (found := roles.choose(role, candidates)):
            chosen[role] = found

    if not fields and len(free()) == len(profiles) == 1 and _is_list_of_texts(profiles[0]):
        fields = columns
    if not fields:
        # These are known by their names, and must not pass for text because they are wordy.
        # A bare "title" may be a review's or an item's, so it waits for the text to be chosen.
        for role in ("item", "user"):
            pick(role, [p for p in free() if folded(p.name) != "title"])
        items = sample[chosen["item"]] if "item" in chosen else None
        try:
            fields = choose_text(free(), items, loaded.name)
        except InputError:
            if require_text:
                raise
    if require_text:
        _check_text_found(loaded, fields)
    for role in roles.ROLES:
        pick(role, free())
    if has_date_format and "date" not in (*asked, *chosen):
        # The format may be one that no value could be recognised without.
        for _, profile in roles.by_name("date", free())[:1]:
            chosen["date"] = profile.name
    notes = [
        f"Column {p.name!r} is not used as the {role}: it has values like {quoted(p.values[0])}."
        for role in ("rating", "date")
        if role not in (*asked, *chosen)
        for position, p in roles.by_name(role, free())[:1]
        if position <= 1 and p.values
    ]
    if require_text and not texts and (unused := prose_passed_over(free())):
        notes.append(
            f"Passed over the prose in {listed(unused)}. To read it, name each column with --text."
        )
    return fields, {role: chosen[role] for role in roles.ROLES if role in chosen}, notes


def _is_list_of_texts(only: Profile) -> bool:
    """A few short lines may be anything, but a long list of numbers or names is no prose."""
    if only.column.dtype != pl.String:
        return False
    return len(only.values) < 20 or (only.holds_words and not only.is_names) or only.name == "text"


def _check_distinct(fields: Sequence[str], chosen: Mapping[str, str]) -> None:
    taken = dict.fromkeys(fields, "text")
    for role, column in chosen.items():
        # Stars, or an item, can also be what a classifier learns.
        if column in taken and (role != "label" or taken[column] == "text"):
            raise InputError(
                f"Column {column!r} is given for both --{taken[column]} and --{role}.\n"
                "Name another column for one of them."
            )
        taken[column] = role


def _check_text_found(loaded: Input, fields: Sequence[str]) -> None:
    if not fields:
        raise InputError(
            f"{loaded.name} has no column that looks like text: none holds prose.\n"
            f"Name one with --text. Its columns are {listed(loaded.table.columns, most=40)}."
        )
    for file, columns in loaded.columns_by_file:
        if not set(map(folded, fields)) & set(map(folded, columns)):
            raise InputError(
                f"{file} has no column {listed(fields)}, which holds the text in other files. "
                f"Its columns are {listed(columns, most=40)}.\n"
                "Leave that file out, or name the text column of each file with a --text."
            )
