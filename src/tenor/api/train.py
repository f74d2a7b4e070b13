"""Train a model on a user's labels."""

import os
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from tenor.classifiers.reading import Layout, Say, read_examples
from tenor.classifiers.settings import Run, Settings
from tenor.classifiers.trained import Trained
from tenor.classifiers.training import settings_of, train_into
from tenor.corpus import Source
from tenor.errors import InputError, check_choice
from tenor.execution.resume import Progress
from tenor.models.hardware import Hardware


def train(
    source: Source,
    out: str | os.PathLike[str] | None = None,
    *,
    task: str = "classify",
    dev: Source | None = None,
    pair: Sequence[str] | None = None,
    separator: str | None = None,
    group: str | None = None,
    seed: int = 0,
    workers: int | None = None,
    device: str | None = None,
    progress: Progress | None = None,
    say: Say = lambda _: None,
    **options: Any,
) -> Any:
    """Train a `Classifier`, or adapt the opinion model and say how it did.

    Args:
        source: Labelled texts: a path or a table.
        out: A folder to save in.
        task: "classify", or "aspects" for labelled spans.
        dev: Texts to validate on; by default a part of `source`.
        pair: The two columns of a pair of texts.
        separator: What parts several labels in a cell, or "none".
        group: A column each of whose values stays on one side of a split.
        seed: For splits and training.
        workers: How many cores to use; by default all.
        device: "cpu", "cuda" or "cuda:N"; by default a GPU if torch sees one.
        progress: Is told how many are done, how many there are, and whether they were found saved.
        say: Is told each note on the input and each model tried.
        **options: Those of `Classifier`. Any others are passed to `tenor.read`.
    """
    check_choice("task", task, ("classify", "aspects"))
    options = {name: value for name, value in options.items() if value is not None}
    if task == "aspects":
        from tenor.opinions.adapting import adapt_opinions

        if out is None or options.keys() - {"epochs"} or pair or separator or group:
            raise InputError(
                "--task aspects needs -o, and takes only --dev and --epochs beside it."
            )
        return adapt_opinions(source, out, dev=dev, progress=progress, **options)
    from tenor.api.classifier import Classifier
    from tenor.report.page import render_training

    chosen = {
        each.name: options.pop(each.name) for each in fields(Settings) if each.name in options
    }
    layout = Layout(pair, separator, group, dev, seed, options)
    examples, reading = read_examples(source, layout, Hardware(workers, device), say)
    settings = settings_of(chosen, reading["columns"]["text"])
    run = Run(say, lambda done, total: progress and progress(done, total, False))
    if out is None:
        return Classifier.of(Trained.fit(examples, settings, run, reading), chosen)
    trained = train_into(Path(out), examples, reading, settings, run, render_training)
    return Classifier.of(trained, chosen)
