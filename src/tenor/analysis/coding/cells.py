"""Read cells in which people have typed the names of themes."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress

import polars as pl

from tenor.corpus.frames import as_strings
from tenor.corpus.names import listed
from tenor.errors import InputError

LISTS = pl.List(pl.String)
# Of each, the first that is not a theme's name is the one that tenor writes.
NO_THEME, AGREED = ("none", "no theme", "no code", "-"), ("ok", "agreed", "agree")
_NOT_CODED = {"", "?", "n/a", "#n/a", "nan"}
_BETWEEN, _SURELY_BETWEEN = r"([;|,\r\n])", r"[;|\r\n]"


def word_for(words: Iterable[str], themes: Collection[str]) -> str:
    taken = set(map(_key, themes))
    return next((each for each in words if _key(each) not in taken), "")


def names_in(cells: pl.Series) -> list[str]:
    """The themes that a column names, each in its commonest spelling."""
    parts = Counter[str]()
    for cell, count in _texts(cells).drop_nulls().alias("cell").value_counts().sort("cell").rows():
        parts.update({part.strip(): count for part in re.split(_SURELY_BETWEEN, _unlisted(cell))})
    alone = set(map(_key, parts))
    spellings = Counter[str]()
    for part, count in parts.items():
        # "Staff, Location" is two themes if they are named alone too, and "Food, drink" is one.
        pieces = [each.strip() for each in part.split(",")]
        is_list = 2 * sum(_key(each) in alone for each in pieces) >= len(pieces)
        spellings.update(dict.fromkeys(pieces if is_list else [part], count))
    commonest = {_key(name): name for name, _ in reversed(spellings.most_common())}
    words = _NOT_CODED | set(map(_key, NO_THEME))
    return sorted(_whole(name) for key, name in commonest.items() if key not in words)


def themes_in(
    cells: pl.Series, rows: pl.Series, names: Mapping[str, str], source: str
) -> pl.Series:
    """A list for each cell: null where it is blank, and empty where it says "none".

    `names` has the theme for each thing that may be typed.
    """
    texts = _texts(cells)
    themes = {_key(typed): theme for typed, theme in names.items()}
    lists: dict[str, list[str] | None] = {}
    for cell in texts.drop_nulls().unique(maintain_order=True):
        parts = list(_parts(_unlisted(cell), themes))
        others = [each for each in parts if _key(each) not in themes]
        if unknown := [e for e in others if _key(e) not in (*_NOT_CODED, *map(_key, NO_THEME))]:
            raise InputError(
                f"{source} has {listed(unknown)} in row {rows.filter(texts == cell)[0]}, which is "
                "not a theme. Mend it, or add it to the frame.\n"
                f"The themes are {listed(list(dict.fromkeys(names.values())), most=60)}."
            )
        own = sorted({themes[_key(each)] for each in parts if each not in others})
        is_blank = cell != "[]" and all(_key(each) in _NOT_CODED for each in others)
        lists[cell] = None if is_blank and not own else own
    table = pl.DataFrame([list(lists), list(lists.values())], {"cell": pl.String, "own": LISTS})
    return texts.to_frame("cell").join(table, on="cell", how="left", maintain_order="left")["own"]


def _texts(cells: pl.Series) -> pl.Series:
    return as_strings(cells).str.strip_chars()


def _unlisted(cell: str) -> str:
    """A cell that spells a list, as JSON or as Python prints it, with a line for each item."""
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError):
            return "\n".join(map(str, json.loads(cell)))
        if quoted := re.findall(r"'([^']*)'|\"([^\"]*)\"", cell):
            return "\n".join(single or double for single, double in quoted)
    return cell


def _parts(cell: str, known: Collection[str]) -> Iterator[str]:
    """It is parted at each mark that is not inside a name."""
    pieces = re.split(_BETWEEN, cell)
    while pieces:
        runs = (
            length
            for length in range(len(pieces), 1, -2)
            if _key("".join(pieces[:length])) in known
        )
        length = next(runs, 1)
        yield "".join(pieces[:length]).strip()
        pieces = pieces[length + 1 :]


def _whole(name: str) -> str:
    """A table with blanks turns whole numbers into decimals."""
    return re.sub(r"^(\d+)\.0$", r"\1", name)


def _key(name: str) -> str:
    """What "Wi-Fi", "wifi" and "Wifi." share."""
    plain = _whole(unicodedata.normalize("NFKC", name).strip()).casefold()
    return re.sub(r"\s+|(?<=[^\W\d])-(?=[^\W\d])|(?<=\w)\.$", "", plain)
