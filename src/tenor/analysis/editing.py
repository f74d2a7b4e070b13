"""Check what a user asks to change against an analysis, and make an edit of it."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from tenor.analysis.edits import NO_OPINION, Correction, Edit, PointRename, Rename, theme_names
from tenor.analysis.queries import run
from tenor.analysis.state import State
from tenor.analysis.summary import SENTIMENTS
from tenor.corpus.names import listed
from tenor.errors import InputError, check_choice
from tenor.opinions.heads import POLARITIES

Polarities = Mapping[tuple[int, int], str]


def rename(state: State, themes: Sequence[str], name: str | None) -> Rename:
    names = theme_names(state.unedited.catalogue, state.edits)
    if unknown := [theme for theme in themes if theme not in names.values()]:
        raise InputError(f"There is no theme {listed(unknown)}. It may just have been renamed.")
    # A name that differs from another theme's only in letter case is that theme's.
    others = {each.casefold(): each for each in names.values() if each not in themes}
    name = " ".join((name or "").split())
    originals = [original for original, now in names.items() if now in themes]
    name = others.get(name.casefold(), name)
    return Rename(originals, name or None, series=state.catalogue.series)


def point_rename(state: State, point: str, name: str | None) -> PointRename:
    check_point(state, point)
    return PointRename(point, " ".join((name or "").split()) or None)


def check_point(state: State, point: str) -> None:
    if point not in state.catalogue.ids:
        raise InputError(f"There is no point {point!r}. Give an id from the `point` column.")


def correction(state: State, row: int, sentiment: str | None, polarities: Polarities) -> Correction:
    found = run(state.tables["reviews"].filter(row=row).select("text", "sentiment"))
    if found.is_empty():
        raise InputError(f"The analysis has no row {row}.")
    text, now = found.row(0)
    if now is None:
        raise InputError(f"Row {row} was skipped, so it has nothing to correct.")
    if sentiment is None and not polarities:
        raise InputError("Give the sentiment, or the polarity of an opinion.")
    check_choice("sentiment", sentiment or now, SENTIMENTS)
    opinions = opinions_of(state, {row: text})[row]
    known = {(each["start"], each["end"]): each["polarity"] for each in opinions}
    for span, polarity in polarities.items():
        check_choice("polarity", polarity, (*POLARITIES, NO_OPINION))
        if span not in known:
            raise InputError(f"Row {row} has no opinion at {span}. It has them at {list(known)}.")
    changed = [(*span, side) for span, side in polarities.items() if side != known[span]]
    return Correction(text, sentiment, changed, _example(sentiment or now, opinions, polarities))


def without(edits: Sequence[Edit], edit: Edit | int | None) -> list[Edit]:
    if not edits:
        raise InputError("The analysis has no edit to undo.")
    number = edits[-1].id if edit is None else edit if isinstance(edit, int) else edit.id
    if all(each.id != number for each in edits):
        raise InputError(f"There is no edit {number}. It may just have been undone.")
    return [each for each in edits if each.id != number]


def opinions_of(state: State, texts: Mapping[int, str]) -> dict[int, list[dict[str, Any]]]:
    """For some rows with their texts, each opinion's span, also where it was corrected to none."""
    rows = pl.col("row").is_in(list(texts))
    now = run(state.tables["opinions"].filter(rows)).unique(
        ["row", "start", "end"], keep="first", maintain_order=True
    )
    found: dict[int, list[dict[str, Any]]] = {row: [] for row in texts}
    for opinion in now.to_dicts():
        found[opinion["row"]].append(opinion)
    corrections = [each for each in state.edits if isinstance(each, Correction)]
    if any(side == NO_OPINION for each in corrections for *_, side in each.polarities):
        spans = ["row", "start", "end"]
        unedited = run(state.unedited.opinions.filter(rows).select(now.columns))
        for opinion in (
            unedited.unique(spans, keep="first").join(now, on=spans, how="anti").to_dicts()
        ):
            found[opinion["row"]].append(opinion | {"polarity": NO_OPINION})
    return {row: sorted(own, key=lambda each: each["start"]) for row, own in found.items()}


def examples(state: State) -> list[dict[str, Any]]:
    """As the reviews stand now, or as they last stood if they have left the export."""
    by_text = {each.text: each.example for each in state.edits if isinstance(each, Correction)}
    reviews = state.tables["reviews"].select("row", "text", "sentiment").drop_nulls()
    present = run(reviews.filter(pl.col("text").is_in(list(by_text)))).unique("text")
    opinions = opinions_of(state, dict(present.select("row", "text").iter_rows()))
    for row, text, sentiment in present.iter_rows():
        by_text[text] = _example(sentiment, opinions[row], {})
    return [{"text": text, **example} for text, example in by_text.items()]


def _example(label: str, opinions: list[dict[str, Any]], changed: Polarities) -> dict[str, Any]:
    aspects = [
        {"start": each["start"], "end": each["end"], "term": each["aspect"], "polarity": polarity}
        for each in opinions
        if (polarity := changed.get((each["start"], each["end"]), each["polarity"])) != NO_OPINION
        and each["aspect"]
    ]
    return {"label": label, "aspects": aspects}
