"""Themes as a table that people edit: a name, and terms parted by semicolons."""

import os
import re

import polars as pl

from tenor.analysis.catalogue import OVERALL, Themes
from tenor.corpus import Source, read_table
from tenor.errors import InputError


def to_sheet(themes: Themes) -> pl.DataFrame:
    rows = [(name, "; ".join(terms)) for name, terms in themes.items()]
    return pl.DataFrame(rows, {"theme": pl.String, "terms": pl.String}, orient="row")


def from_sheet(sheet: pl.DataFrame, source: str) -> Themes:
    """Rows of one name merge, and a name without terms stands for itself."""
    columns = {name.strip().lower().removesuffix("s"): name for name in sheet.columns}
    if "theme" not in columns or sheet.is_empty():
        raise InputError(
            f"{source} lists no themes. It needs a column 'theme', and may have a column 'terms':\n"
            "  theme,terms\n  battery,battery life; charging"
        )
    names = sheet[columns["theme"]].cast(pl.String).fill_null("")
    cells = sheet[columns["term"]] if "term" in columns else [None] * len(names)
    themes: Themes = {}
    spellings = {OVERALL: OVERALL}
    for typed, cell in zip(names, cells, strict=True):
        listed = cell if isinstance(cell, pl.Series) else re.split(r"[;,\n]", str(cell or ""))
        terms = [term.strip() for term in listed if term.strip()]
        if not typed.strip():
            raise InputError(f"{source} has terms with no theme: {cell!r}. Name their theme.")
        name = spellings.setdefault(typed.strip().lower(), typed.strip())
        themes.setdefault(name, []).extend(terms or ([] if name == OVERALL else [name]))
    return themes


def given_themes(themes: Source | Themes | None) -> Themes | None:
    if themes is None:
        return None
    if isinstance(themes, dict):
        return from_sheet(to_sheet(themes), "themes")
    name = str(themes) if isinstance(themes, str | os.PathLike) else "The themes table"
    return from_sheet(read_table(themes, ("theme", "themes", "term", "terms")), name)
