"""Check what a user asks to change against an analysis, and make an edit of it."""

import uuid
from collections.abc import Mapping, Sequence
from itertools import count

import polars as pl

from tenor.analysis.arranging import theme_names
from tenor.analysis.catalogue import Point
from tenor.analysis.corrections import example_of, opinions_of
from tenor.analysis.edits import (
    NO_OPINION,
    Correction,
    Edit,
    PointMerge,
    PointMove,
    PointRename,
    PointSplit,
    Refiling,
    Rename,
)
from tenor.analysis.queries import Filters, Queries, run
from tenor.analysis.state import View
from tenor.analysis.summary import SENTIMENTS
from tenor.corpus.names import listed
from tenor.errors import InputError, check_choice
from tenor.opinions.heads import POLARITIES

Polarities = Mapping[tuple[int, int], str]


def rename(state: View, themes: Sequence[str], name: str | None) -> Rename:
    names = theme_names(state.unedited.catalogue, state.edits)
    if unknown := [theme for theme in themes if theme not in names.values()]:
        raise InputError(f"There is no theme {listed(unknown)}. It may just have been renamed.")
    # A name that differs from another theme's only in letter case is that theme's.
    others = {each.casefold(): each for each in names.values() if each not in themes}
    name = _tidied(name) or ""
    originals = [original for original, now in names.items() if now in themes]
    name = others.get(name.casefold(), name)
    return Rename(originals, name or None, series=state.catalogue.series)


def point_rename(state: View, point: str, name: str | None) -> PointRename:
    return PointRename(point_of(state, point).id, _tidied(name))


def point_merge(state: View, points: Sequence[str], name: str | None) -> PointMerge:
    chosen = [point_of(state, each) for each in dict.fromkeys(points)]
    if len(chosen) < 2:
        raise InputError("Choose two or more points to merge.")
    if len({each.kind == "praise" for each in chosen}) > 1:
        raise InputError("Praise merges only with praise, or it would count as a problem.")
    return PointMerge([each.id for each in chosen], _tidied(name))


def point_move(state: View, points: Sequence[str], theme: str) -> PointMove:
    if state.unedited.cues is not None:
        raise InputError(
            "Your own themes are given to reviews, not to points. Correct a review's themes."
        )
    if not points or not (name := _tidied(theme)):
        raise InputError("Choose the points to move, and name their theme.")
    names = theme_names(state.unedited.catalogue, state.edits)
    known = (first for first, now in names.items() if now.casefold() == name.casefold())
    unused = (each for n in count(1) if (each := f"{name} {n}" if n > 1 else name) not in names)
    first = next(known, None) or next(unused)
    return PointMove([point_of(state, each).id for each in points], first, names.get(first, name))


def point_split(state: View, point: str, words: str, name: str) -> PointSplit:
    source = point_of(state, point)
    if not words.strip(", ") or not (tidy := _tidied(name)):
        raise InputError("Give the words that set the new point's statements apart, and its name.")
    if not state.queries.count(Filters(point=point, saying=words)):
        raise InputError(f"No statement of “{source.name}” holds {words!r}.")
    return PointSplit(point, words, _new_id(), tidy)


def refiling(state: View, row: int, start: int, point: str | None, name: str | None) -> Refiling:
    own, text, _ = _review(state, row)
    mentions = run(own.all_mentions)
    if start not in mentions["start"]:
        starts = mentions["start"].unique(maintain_order=True).to_list()
        raise InputError(f"Row {row} has no statement that starts at {start}, but has at {starts}.")
    said = mentions.filter(start=start).row(0, named=True)
    middle = (start + said["end"]) // 2
    if point and name:
        raise InputError("Give a point or the name of a new one, and not both.")
    if point:
        return Refiling(text, middle, point, point_of(state, point).kind)
    if not (name := _tidied(name)):
        return Refiling(text, middle, None, said["kind"])
    names = theme_names(state.unedited.catalogue, state.edits)
    theme = next((first for first, now in names.items() if now == said["theme"]), None)
    return Refiling(text, middle, _new_id(), said["kind"], name, theme, state.catalogue.series)


def point_of(state: View, point: str) -> Point:
    for each in state.catalogue.points:
        if each.id == point:
            return each
    raise InputError(
        f"There is no point {point!r}. Give an id from the `point` column. It may just have been"
        " merged into another."
    )


def _tidied(name: str | None) -> str | None:
    return " ".join((name or "").split()) or None


def _new_id() -> str:
    return f"p{uuid.uuid4().hex[:8]}"


def _review(state: View, row: int) -> tuple[Queries, str, str]:
    """Its tables, its text and its sentiment."""
    own = state.queries.only(pl.Series([row], dtype=pl.Int64))
    if (facts := run(own.facts)).is_empty():
        raise InputError(f"The analysis has no row {row}.")
    if facts["sentiment"][0] is None:
        raise InputError(f"Row {row} was skipped, so it has nothing to correct.")
    return own, run(own.texts)["text"][0], facts["sentiment"][0]


def correction(state: View, row: int, sentiment: str | None, polarities: Polarities) -> Correction:
    _, text, now = _review(state, row)
    if sentiment is None and not polarities:
        raise InputError("Give the sentiment, or the polarity of an opinion.")
    check_choice("sentiment", sentiment or now, SENTIMENTS)
    opinions = opinions_of(state, [row])[row]
    known = {(each["start"], each["end"]): each["polarity"] for each in opinions}
    for span, polarity in polarities.items():
        check_choice("polarity", polarity, (*POLARITIES, NO_OPINION))
        if span not in known:
            raise InputError(f"Row {row} has no opinion at {span}. It has them at {list(known)}.")
    changed = [(*span, side) for span, side in polarities.items() if side != known[span]]
    return Correction(text, sentiment, changed, example_of(sentiment or now, opinions, polarities))


def without(edits: Sequence[Edit], edit: Edit | int | None) -> list[Edit]:
    if not edits:
        raise InputError("The analysis has no edit to undo.")
    number = edits[-1].id if edit is None else edit if isinstance(edit, int) else edit.id
    if all(each.id != number for each in edits):
        raise InputError(f"There is no edit {number}. It may just have been undone.")
    return [each for each in edits if each.id != number]
