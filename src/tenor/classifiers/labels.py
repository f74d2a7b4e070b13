"""Read a column of labels, as people type them, into classes."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.classifiers.indicators import columns_in, from_columns
from tenor.corpus.frames import as_strings
from tenor.errors import InputError

MOST_CLASSES = 2_000
_SEPARATORS = ";|,"
_BLANK = ("", "nan", "#n/a")


@dataclass(frozen=True)
class Labels:
    names: list[str]
    targets: NDArray[np.bool_]  # records by classes
    labelled: NDArray[np.bool_]  # a blank is unlabelled; an empty list has none of the classes
    multi: bool
    separator: str | None


def read_labels(column: pl.Series, separator: str | None, known: Sequence[str] = ()) -> Labels:
    """`known` classes come first, as they are spelled. The separator "none" keeps cells whole."""
    if marks := columns_in(column):
        column, known = from_columns(marks).alias(column.name), known or [m.name for m in marks]
    cells = as_strings(column).fill_null("").str.strip_chars().to_list()
    uses = Counter(cells)
    separator = None if separator == "none" else separator or _separator(list(uses))
    parts = {cell: _parts(cell, separator) for cell in uses}
    spellings: Counter[str] = Counter()
    for cell, count in uses.items():
        spellings.update(dict.fromkeys(parts[cell], count))
    names = {_key(name): name for name in known}
    commonest = {_key(name): name for name, _ in reversed(spellings.most_common())}
    names |= {key: commonest[key] for key in sorted(commonest) if key not in names}
    if len(names) > MOST_CLASSES:
        raise InputError(
            f"Column {column.name!r} has {len(names):,} different labels, and the limit is "
            f"{MOST_CLASSES:,}.\nName the column of classes with --label."
        )
    places = {key: at for at, key in enumerate(names)}
    classes = {cell: [places[_key(name)] for name in parts[cell]] for cell in uses}
    targets = np.zeros((len(cells), len(names)), bool)
    targets[
        [row for row, cell in enumerate(cells) for _ in classes[cell]],
        [at for cell in cells for at in classes[cell]],
    ] = True
    labelled = targets.any(1) | np.array([cell == "[]" for cell in cells])
    multi = bool((targets.sum(1)[labelled] != 1).any())
    return Labels(list(names.values()), targets, labelled, multi, separator)


def _key(name: str) -> str:
    key = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    key = re.sub(r"(?<=\w)\.$", "", key)
    # A table with blanks turns whole numbers into decimals.
    return key.removesuffix(".0") if key.lstrip("-").removesuffix(".0").isdigit() else key


def _parts(cell: str, separator: str | None) -> list[str]:
    parts = cell.split(separator) if separator else [cell]
    if cell.startswith("[") and cell.endswith("]"):
        try:
            parts = list(map(str, json.loads(cell)))
        except ValueError:
            # As Python and NumPy print lists: ['a', 'b'], ['a' 'b'], [ 8 20], or [a, b].
            quoted = [a or b for a, b in re.findall(r"'([^']*)'|\"([^\"]*)\"", cell)]
            parts = quoted or re.split(r",|(?<=\d) +(?=\d)", cell[1:-1])
    return [part.strip() for part in parts if part.strip().casefold() not in _BLANK]


def _separator(cells: list[str]) -> str | None:
    """A mark parts labels if most of what it parts also stands alone, unlike "Home, Garden"."""
    alone = set(map(_key, cells))
    for mark in _SEPARATORS:
        lists = [cell for cell in cells if mark in cell and not cell.startswith("[")]
        parts = {_key(part) for cell in lists for part in cell.split(mark)}
        if 2 * len(parts & alone) > len(parts):
            return mark
    return None
