"""Gather what a run is given to code to: the frame, a column of codes, and a filled-in sample."""

import os
import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import polars as pl

from tenor import storage
from tenor.analysis import format
from tenor.analysis.catalogue import Catalogue, Themes
from tenor.analysis.coding import workbook
from tenor.analysis.coding.cells import themes_in
from tenor.analysis.coding.codes import Coding
from tenor.analysis.state import State
from tenor.analysis.themes.sheet import COLUMNS, from_sheet, to_sheet
from tenor.corpus import Corpus, Source, read_table
from tenor.errors import InputError

# With more names than this, a column holds something other than codes.
MOST_THEMES = 500


@dataclass(frozen=True)
class Given:
    frame: Catalogue | None
    codes: pl.Series | None
    """For each record its list of themes, or null if it is not coded."""
    notes: list[str]


def given(corpus: Corpus, themes: Source | Themes | None, coded: str | None) -> Given:
    frame, notes = (None, []) if themes is None else _frame(themes)
    if coded is None:
        return Given(frame, None, notes)
    cells = corpus.column(coded)
    source = f"Column {cells.name!r}"
    if cells.name in corpus.columns["text"]:
        raise InputError(f"{source} is read as the text. Name the text's column with --text.")
    codes = themes_in(cells, list(frame.themes) if frame else None, source)
    names = codes.explode().drop_nulls().unique().sort().to_list()
    if frame is None and not 0 < len(names) <= MOST_THEMES:
        raise InputError(
            f"{source} names {len(names):,} themes, and --coded needs from 1 to {MOST_THEMES}.\n"
            "Type each coded record's themes in it, with ; between them."
        )
    return Given(frame or Catalogue(themes={name: [] for name in names}), codes, notes)


def _frame(themes: Source | Themes) -> tuple[Catalogue, list[str]]:
    if isinstance(themes, dict):
        return from_sheet(to_sheet(Catalogue(themes=themes)), "themes")
    is_path = isinstance(themes, str | os.PathLike)
    name = str(themes) if is_path else "The themes table"
    if is_path and Path(name, storage.MANIFEST).exists():
        return from_sheet(to_sheet(format.opened(Path(name)).catalogue), name)
    return from_sheet(read_table(themes, (*COLUMNS, "themes", "term", "example")), name)


def take_up_sample(output: storage.Output, before: State | None) -> tuple[list[Coding], list[str]]:
    """What has been filled into the folder's sample, and a note. A copy of the file is kept."""
    if not (before and before.unedited.cues and output.changed([format.SAMPLE])):
        return [], []
    path = output.folder / format.SAMPLE
    coding = workbook.check_of(path, before, str(path))
    copies = (path.with_stem(f"{path.stem}-filled-{number}") for number in count(1))
    copy = next(
        each for each in copies if not each.exists() or storage.digest(each) == storage.digest(path)
    )
    shutil.copyfile(path, copy)
    output.adopt(format.SAMPLE)
    note = f"Took up {len(coding.codes):,} codings from {path.name}, and kept it as {copy.name}."
    return [coding] if coding.codes else [], [note]
