"""Read several exports of one set of records as one, though each may repeat the ones before."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tenor.corpus.corpus import Corpus
from tenor.corpus.files import Hints
from tenor.corpus.names import counted, folded, listed
from tenor.corpus.profile import SAMPLE_SIZE, Profile
from tenor.corpus.reader import read
from tenor.corpus.roles import choose
from tenor.corpus.sources import load

_ROLES = "id", "date", "item", "user", "rating"


def read_exports(paths: Sequence[Path], **options: Any) -> Corpus:
    """Oldest first. A record that comes again keeps its first row, unless it has been rewritten."""
    if len(paths) == 1:
        return read(list(paths), **options)
    hints = Hints(set(map(folded, options.get("text") or ())), options.get("encoding"))
    tables = [load(path, hints).table for path in paths]
    # Over all the exports an id comes too often to pass for one.
    ids = choose("id", [Profile(column) for column in tables[-1].sample(SAMPLE_SIZE)])
    corpus = read(list(paths), **{"id": ids, **options})
    files = np.repeat(np.arange(len(paths)), list(map(len, tables)))
    is_kept = _is_kept(corpus, files)
    notes = [
        f"{path.name} has no column {listed(missing)}, so its records have none."
        for path, table in zip(paths, tables, strict=True)
        if (missing := _missing(corpus, table.columns))
    ]
    if left_out := len(is_kept) - int(is_kept.sum()):
        notes.append(
            f"Found in more than one export, and counted once: {counted(left_out, 'record')}."
        )
    name = f"{paths[-1].name} and {counted(len(paths) - 1, 'earlier export')}"
    return replace(corpus.filter(is_kept, *notes), name=name)


def _missing(corpus: Corpus, columns: Sequence[str]) -> list[str]:
    used = (str(corpus.columns[role]) for role in _ROLES if role in corpus.columns)
    return [name for name in used if folded(name) not in map(folded, columns)]


def _is_kept(corpus: Corpus, files: np.ndarray) -> pl.Series:
    names = {role: name for role in _ROLES if (name := corpus.name_of(role))}
    # Some exports number their rows afresh, so an id alone tells nothing.
    content = ["text", *(name for role, name in names.items() if role != "id")]
    has_identity = "id" in names and ("date" in names or "user" in names)
    identity = [name for role, name in names.items() if role != "rating"] if has_identity else []
    records = corpus.parts.select(
        pl.struct(content).hash().alias("content"),
        pl.struct(identity or content).hash().alias("identity"),
        (pl.col(names["id"]).is_not_null() if identity else pl.lit(False)).alias("has_id"),
    ).collect()
    records = records.with_columns(file=files)
    latest = pl.col("content").last().over("identity")
    is_rewritten = pl.col("has_id") & (pl.col("content") != latest)
    is_rewritten &= pl.col("file") < pl.col("file").max().over("identity")
    # Two people may write "Great" on one day. An export with two of those then adds one to an
    # earlier one that had one.
    records = records.with_columns(copy=pl.int_range(pl.len()).over("content", "file"))
    return records.select(
        pl.struct("content", "copy").is_first_distinct() & ~is_rewritten
    ).to_series()
