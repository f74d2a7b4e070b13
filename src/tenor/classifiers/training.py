"""Train a classifier on labelled texts, and save it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from tenor import storage
from tenor.classifiers import format
from tenor.classifiers.examples import Examples
from tenor.classifiers.reading import PAIRS
from tenor.classifiers.settings import Run, Settings
from tenor.classifiers.summary import Reading, Summary
from tenor.classifiers.trained import Trained
from tenor.corpus import read_table
from tenor.corpus.texts import read_texts


def train_into(
    folder: Path,
    examples: Examples,
    reading: Reading,
    settings: Settings,
    run: Run,
    report: Callable[[Summary], str],
) -> Trained:
    """The folder is checked before any work, and holds the checkpoints while it goes on."""
    with storage.claim(folder, format.KIND) as output:
        output.check(format.FILES)
        trained = Trained.fit(examples, settings, replace(run, work=output.work), reading)
        format.save(trained, report(trained.summary), output)
    return trained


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
