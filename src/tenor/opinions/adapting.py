"""Adapt the opinion model to a user's labelled spans."""

import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tenor import storage
from tenor.corpus import Source, read_table
from tenor.errors import InputError, check_at_least, needs_extra
from tenor.execution.resume import Progress
from tenor.models.hardware import Hardware
from tenor.models.language_choice import ALL, ONLY_ENGLISH, foreign_share
from tenor.opinions.labels import Row, aspect_sets, f1, labelled_rows
from tenor.opinions.model import (
    ADAPTER,
    HEADS,
    KIND,
    SHIPPED,
    SHIPPED_MULTILINGUAL,
    OpinionModel,
    OpinionModels,
    save_model,
)
from tenor.opinions.running import opinions_in

MIN_LABELLED = 10


def adapt_opinions(
    source: Source,
    out: str | os.PathLike[str],
    *,
    dev: Source | None = None,
    epochs: int = 4,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Adapt the opinion model to labelled spans, save it in `out`, and say how it did."""
    check_at_least(1, epochs=epochs)
    rows, held_out = _split(_rows(source), None if dev is None else _rows(dev))
    with needs_extra("torch", "Training"):
        from tenor.opinions.training.adaptation import adapt

    def on_step(done: int, total: int, _loss: float) -> None:
        if progress:
            progress(done, total, False)

    is_multilingual = foreign_share([row["text"] for row in rows]) > 0.5
    shipped = OpinionModel.load(SHIPPED_MULTILINGUAL if is_multilingual else SHIPPED)
    with storage.claim(Path(out), KIND) as output:
        output.check([ADAPTER, HEADS])
        arrays = adapt(shipped, rows, epochs, on_step)
        settings = {"from": shipped.fingerprint, "epochs": epochs, "texts": len(rows)}
        save_model(output, shipped.base, arrays, shipped.thresholds, settings=settings)
    return {
        "trained_on": len(rows),
        "held_out": len(held_out),
        "f1_before": _score(shipped, held_out),
        "f1_after": _score(OpinionModel.load(Path(out)), held_out),
    }


def _rows(source: Source) -> list[Row]:
    name = str(source) if isinstance(source, str | os.PathLike) else "The table"
    return labelled_rows(read_table(source), name)


def _split(rows: list[Row], held_out: list[Row] | None) -> tuple[list[Row], list[Row]]:
    """Copies of a text, whatever their case and punctuation, stay on one side."""

    def key(row: Row) -> int:
        return zlib.crc32("".join(filter(str.isalnum, row["text"].lower())).encode())

    if held_out is None:
        keys = sorted({key(row) for row in rows if row["aspects"]})[::10]
        keys += sorted({key(row) for row in rows if not row["aspects"]})[::10]
        chosen = set(keys)
        held_out = [row for row in rows if key(row) in chosen]
    taken = set(map(key, held_out))
    rows = [row for row in rows if key(row) not in taken]
    if (count := sum(bool(row["aspects"]) for row in rows)) < MIN_LABELLED or not held_out:
        raise InputError(
            f"Only {count} texts with aspects are left to train on, beside {len(held_out)} held "
            f"out. Label at least {MIN_LABELLED + 2} different texts; a few hundred do much better."
        )
    return rows, held_out


def _score(model: OpinionModel, rows: Sequence[Row]) -> float:
    choice = ALL if model.is_multilingual else ONLY_ENGLISH
    tables = opinions_in([row["text"] for row in rows], OpinionModels(model), Hardware(), choice)
    return f1(*aspect_sets(tables["opinions"], rows))
