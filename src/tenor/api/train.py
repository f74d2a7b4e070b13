"""Train a model on a user's labels."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import Any

import polars as pl

from tenor import storage
from tenor.api.labelled import PAIRS, Say, examples_of, is_named_as_a_pair, read_texts
from tenor.api.trained import FILES, Trained
from tenor.classifiers.model import KIND
from tenor.classifiers.settings import Run, Settings
from tenor.corpus import Source, read_table
from tenor.errors import InputError, check_choice
from tenor.execution.resume import Progress
from tenor.models.hardware import Hardware

_SELECTION = ("where", "since", "until")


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
    """Train a `Classifier`, and save it in `out` if that is given.

    Other keywords are a method's options, or go to `tenor.read`. With `task="aspects"`, adapt the
    opinion model to labelled spans instead, and return how it did.
    """
    check_choice("task", task, ("classify", "aspects"))
    options = {name: value for name, value in options.items() if value is not None}
    if task == "aspects":
        from tenor.api.adapt import adapt_opinions

        if out is None or options.keys() - {"epochs"} or pair or separator or group:
            raise InputError(
                "--task aspects needs -o, and takes only --dev and --epochs beside it."
            )
        return adapt_opinions(source, out, dev=dev, progress=progress, **options)
    from tenor.api.estimator import Classifier

    chosen = {
        each.name: options.pop(each.name) for each in fields(Settings) if each.name in options
    }
    corpus = read_texts(source, pair, PAIRS, **options)
    settings, hardware = settings_of(chosen, corpus.columns["text"]), Hardware(workers, device)
    is_pair = bool(pair) or (not options.get("text") and is_named_as_a_pair(corpus))
    same_columns = {name: each for name, each in options.items() if name not in _SELECTION}
    held = None if dev is None else read_texts(dev, pair, [corpus.columns["text"]], **same_columns)
    for note in corpus.notes:
        say(note)
    examples, reading = examples_of(corpus, held, is_pair, separator, group, hardware, seed, say)
    text = (", " if is_pair else " + ").join(corpus.columns["text"])
    say(f"Learning {reading['columns']['label']} ({len(examples.names):,} labels) from {text}.")

    with ExitStack() as stack:
        output = None if out is None else stack.enter_context(storage.claim(Path(out), KIND))
        if output:
            output.check(FILES)
        run = Run(
            say,
            lambda done, total: progress and progress(done, total, False),
            output.work if output else None,
        )
        trained = Trained.fit(examples, settings, run, reading)
        if output:
            trained.save_to(output)
    return Classifier.of(trained, chosen)


def settings_of(options: dict[str, Any], text: Sequence[str] = ()) -> Settings:
    """With the files that the options name read."""
    options = dict(options)
    if "lexicon" in options:
        options["lexicon"] = _word_list(options["lexicon"])
    if "adapt" in options:
        options["adapt"] = read_texts(
            options["adapt"], None, [text, *PAIRS] if text else PAIRS
        ).table["text"]
    for name in options.keys() & {"vectors", "model"}:
        options[name] = os.fspath(options[name])
    return Settings(**options)


def _word_list(source: Any) -> pl.DataFrame:

    if isinstance(source, dict):
        return pl.DataFrame({"word": list(source), "score": list(map(float, source.values()))})
    table = read_table(source, ("word", "score"))
    if table.width == 1:
        # Words and scores parted by white space, which the reader takes for lines of text.
        return table.select(pl.first().str.extract_groups(r"^\s*(\S+)\s+(\S+)").struct.unnest())
    # A list without a header may have lost its first entry to the column names.
    return pl.concat(
        [pl.DataFrame({name: [name] for name in table.columns}), table.cast(pl.String)]
    )
