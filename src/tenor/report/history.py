"""An analysis's edits in words."""

from textwrap import shorten

from tenor.analysis.arranging import arranged, theme_names
from tenor.analysis.coding.codes import Coding
from tenor.analysis.edits import (
    Correction,
    Edit,
    PointMerge,
    PointMove,
    PointRename,
    PointSplit,
    Refiling,
    Rename,
)
from tenor.analysis.state import View
from tenor.report.wording import count

_GONE = "a point that is gone"


def described(edit: Edit, state: View) -> str:
    """With the names that points and themes had just before it."""
    before, catalogue = (
        [each for each in state.edits if each.id < edit.id],
        state.unedited.catalogue,
    )
    points, themes = arranged(catalogue, before).points, theme_names(catalogue, before)

    def named(*ids: str) -> str:
        return ", ".join(f"“{points[each].name}”" if each in points else _GONE for each in ids)

    match edit:
        case Rename(originals, name):
            old = list(dict.fromkeys(themes.get(each, each) for each in originals))
            shown = ", ".join(f"“{each}”" for each in old)
            if name is None:
                return f"Took back the name of the theme {shown}"
            if len(old) > 1 or (name in themes.values() and name not in old):
                return f"Merged {shown} into the theme “{name}”"
            return f"Renamed the theme {shown} to “{name}”"
        case PointRename(point, name):
            return f"Renamed {named(point)} to " + (f"“{name}”" if name else "its first name")
        case PointMerge(merged, name):
            return f"Merged {named(*merged)}" + (f" as “{name}”" if name else "")
        case PointMove(moved, _, name):
            return f"Moved {named(*moved)} to the theme “{name}”"
        case PointSplit(point, words, _, name):
            return f"Split “{name}” off {named(point)}, by the words “{words}”"
        case Refiling(text, _, point, _, name):
            target = f"“{name}”" if name else named(point) if point else "no point"
            return f"Filed a statement of {_start_of(text)} under {target}"
        case Correction(text, sentiment, polarities):
            sides = [f"the whole to {sentiment}"] if sentiment else []
            sides += [f"{_start_of(text[start:end])} to {side}" for start, end, side in polarities]
            return f"Corrected {_start_of(text)}: {', '.join(sides)}".removesuffix(": ")
        case Coding(codes, _, is_check):
            what = _start_of(*codes) if len(codes) == 1 else count(len(codes), "review")
            return f"{'Checked' if is_check else 'Coded'} {what}"


def _start_of(text: str) -> str:
    start = shorten(text, 60, placeholder="…")
    return f"“{text[:60] + start if start == '…' else start}”"
