"""Score a classifier on labelled texts."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tenor.classifiers.figures import figures
from tenor.classifiers.labelling import ModelSource, chances_of, inputs_with_rows, opened, read_for
from tenor.classifiers.labels import read_labels
from tenor.classifiers.reading import has_text, label_column
from tenor.classifiers.summary import Evaluation
from tenor.corpus import Corpus, Source
from tenor.corpus.names import listed
from tenor.errors import InputError
from tenor.execution.resume import Progress
from tenor.models.hardware import Hardware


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
) -> Evaluation:
    """A model's figures on labelled texts. A label that it never learned counts against it.

    Args:
        model: A classifier or its folder.
        source: Labelled texts: a path or a table.
        pair: The two columns of a pair of texts.
        workers: How many cores to use; by default all.
        device: "cpu", "cuda" or "cuda:N"; by default a GPU if torch sees one.
        cluster: A Dask scheduler's address, or "local".
        progress: Is told how many are done, how many there are, and whether they were found saved.
        on_read: Is given the corpus before the work starts.
        **columns: Passed to `tenor.read`.
    """
    trained = opened(model)
    known, summary = trained.model.labels, trained.summary
    corpus, named = read_for(trained, source, pair, **columns)
    on_read(corpus)
    usual = None if columns.get("label") else summary["columns"]["label"]
    column = label_column(corpus, named, usual)
    labels = read_labels(
        column, summary["separator"] or (None if trained.model.multi else "none"), known
    )
    inputs, rows = inputs_with_rows(trained, corpus)
    scored = labels.labelled & has_text(inputs).to_numpy()
    if not labels.targets[scored, : len(known)].any():
        raise InputError(
            f"No text of {corpus.name} has one of the model's labels, {listed(known)}.\nColumn"
            f" {column.name!r} holds {listed(labels.names[len(known) :]) or 'none'}. See --label."
        )
    found = chances_of(trained, inputs, rows, Hardware(workers, device, cluster), progress)
    chances = found["chances"].to_numpy()[scored[rows.is_in(found["row"].implode())]]
    chances = np.pad(chances, [(0, 0), (0, len(labels.names) - len(known))])
    return {
        **figures(chances, labels.targets[scored], labels.names, trained.model.multi),
        "left_out": int((~scored).sum()),
        "unknown_labels": labels.names[len(known) :],
    }
