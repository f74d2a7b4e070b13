"""Themes as a table that people edit: a name, and what else says what each is."""

import re
from dataclasses import dataclass

import polars as pl

from tenor.analysis.catalogue import OVERALL, Catalogue, Themes
from tenor.corpus.names import listed
from tenor.errors import InputError

COLUMNS = "theme", "code", "description", "examples", "terms"
_ALSO = {"definition": "description", "keyword": "terms"}
_COLUMN_OF = {each.removesuffix("s"): each for each in COLUMNS} | _ALSO
HEADERS = [*_COLUMN_OF, *(f"{each}s" for each in _COLUMN_OF)]
# An example is a sentence, and may have commas.
_BETWEEN = {"code": r"[;,]", "description": r"$^", "examples": r"[;|\n]", "terms": r"[;,\n]"}


@dataclass(frozen=True)
class Sheet:
    frame: Catalogue
    codes: dict[str, str]
    """The theme that each short code stands for."""
    notes: list[str]


def to_sheet(frame: Catalogue) -> pl.DataFrame:
    """The columns for descriptions and examples are there only if some theme has one."""
    parts = {"description": frame.descriptions, "examples": frame.examples, "terms": frame.themes}
    cells = {
        column: ["; ".join(texts.get(theme, ())) for theme in frame.themes]
        for column, texts in parts.items()
        if column == "terms" or any(texts.values())
    }
    return pl.DataFrame({"theme": list(frame.themes), **cells})


def from_sheet(sheet: pl.DataFrame, source: str) -> Sheet:
    """Rows of one name merge."""
    spelled = {name.strip().lower().removesuffix("s"): name for name in sheet.columns}
    columns = {each: spelled[key] for key, each in reversed(_COLUMN_OF.items()) if key in spelled}
    if "theme" not in columns or sheet.is_empty():
        raise InputError(
            f"{source} lists no themes. It needs a column 'theme', and may have 'terms', "
            "'description' and 'examples':\n  theme,terms\n  battery,battery life; charging"
        )
    parts: dict[str, Themes] = {column: {} for column in _BETWEEN}
    spellings: dict[str, str] = {}
    for row in sheet.select(
        **{each: pl.nth(sheet.columns.index(n)) for each, n in columns.items()}
    ).to_dicts():
        texts = {column: _texts(row.get(column), mark) for column, mark in _BETWEEN.items()}
        if typed := "".join(_texts(row["theme"], _BETWEEN["description"])):
            name = OVERALL if typed == OVERALL else spellings.setdefault(typed.lower(), typed)
            for column, own in texts.items():
                parts[column].setdefault(name, []).extend(own)
        elif loose := [text for own in texts.values() for text in own]:
            raise InputError(f"{source} has {listed(loose)} with no theme. Name their theme.")
    frame = Catalogue(
        themes=parts["terms"],
        descriptions={name: own for name, own in parts["description"].items() if own},
        examples={name: own for name, own in parts["examples"].items() if own},
    )
    codes = {code: theme for theme, own in parts["code"].items() for code in own}
    if unused := [name for name in sheet.columns if name not in columns.values()]:
        note = f"Not used from {source}: {listed(unused)}. It can have {listed(COLUMNS)}."
        return Sheet(frame, codes, [note])
    return Sheet(frame, codes, [])


def _texts(cell: object, between: str) -> list[str]:
    texts = cell if isinstance(cell, list) else re.split(between, "" if cell is None else str(cell))
    return [text.strip() for text in texts if text and text.strip()]
