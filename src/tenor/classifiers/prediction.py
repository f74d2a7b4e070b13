"""Label texts with a classifier, or with none."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tenor import storage
from tenor.classifiers import prompting, zero_shot
from tenor.classifiers.labelling import (
    ModelSource,
    added_columns,
    chances_of,
    inputs_with_rows,
    labelled,
    no_chances,
    opened,
    read_for,
)
from tenor.classifiers.labels import read_labels
from tenor.classifiers.reading import has_text, label_column
from tenor.corpus import Corpus, Source
from tenor.corpus.names import listed
from tenor.corpus.texts import read_texts
from tenor.errors import InputError, TenorError, check_at_least
from tenor.execution.mapping import map_rows
from tenor.execution.resume import Progress, SavedBatches
from tenor.models.chat import open_chat
from tenor.models.cross_encoder import ENTAILMENT
from tenor.models.hardware import Hardware
from tenor.models.hub import HubModel

_ZERO_SHOT_CHARACTERS = 20_000


def predict(
    model: "ModelSource | None",
    source: Source,
    *,
    classes: str | Sequence[str] | None = None,
    probabilities: bool = False,
    top: int | None = None,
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
    """Label texts: `row, label, probability`, with a model `unfamiliar`, then the input's columns.

    Args:
        model: A classifier or its folder. With `classes`, None or an entailment model's name.
        source: A path, a list of texts or a table.
        classes: Their names, to classify with no training.
        probabilities: Add a column for each label.
        top: Give each text's so many likeliest labels, in a row each, with their `rank`.
        pair: The two columns of a pair of texts.
        hypothesis: With `classes`, a sentence with {} where the class goes.
        llm: A language model that names the class. Where it fails to, `failure` says why.
        llm_url: Its OpenAI-compatible endpoint.
        examples: With `llm`, labelled texts to show it.
        workers: How many cores to use; by default all.
        device: "cpu", "cuda" or "cuda:N"; by default a GPU if torch sees one.
        cluster: A Dask scheduler's address, or "local".
        work: A folder for a saved model's or an `llm`'s batches, so that a stopped run can go on.
        progress: Is told how many are done, how many there are, and whether they were found saved.
        on_read: Is given the corpus before the work starts.
        **columns: Passed to `tenor.read`.
    """
    hardware, ranked = Hardware(workers, device, cluster), ["rank"] if top else []
    check_at_least(1, top=top)
    if top and llm:
        raise InputError("A language model names one class. Leave out --top.")
    if classes is None and examples is None:
        if model is None or llm or llm_url or hypothesis:
            raise InputError(
                "Name a MODEL from tenor train, or give --classes (which --llm and --hypothesis"
                " need)."
            )
        trained = opened(model)
        labels, multi = trained.model.labels, trained.model.multi
        reserved = added_columns(labels, probabilities) + ranked
        corpus, _ = read_for(trained, source, pair, reserved=reserved, **columns)
        on_read(corpus)
        digest = None
        if isinstance(model, str | os.PathLike):
            digest = storage.digest(Path(model, storage.MANIFEST))
        with _resumed(work, digest) as saved:
            found = chances_of(
                trained, *inputs_with_rows(trained, corpus), hardware, progress, saved
            )
        return _with_input(corpus, labelled(found, labels, multi, probabilities, top))
    shots = [] if examples is None else _shots(examples, columns.pop("label", None))
    labels = _class_names(classes, shots)
    reserved = added_columns(labels, probabilities) + ([prompting.FAILURE] if llm else ranked)
    corpus = read_texts(source, pair, (), reserved=reserved, **columns)
    on_read(corpus)
    texts = corpus.table.filter(has_text(corpus.table.select("text")))
    if chat := open_chat(llm, llm_url, hardware):
        task = prompting.Task(labels, shots)
        with _resumed(work, repr((llm, llm_url, task))) as saved:
            given = prompting.prompted_labels(chat, task, texts["text"], progress, saved)
        no_chance = pl.lit(None, pl.Float32).alias("probability")
        table = texts.select("row", given["label"], no_chance, given[prompting.FAILURE])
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
    found = pl.concat(list(batches) or [no_chances(len(labels))])
    return _with_input(
        corpus, labelled(found.with_columns(texts["row"]), labels, False, probabilities, top)
    )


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
    work: str | os.PathLike[str] | None, model: str | None
) -> Iterator[SavedBatches | None]:
    """`model` tells the results of one from those of any other. One that is not saved has none."""
    if work is None or model is None:
        yield None
        return
    try:
        yield (saved := SavedBatches(Path(work), model))
        saved.discard()
    except OSError as error:
        raise TenorError(f"Could not write to {Path(work).parent}: {error.strerror}.") from error
