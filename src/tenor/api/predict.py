"""Label texts with a classifier, or with none; and score a classifier on labelled texts."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import polars as pl

from tenor import storage
from tenor.api.labelled import PAIRS, has_text, inputs_of, label_column, read_texts
from tenor.api.trained import Trained
from tenor.classifiers import zero_shot
from tenor.classifiers.figures import figures
from tenor.classifiers.inputs import Floats
from tenor.classifiers.labels import read_labels
from tenor.classifiers.model import labels_table, predict_batch
from tenor.corpus import Corpus, Source, read
from tenor.corpus.names import listed
from tenor.errors import InputError, TenorError
from tenor.execution.mapping import map_rows
from tenor.execution.resume import Progress, SavedBatches
from tenor.models.chat import open_chat
from tenor.models.cross_encoder import ENTAILMENT
from tenor.models.hardware import Hardware
from tenor.models.hub import HubModel
from tenor.parts import Parts

if TYPE_CHECKING:
    from tenor.api.estimator import Classifier

ModelSource: TypeAlias = "str | os.PathLike[str] | Classifier | Trained"
_ADDED = ("label", "probability", "neighbours", "nearest")
_BATCH_CHARACTERS, _ZERO_SHOT_CHARACTERS = 2_000_000, 20_000


def predict(
    model: "ModelSource | None",
    source: Source,
    *,
    classes: str | Sequence[str] | None = None,
    probabilities: bool = False,
    pair: Sequence[str] | None = None,
    hypothesis: str | None = None,
    llm: str | None = None,
    llm_url: str | None = None,
    examples: Source | None = None,
    workers: int | None = None,
    device: str | None = None,
    cluster: str | None = None,
    work: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
    on_read: Callable[[Corpus], None] = lambda _: None,
    **columns: Any,
) -> pl.DataFrame:
    """`row, label, probability`, then the input's columns. Other keywords go to `tenor.read`.

    With `classes`, nothing is trained: `model` is None, or names an entailment model. A saved model
    keeps its batches in `work` until it is done, so that a stopped run can go on.
    """
    hardware = Hardware(workers, device, cluster)
    if classes is None and examples is None:
        if model is None or llm or llm_url or hypothesis:
            raise InputError(
                "Name a MODEL from tenor train, or give --classes (which --llm and --hypothesis"
                " need)."
            )
        trained = opened(model)
        labels, multi = trained.model.labels, trained.model.multi
        corpus = _read_for(
            trained, source, pair, reserved=_reserved(labels, probabilities), **columns
        )
        on_read(corpus)
        with _resumed(work, model) as saved:
            found = _chances(trained, *_inputs(trained, corpus), hardware, progress, saved)
        return _with_input(corpus, _labelled(found, labels, multi, probabilities))
    shots = [] if examples is None else _shots(examples, columns.pop("label", None))
    labels = _class_names(classes, shots)
    corpus = read_texts(source, pair, (), reserved=_reserved(labels, probabilities), **columns)
    on_read(corpus)
    texts = corpus.table.filter(has_text(corpus.table.select("text")))
    if chat := open_chat(llm, llm_url, hardware):
        given = zero_shot.prompted_labels(chat, texts["text"].to_list(), labels, shots)
        table = texts.select(
            "row", label=pl.Series(given, dtype=pl.String), probability=pl.lit(None, pl.Float32)
        )
        return _with_input(corpus, table)
    if shots or "{}" not in (hypothesis or "{}"):
        raise InputError("--examples needs --llm, and --hypothesis needs {} where the class goes.")
    entailment = HubModel.named(model) if isinstance(model, str | os.PathLike) else ENTAILMENT
    asked = zero_shot.Entailment(entailment, labels, hypothesis or zero_shot.HYPOTHESIS)
    batches = map_rows(
        zero_shot.entail_batch,
        asked,
        texts.select("text"),
        hardware,
        _ZERO_SHOT_CHARACTERS,
        progress,
    )
    found = pl.concat(list(batches) or [_none(len(labels))])
    return _with_input(
        corpus, _labelled(found.with_columns(texts["row"]), labels, False, probabilities)
    )


def evaluate(
    model: ModelSource,
    source: Source,
    *,
    pair: Sequence[str] | None = None,
    workers: int | None = None,
    device: str | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    on_read: Callable[[Corpus], None] = lambda _: None,
    **columns: Any,
) -> dict[str, Any]:
    """A model's figures on labelled texts. A label that it never learned counts against it."""
    trained = opened(model)
    known, summary = trained.model.labels, trained.summary
    on_read(corpus := _read_for(trained, source, pair, **columns))
    column = label_column(corpus, None if columns.get("label") else summary["columns"]["label"])
    labels = read_labels(
        column, summary["separator"] or (None if trained.model.multi else "none"), known
    )
    scored = labels.labelled & has_text(inputs_of(corpus, trained.model.pair)).to_numpy()
    if not labels.targets[scored, : len(known)].any():
        raise InputError(
            f"No text of {corpus.name} has one of the model's labels, {listed(known)}.\nColumn"
            f" {column.name!r} holds {listed(labels.names[len(known) :]) or 'none'}. See --label."
        )
    found = _chances(
        trained, *_inputs(trained, corpus), Hardware(workers, device, cluster), progress
    )
    chances = found["chances"].to_numpy()[scored[corpus.table["row"].is_in(found["row"].implode())]]
    chances = np.pad(chances, [(0, 0), (0, len(labels.names) - len(known))])
    return figures(chances, labels.targets[scored], labels.names, trained.model.multi) | {
        "left_out": int((~scored).sum()),
        "unknown_labels": labels.names[len(known) :],
    }


def with_labels(corpus: Corpus, model: ModelSource, hardware: Hardware) -> Corpus:
    """With a `label` column, in which several labels are joined by semicolons."""
    trained = opened(model)
    found = _labelled(
        _chances(trained, *_inputs(trained, corpus), hardware),
        trained.model.labels,
        trained.model.multi,
    )
    labels = found.group_by("row").agg(pl.col("label").str.join("; "))
    corpus = read(corpus, reserved=["label"])
    parts = Parts.of(
        p.join(labels, on="row", how="left", maintain_order="left") for p in corpus.parts
    )
    return replace(corpus, parts=parts, renamed=corpus.renamed | {"label": "label"})


def opened(model: ModelSource) -> Trained:
    if isinstance(model, str | os.PathLike):
        return Trained.load(Path(model))
    return model if isinstance(model, Trained) else model.trained_


def _read_for(
    trained: Trained, source: Source, pair: Sequence[str] | None, **columns: Any
) -> Corpus:
    if pair and not trained.model.pair:
        raise InputError("The model reads single texts. Leave out --pair.")
    usual = [trained.summary["columns"]["text"], *PAIRS * trained.model.pair]
    return read_texts(source, pair, usual, **columns)


def label_inputs(trained: Trained, inputs: pl.DataFrame, hardware: Hardware) -> pl.DataFrame:
    """`row, label, probability`, with rows counted in `inputs`."""
    rows = pl.int_range(len(inputs), eager=True).alias("row")
    found = _labelled(
        _chances(trained, inputs, rows, hardware), trained.model.labels, trained.model.multi
    )
    return rows.to_frame().join(found, on="row", how="left", maintain_order="left_right")


def _chances(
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
    return pl.concat(list(batches) or [_none(len(trained.model.labels))]).with_columns(
        rows.filter(filled)
    )


def _inputs(trained: Trained, corpus: Corpus) -> tuple[pl.DataFrame, pl.Series]:
    return inputs_of(corpus, trained.model.pair), corpus.table["row"]


def _none(classes: int) -> pl.DataFrame:
    return pl.DataFrame(schema={"chances": pl.Array(pl.Float32, classes)})


def _labelled(
    found: pl.DataFrame, labels: list[str], multi: bool, every: bool = False
) -> pl.DataFrame:
    chances: Floats = found["chances"].to_numpy()
    others = found.drop("chances")
    if every:
        others = others.hstack(
            pl.DataFrame(chances, _reserved(labels, True)[len(_ADDED) :], orient="row")
        )
    given = labels_table(chances, labels, multi)
    return given.drop("at").hstack(others[given["at"]])


def _reserved(labels: Sequence[str], probabilities: bool) -> list[str]:
    return [*_ADDED, *(f"probability_{label}" for label in labels if probabilities)]


def _with_input(corpus: Corpus, found: pl.DataFrame) -> pl.DataFrame:
    names = [each.name for each in corpus.fields if len(corpus.fields) > 1]
    fields = [corpus.column(name) for name in names if name not in (*found.columns, "text")]
    given = corpus.table.hstack(fields)
    table = given.join(found, on="row", how="left", maintain_order="left_right")
    return table.select("row", *found.drop("row").columns, *given.columns[1:])


def _shots(examples: Source, label: str | None) -> list[tuple[str, str]]:
    corpus = read_texts(examples, None, (), **({"label": label} if label else {}))
    labels = read_labels(label_column(corpus), "none")
    texts = corpus.table["text"].to_list()
    return [(texts[row], labels.names[at]) for row, at in np.argwhere(labels.targets).tolist()]


def _class_names(classes: str | Sequence[str] | None, shots: list[tuple[str, str]]) -> list[str]:
    named = (
        classes.split(",") if isinstance(classes, str) else classes or [label for _, label in shots]
    )
    names = list({name.strip().casefold(): name.strip() for name in named if name.strip()}.values())
    if len(names) < 2:
        raise InputError('--classes needs two or more, as in --classes "bug,request,praise".')
    if strays := sorted(
        {label for _, label in shots if label.casefold() not in map(str.casefold, names)}
    ):
        raise InputError(f"--examples has labels that are not among --classes: {listed(strays)}.")
    return names


@contextmanager
def _resumed(
    work: str | os.PathLike[str] | None, model: ModelSource
) -> Iterator[SavedBatches | None]:
    if work is None or not isinstance(model, str | os.PathLike):
        yield None
        return
    try:
        yield (saved := SavedBatches(Path(work), storage.digest(Path(model, storage.MANIFEST))))
        saved.discard()
    except OSError as error:
        raise TenorError(f"Could not write to {Path(work).parent}: {error.strerror}.") from error
