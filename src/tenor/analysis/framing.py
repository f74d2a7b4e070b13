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
from tenor.analysis.coding.cells import names_in, themes_in
from tenor.analysis.coding.codes import Coding
from tenor.analysis.state import State
from tenor.analysis.themes.sheet import HEADERS, Sheet, from_sheet, to_sheet
from tenor.corpus import Corpus, Source, read_table
from tenor.corpus.names import listed
from tenor.errors import InputError

# With more names than this, a column holds something other than codes.
MOST_THEMES = 500
Frame = Source | Themes


@dataclass(frozen=True)
class Given:
    frame: Catalogue | None
    codes: pl.Series | None
    """For each record its list of themes, or null if it is not coded."""
    notes: list[str]


def given(corpus: Corpus, themes: Frame | None, coded: str | None) -> Given:
    sheet = None if themes is None else _sheet(themes)
    if coded is None:
        return Given(sheet.frame, None, sheet.notes) if sheet else Given(None, None, [])
    cells, rows = corpus.column(coded), corpus.parts.column("row")
    source = f"Column {cells.name!r}"
    if cells.name in corpus.columns["text"]:
        raise InputError(f"{source} is read as the text. Name the text's column with --text.")
    if sheet:
        names = sheet.codes | {name: name for name in sheet.frame.themes}
        return Given(sheet.frame, themes_in(cells, rows, names, source), sheet.notes)
    found = names_in(cells)
    if not 0 < len(found) <= MOST_THEMES:
        raise InputError(
            f"{source} names {len(found):,} themes, and --coded needs from 1 to {MOST_THEMES}.\n"
            "Type each coded record's themes in it, with ; between them."
        )
    codes = themes_in(cells, rows, {name: name for name in found}, source)
    uses = codes.explode().drop_nulls().alias("theme").value_counts()
    once = uses.filter(count=1)["theme"].sort().to_list()
    notes = [f"Named only once in {cells.name!r}, so maybe a slip: {listed(once)}."] if once else []
    return Given(Catalogue(themes={name: [] for name in found}), codes, notes)


def _sheet(themes: Frame) -> Sheet:
    if isinstance(themes, list) and all(
        isinstance(e, str) and not Path(e).is_file() for e in themes
    ):
        themes = {str(name): [] for name in themes}
    if isinstance(themes, dict):
        terms = {name: [own] if isinstance(own, str) else own or [] for name, own in themes.items()}
        return from_sheet(to_sheet(Catalogue(themes=terms)), "themes")
    is_path = isinstance(themes, str | os.PathLike)
    name = str(themes) if is_path else "The themes table"
    if is_path and Path(name, storage.MANIFEST).exists():
        return from_sheet(to_sheet(format.opened(Path(name)).catalogue), name)
    return from_sheet(read_table(themes, HEADERS), name)


def take_up_sample(
    output: storage.Output, before: State | None, frame: Catalogue | None
) -> tuple[list[Coding], list[str]]:
    """What has been filled into the folder's sample, and a note. A copy of the file is kept."""
    if not (before and before.unedited.cues and output.changed([format.SAMPLE])):
        return [], []
    path = output.folder / format.SAMPLE
    coding = workbook.check_of(path, before, str(path), list(frame.themes) if frame else ())
    copies = (path.with_stem(f"{path.stem}-filled-{number}") for number in count(1))
    copy = next(
        each for each in copies if not each.exists() or storage.digest(each) == storage.digest(path)
    )
    storage.write_whole(copy, lambda to: shutil.copyfile(path, to))
    output.adopt(format.SAMPLE)
    taken = f"the themes of {len(coding.codes):,} reviews" if coding.codes else "nothing new"
    note = f"Took {taken} from the column 'themes' of {path.name}, and kept it as {copy.name}."
    if not frame:
        note += " They count once you give your themes again."
    return [coding] if coding.codes else [], [note]
