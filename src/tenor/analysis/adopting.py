"""When an analysis's exported themes come back as its frame, make no rename a second time."""

from collections.abc import Sequence
from dataclasses import replace

from tenor.analysis.arranging import theme_names
from tenor.analysis.catalogue import Catalogue
from tenor.analysis.coding.codes import Coding
from tenor.analysis.edits import Edit, PointMove, Refiling, Rename
from tenor.analysis.state import View


def edits_for(frame: Catalogue, before: View, edits: Sequence[Edit]) -> list[Edit]:
    """Edits go by the themes' first names, which such a frame may have given to other themes."""
    first = before.unedited.catalogue
    names = theme_names(first, edits)
    is_reused = any(names.get(name, name) != name for name in names.values())
    if not is_reused or _shared(frame, before.catalogue) <= _shared(frame, first):
        return list(edits)
    return [
        _by_new_names(each, names)
        for each in edits
        if not (isinstance(each, Rename) and each.series in (None, first.series))
    ]


def _shared(frame: Catalogue, other: Catalogue) -> int:
    """How many names, terms and examples the two have in common, each for the same theme."""

    def wordings(of: Catalogue) -> set[tuple[str, str]]:
        parts = {name: [name] for name in of.themes}, of.themes, of.descriptions, of.examples
        return {(name, text) for part in parts for name, texts in part.items() for text in texts}

    return len(wordings(frame) & wordings(other))


def _by_new_names(edit: Edit, names: dict[str, str]) -> Edit:
    def now(themes: list[str]) -> list[str]:
        return list(dict.fromkeys(names.get(each, each) for each in themes))

    match edit:
        case Coding():
            codes = {text: now(themes) for text, themes in edit.codes.items()}
            return replace(edit, codes=codes, offered=now(edit.offered))
        case PointMove(theme=theme) | Refiling(theme=str(theme)):
            return replace(edit, theme=names.get(theme, theme))
    return edit
