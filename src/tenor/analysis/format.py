"""An analysis's folder: what it is saved as, and how it and older ones are opened."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from safetensors import numpy as safetensors

from tenor import storage
from tenor.analysis import edits, version_1, version_2, version_4
from tenor.analysis.applying import applied
from tenor.analysis.arranging import edited_catalogue
from tenor.analysis.catalogue import Catalogue, Point
from tenor.analysis.coding import workbook
from tenor.analysis.coding.cues import Cue, Cues
from tenor.analysis.findings.impact import POINTS
from tenor.analysis.pivot import flat_sheets
from tenor.analysis.queries import Queries, run
from tenor.analysis.state import ADDED_COLUMNS, State, concluded
from tenor.analysis.summary import Summary
from tenor.analysis.themes.sheet import to_sheet
from tenor.analysis.unedited import FIRST_OF_ITS_STATEMENT, MENTIONS, Unedited
from tenor.errors import InputError
from tenor.parts import HELD_BYTES
from tenor.spreadsheets import write_csv, write_workbook

KIND = "analysis"
THEMES_FILE, WORKBOOK, EDITS_FILE = "themes.csv", "tables.xlsx", "corrections.json"
SAMPLE, _CUES = "sample.xlsx", "cues.safetensors"
_TABLES = (
    *("points", "themes", "point_comparison", "comparison", "point_trends", "trends", "suspects"),
    *("reviews", "mentions", "opinions", "sentences"),
)
_UNEDITED = _FACTS, _OPINIONS, _MENTIONS = (
    "unedited_reviews",
    "unedited_opinions",
    "unedited_mentions",
)


def file_names(*, xlsx: bool, has_frame: bool) -> list[str]:
    names = [f"{name}.parquet" for name in (*_TABLES, *_UNEDITED)]
    names += ["summary.json", "report.html", THEMES_FILE, *([WORKBOOK] if xlsx else [])]
    return [*names, SAMPLE, _CUES] if has_frame else names


def save(
    state: State, report: str, output: storage.Output, *, xlsx: bool, keep: Collection[str] = ()
) -> None:
    """The edits and the tables that show them are saved as one. Files in `keep` are the user's."""
    unedited = state.unedited
    tables = {name: state.tables[name] for name in _TABLES if name in state.tables}
    stored = tables | {_FACTS: unedited.facts, _OPINIONS: unedited.opinions}
    # No edit changes a quote, so one copy of them will do.
    stored[_MENTIONS] = unedited.mentions.drop("quote")
    writers: dict[str, storage.Writer] = {
        **{f"{name}.parquet": storage.parquet_writer(each) for name, each in stored.items()},
        "summary.json": storage.json_writer(state.summary),
        "report.html": storage.text_writer(report),
        THEMES_FILE: partial(write_csv, to_sheet(state.catalogue)),
    }
    if xlsx:
        writers[WORKBOOK] = partial(write_workbook, flat_sheets(state) | tables)
    if cues := unedited.cues:
        arrays = {"vectors": cues.vectors, "to_topic": cues.to_topic}
        writers[_CUES] = lambda path: path.write_bytes(safetensors.save(arrays))
        writers[SAMPLE] = partial(write_workbook, workbook.sheets(state), wrapped=True)
    if state.edits or (output.folder / EDITS_FILE).exists():
        writers[EDITS_FILE] = storage.json_writer(edits.to_json(state.edits))
    # Whoever wrote this file, its edits have been read and are among those saved now.
    output.adopt(EDITS_FILE)
    about = state.about | {
        "catalogue": asdict(unedited.catalogue),
        "cues": cues and [asdict(cue) for cue in cues.cues],
        "edits": _digest(state.edits),
    }
    output.save({name: writers[name] for name in writers if name not in keep}, about, keep)


def save_edits(folder: Path, made: list[edits.Edit]) -> None:
    """Ahead of the tables. Whoever opens the folder before those are saved applies them again."""
    storage.write_whole(folder / EDITS_FILE, storage.json_writer(edits.to_json(made)))


def is_behind(folder: Path) -> bool:
    """Whether `save_edits` has run, and the tables have not been saved since."""
    manifest = storage.read_manifest(folder, KIND)
    return manifest.get("edits") not in (None, _digest(saved_edits(folder)))


def users_sheets(output: storage.Output) -> list[str]:
    """Those that the user has worked in, which a save after an edit leaves alone."""
    return output.changed([THEMES_FILE, WORKBOOK, SAMPLE])


def saved_edits(folder: Path) -> list[edits.Edit]:
    try:
        saved = json.loads((folder / EDITS_FILE).read_bytes())
        return edits.from_json(saved if "edits" in saved else version_1.edits(saved))
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder / EDITS_FILE} is damaged ({error}). Mend it, or move it away."
        ) from error


def opened(folder: Path, made: list[edits.Edit] | None = None) -> State:
    """With the edits in its file, or with those that are given."""
    with storage.opened(folder, KIND) as manifest:
        summary = json.loads((folder / "summary.json").read_bytes())
        tables, cues = _scanned(folder, manifest), _cues(folder, manifest)
    about = {key: manifest[key] for key in ("models", "settings")}
    if lacks_languages := manifest["format_version"] <= 4:
        tables["reviews"] = version_4.with_language(tables["reviews"])
    records = tables["reviews"].drop(ADDED_COLUMNS)
    unedited = replace(_unedited(manifest, summary, records, tables), cues=cues)
    if lacks_languages:
        unedited = replace(unedited, facts=unedited.facts.with_columns(version_4.LANGUAGE))
    if "tags" not in unedited.facts.collect_schema():
        unedited = replace(unedited, old_comparison=tables.get("comparison"))
    made = saved_edits(folder) if made is None else made
    if _digest(made) != manifest.get("edits", _digest([])):
        # They were made before edits reached the tables, or their file has been changed.
        return concluded(unedited, made, summary, about)
    tables = {name: tables[name] for name in _TABLES if name in tables}
    if "mentions" not in tables:
        tables["mentions"] = applied(unedited, made)[0].mentions.select(MENTIONS)
        tables["points"] = pl.LazyFrame(schema=POINTS)
    # With a frame, a point's theme is what the coding made it.
    catalogue = edited_catalogue(unedited.catalogue, made)
    themes = dict(run(tables["points"].select("point", "theme")).iter_rows())
    catalogue = replace(
        catalogue, points=[replace(p, theme=themes[p.id]) for p in catalogue.points]
    )
    facts = pl.concat(
        [unedited.facts.drop("sentiment"), tables["reviews"].select("sentiment")], how="horizontal"
    )
    own = tables["mentions"], tables["opinions"], tables["sentences"]
    queries = Queries(facts, *own, records, summary["rating_scale"])
    return State(catalogue, summary, queries, made, unedited, tables, about)


def _unedited(
    manifest: dict[str, Any],
    summary: Summary,
    records: pl.LazyFrame,
    tables: dict[str, pl.LazyFrame],
) -> Unedited:
    if manifest["format_version"] == 1:
        themes, facts = version_1.opened(manifest, summary, tables)
        return version_2.unedited(records, facts, tables["sentences"], tables["opinions"], themes)
    facts, opinions = tables[_FACTS], tables[_OPINIONS]
    if manifest["format_version"] == 2:
        themes = manifest["unedited_themes"]
        return version_2.unedited(records, facts, tables["sentences"], opinions, themes)
    saved = manifest["catalogue"]
    catalogue = Catalogue(**saved | {"points": [Point(**each) for each in saved["points"]]})
    quotes = tables["mentions"]
    if manifest.get("cues") is not None:
        quotes = quotes.filter(FIRST_OF_ITS_STATEMENT)
    mentions = pl.concat([tables[_MENTIONS], quotes.select("quote")], how="horizontal")
    return Unedited(records, facts, tables["sentences"], opinions, mentions, catalogue)


def _cues(folder: Path, manifest: dict[str, Any]) -> Cues | None:
    if manifest.get("cues") is None:
        return None
    arrays = safetensors.load((folder / _CUES).read_bytes())
    return Cues([Cue(**each) for each in manifest["cues"]], arrays["vectors"], arrays["to_topic"])


def is_large(folder: Path) -> bool:
    return sum(path.stat().st_size for path in folder.glob("*.parquet")) > HELD_BYTES


def _scanned(folder: Path, manifest: dict[str, Any]) -> dict[str, pl.LazyFrame]:
    """Small tables are read now, so that they outlive their folder. Large ones are read on use."""
    paths = {name: folder / f"{name}.parquet" for name in (*_TABLES, *_UNEDITED)}
    paths = {
        name: path.absolute() for name, path in paths.items() if path.name in manifest["files"]
    }
    is_small = not is_large(folder)
    tables = {
        name: pl.scan_parquet(path.read_bytes() if is_small else path, glob=False)
        for name, path in paths.items()
    }
    for table in tables.values():
        table.collect_schema()  # so that damage is told now
    return tables


def _digest(made: list[edits.Edit]) -> str:
    return hashlib.sha256(json.dumps(edits.to_json(made), sort_keys=True).encode()).hexdigest()[:16]
