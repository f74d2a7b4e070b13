"""What the reader makes of some files, with its doubts left open, for someone to confirm."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from tenor.corpus.corpus import Corpus
from tenor.corpus.dates import AmbiguousDatesError
from tenor.corpus.exports import read_exports
from tenor.corpus.files import Hints
from tenor.corpus.frames import as_strings
from tenor.corpus.sources import load
from tenor.corpus.text_columns import AmbiguousTextError
from tenor.errors import InputError

_ROWS = 6


@dataclass
class Preview:
    first_rows: pl.DataFrame = field(default_factory=pl.DataFrame)
    """Of the last file, as text."""
    corpus: Corpus | None = None
    """Read with a guess in place of each doubt."""
    text_doubt: AmbiguousTextError | None = None
    date_doubt: AmbiguousDatesError | None = None
    problem: InputError | None = None

    @property
    def is_settled(self) -> bool:
        return not (self.text_doubt or self.date_doubt or self.problem)


def preview_of(paths: Sequence[Path], **options: Any) -> Preview:
    preview = Preview()
    try:
        first = next(iter(load(paths[-1], Hints(set(), options.get("encoding"))).table))
        preview.first_rows = pl.DataFrame(list(map(as_strings, first.head(_ROWS))))
        while preview.corpus is None:
            try:
                preview.corpus = read_exports(paths, **options)
            except AmbiguousTextError as doubt:
                preview.text_doubt, options["text"] = doubt, doubt.columns
            except AmbiguousDatesError as doubt:
                preview.date_doubt, options["date"] = doubt, "none"
        _check_has_text(preview.corpus)
    except InputError as error:
        preview.problem = error
    return preview


def _check_has_text(corpus: Corpus) -> None:
    if not corpus.parts.column(pl.col("text").str.contains(r"\S")).any():
        names = " and ".join(repr(each.name) for each in corpus.fields)
        raise InputError(f"Every record is blank in {names}, so there is no text to analyse.")
