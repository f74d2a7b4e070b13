"""Run a trained classifier over records, in batches."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import polars as pl

from tenor.classifiers import format
from tenor.classifiers.inputs import Floats
from tenor.classifiers.model import labels_table, predict_batch
from tenor.classifiers.reading import PAIRS, has_text, inputs_of, read_labelled
from tenor.classifiers.trained import Trained
from tenor.corpus import Corpus, Source, read
from tenor.errors import InputError
from tenor.execution.mapping import map_rows
from tenor.execution.resume import Progress, SavedBatches
from tenor.models.hardware import Hardware
from tenor.parts import Parts

if TYPE_CHECKING:
    from tenor.classifiers.estimator import Estimator

ModelSource: TypeAlias = "str | os.PathLike[str] | Estimator | Trained"
_ADDED = ("label", "probability", "unfamiliar", "neighbours", "nearest")
_BATCH_CHARACTERS = 2_000_000


def with_labels(corpus: Corpus, model: ModelSource, hardware: Hardware) -> Corpus:
    """With a `label` column, in which several labels are joined by semicolons."""
    trained = opened(model)
    found = labelled(
        chances_of(trained, *inputs_with_rows(trained, corpus), hardware),
        trained.model.labels,
        trained.model.multi,
    )
    labels = found.drop_nulls("label").group_by("row").agg(pl.col("label").str.join("; "))
    corpus = read(corpus, reserved=["label"])
    parts = Parts.of(
        p.join(labels, on="row", how="left", maintain_order="left") for p in corpus.parts
    )
    return replace(corpus, parts=parts, renamed=corpus.renamed | {"label": "label"})


def opened(model: ModelSource) -> Trained:
    if isinstance(model, str | os.PathLike):
        return format.opened(Path(model))
    return model if isinstance(model, Trained) else model.trained_


def read_for(
    trained: Trained, source: Source, pair: Sequence[str] | None, **columns: Any
) -> tuple[Corpus, str | None]:
    """As `read_labelled` gives them."""
    if pair and not trained.model.pair:
        raise InputError("The model reads single texts. Leave out --pair.")
    usual = [trained.summary["columns"]["text"], *PAIRS * trained.model.pair]
    return read_labelled(source, pair, usual, **columns)


def label_inputs(trained: Trained, inputs: pl.DataFrame, hardware: Hardware) -> pl.DataFrame:
    """`row, label, probability, unfamiliar`, with rows counted in `inputs`."""
    rows = pl.int_range(len(inputs), eager=True).alias("row")
    found = labelled(
        chances_of(trained, inputs, rows, hardware), trained.model.labels, trained.model.multi
    )
    return rows.to_frame().join(found, on="row", how="left", maintain_order="left_right")


def chances_of(
    trained: Trained,
    inputs: pl.DataFrame,
    rows: pl.Series,
    hardware: Hardware,
    progress: Progress | None = None,
    saved: SavedBatches | None = None,
) -> pl.DataFrame:
    """For the records that have text."""
    filled = has_text(inputs)
    batches = map_rows(
        predict_batch,
        trained.model,
        inputs.filter(filled),
        hardware,
        _BATCH_CHARACTERS,
        progress,
        saved,
    )
    nothing = no_chances(len(trained.model.labels)).with_columns(unfamiliar=False)
    return pl.concat(list(batches) or [nothing]).with_columns(rows.filter(filled))


def inputs_with_rows(trained: Trained, corpus: Corpus) -> tuple[pl.DataFrame, pl.Series]:
    return inputs_of(corpus, trained.model.pair), corpus.table["row"]


def no_chances(classes: int) -> pl.DataFrame:
    return pl.DataFrame(schema={"chances": pl.Array(pl.Float32, classes)})


def labelled(
    found: pl.DataFrame, labels: list[str], multi: bool, every: bool = False, top: int | None = None
) -> pl.DataFrame:
    chances: Floats = found["chances"].to_numpy()
    others = found.drop("chances")
    if every:
        others = others.hstack(
            pl.DataFrame(chances, added_columns(labels, True)[len(_ADDED) :], orient="row")
        )
    given = labels_table(chances, labels, multi, top)
    places = pl.DataFrame({"at": pl.int_range(len(found), eager=True)})
    given = places.join(given, on="at", how="left", maintain_order="left_right")
    return given.drop("at").hstack(others[given["at"]])


def added_columns(labels: Sequence[str], probabilities: bool) -> list[str]:
    return [*_ADDED, *(f"probability_{label}" for label in labels if probabilities)]
