"""People's edits to an analysis, and their saved form. They change no model."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from tenor.analysis.coding.codes import Coding

NO_OPINION = "none"


@dataclass(frozen=True)
class Rename:
    """Several themes with one name are merged."""

    themes: list[str]
    """By the names that they had before any edit, so that no edit depends on another."""
    name: str | None
    """None gives them their own names back."""
    id: int = field(default=0, compare=False)
    series: str | None = field(default=None, compare=False)
    """Whose themes these are. Other data may have a theme of the same name."""


@dataclass(frozen=True)
class PointRename:
    point: str
    name: str | None
    id: int = field(default=0, compare=False)


@dataclass(frozen=True)
class PointMerge:
    points: list[str]
    """The first takes in the others."""
    name: str | None
    id: int = field(default=0, compare=False)


@dataclass(frozen=True)
class PointMove:
    points: list[str]
    theme: str
    """By the name that it had before any edit. A new theme is given one that none had."""
    name: str
    """What the theme is called if it is new, or if an update has dropped it."""
    id: int = field(default=0, compare=False)


@dataclass(frozen=True)
class PointSplit:
    """A point's statements that hold some words become a new point, in later exports too."""

    point: str
    words: str
    new: str
    name: str
    id: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Refiling:
    """One statement goes under another point, or under none."""

    text: str
    middle: int
    """An offset within the statement, which still finds it if a release cuts it differently."""
    point: str | None
    as_kind: str
    name: str | None = None
    """Only if the point is new. It is then under `theme`, in the `series`."""
    theme: str | None = None
    series: str | None = None
    id: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Correction:
    """It goes by a review's text, since the row changes with every export."""

    text: str
    sentiment: str | None
    polarities: list[tuple[int, int, str]]
    """The start, end and polarity of each opinion that was corrected."""
    example: dict[str, Any] = field(compare=False)
    """The review's labels as they then stood, in case it leaves the export."""
    id: int = field(default=0, compare=False)


Edit = Rename | PointRename | PointMerge | PointMove | PointSplit | Refiling | Correction | Coding
_TAGS: dict[type[Edit], str] = {
    Rename: "rename",
    PointRename: "point",
    PointMerge: "point merge",
    PointMove: "point move",
    PointSplit: "point split",
    Refiling: "refiling",
    Correction: "correction",
    Coding: "coding",
}


def extended(edits: Sequence[Edit], more: Sequence[Edit]) -> list[Edit]:
    last = max((each.id for each in edits), default=0)
    return [*edits, *(replace(each, id=last + at) for at, each in enumerate(more, 1))]


def to_json(edits: Sequence[Edit]) -> dict[str, Any]:
    def saved(edit: Edit) -> dict[str, Any]:
        return {key: each for key, each in asdict(edit).items() if (key, each) != ("series", None)}

    return {"edits": [{"kind": _TAGS[type(each)], **saved(each)} for each in edits]}


def from_json(saved: Mapping[str, Any]) -> list[Edit]:
    def edit(kind: str, **fields: Any) -> Edit:
        if "polarities" in fields:
            fields["polarities"] = [(start, end, side) for start, end, side in fields["polarities"]]
        return {tag: made for made, tag in _TAGS.items()}[kind](**fields)

    return [edit(**each) for each in saved["edits"]]


def in_series(edits: Sequence[Edit], series: str | None) -> list[Edit]:
    """With a series for the renames of formats 1 and 2, which name none."""
    return [
        replace(each, series=series) if isinstance(each, Rename) and each.series is None else each
        for each in edits
    ]


def new_point(edit: Edit) -> str | None:
    """The id of the point that an edit starts, if it starts one."""
    if isinstance(edit, Refiling) and edit.name:
        return edit.point
    return edit.new if isinstance(edit, PointSplit) else None


def edits_of(text: str, edits: Sequence[Edit]) -> list[Edit]:
    """Those that were made to the review with this text, and to no other."""
    return [
        each
        for each in edits
        if (isinstance(each, Correction | Refiling) and each.text == text)
        or (isinstance(each, Coding) and list(each.codes) == [text])
    ]


def stamp_of(edit: Edit) -> str:
    """It tells an edit from a later one that was given its id after an undo."""
    return hashlib.sha256(json.dumps(to_json([edit])).encode()).hexdigest()[:12]
