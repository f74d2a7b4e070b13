"""Read a classifier's input: its texts or pairs, and their labels."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from tenor.classifiers.examples import Examples, copy_keys
from tenor.classifiers.inputs import Texts
from tenor.classifiers.labels import read_labels
from tenor.corpus import Corpus, Source, read
from tenor.corpus.frames import as_strings
from tenor.corpus.names import counted, folded, listed
from tenor.errors import InputError
from tenor.models.hardware import Hardware

PAIRS = [
    ("premise", "hypothesis"),
    *(
        (f"{name}{a}", f"{name}{b}")
        for name in ("sentence", "question", "text")
        for a, b in ("12", "ab")
    ),
]
Say = Callable[[str], None]


def read_texts(
    source: Source, pair: Sequence[str] | None, usual: Sequence[Sequence[str]], **columns: Any
) -> Corpus:
    if pair:
        if len(set(pair)) != 2 or columns.get("text"):
            raise InputError("--pair takes two different columns, and stands in place of --text.")
        columns["text"] = list(pair)
    if not isinstance(source, Corpus):
        # Ratings and dates stay as they were written, unless an option needs them read.
        columns.setdefault("rating", "none")
        if not any(map(columns.get, ("date", "date_format", "since", "until"))):
            columns["date"] = "none"
    return read(source, usual_text=usual, **columns)


def is_named_as_a_pair(corpus: Corpus) -> bool:
    return tuple(folded(field.name) for field in corpus.fields) in PAIRS


def inputs_of(corpus: Corpus, is_pair: bool) -> pl.DataFrame:
    if not is_pair:
        return corpus.table.select("text")
    if len(corpus.fields) != 2:
        raise InputError(
            f"The model reads pairs, and {corpus.name} has no columns named as one.\n"
            "Name them with --pair A B."
        )
    return pl.DataFrame([corpus.column(f.name) for f in corpus.fields], ["text", "second"])


def has_text(inputs: pl.DataFrame) -> pl.Series:
    return inputs.select(pl.any_horizontal(pl.all().str.contains(r"\S"))).to_series()


def label_column(corpus: Corpus, preferred: str | None = None) -> pl.Series:
    """The label role's column; or the one trained on; or the only one that is left."""
    if preferred and folded(preferred) in map(folded, corpus.table.columns[2:]):
        return corpus.column(preferred)
    if (column := corpus.role("label")) is not None:
        return column
    others = [name for name in corpus.table.columns[2:] if name != corpus.columns.get("id")]
    if len(others) != 1:
        have = f"Its other columns are {listed(others, 40)}." if others else "It has only text."
        raise InputError(
            f"{corpus.name} has no column that looks like labels.\nName one with --label. {have}"
        )
    return corpus.table[others[0]]


def examples_of(
    corpus: Corpus,
    dev: Corpus | None,
    is_pair: bool,
    separator: str | None,
    group: str | None,
    hardware: Hardware,
    seed: int,
    say: Say,
) -> tuple[Examples, dict[str, Any]]:
    """The examples, and how they were read."""
    label = label_column(corpus)
    parts = [(corpus, label)] + ([(dev, label_column(dev, label.name))] if dev else [])
    inputs = pl.concat(inputs_of(each, is_pair) for each, _ in parts)
    cells = pl.concat(as_strings(column).alias(label.name) for _, column in parts)
    is_dev, filled = np.arange(len(inputs)) >= len(corpus), has_text(inputs).to_numpy()
    labels = read_labels(cells.set(pl.Series(~filled), None), separator)
    usable, keys = labels.labelled, copy_keys(inputs)
    leaked = usable & ~is_dev & keys.is_in(keys.filter(is_dev & usable).implode()).to_numpy()
    groups = (
        None
        if group is None
        else as_strings(corpus.column(group)).str.strip_chars().replace("", None)
    )
    if groups is not None and dev:
        raise InputError("--group shapes tenor's own validation split. Leave it out with --dev.")
    counts = {
        "no_text": int((~filled).sum()),
        "unlabelled": int((filled & ~usable).sum()),
        "also_in_dev": int(leaked.sum()),
    }
    reasons = "with no text", "with no label", "whose text is also in --dev"
    for count, reason in zip(counts.values(), reasons, strict=True):
        if count:
            say(f"Left out {counted(count, 'record')} {reason}.")
    if labels.separator:
        say(f"Read {labels.separator!r} as parting several labels. If not, use --separator none.")
    keep = usable & ~leaked
    if dev and not (keep & is_dev).any():
        raise InputError(f"{dev.name} has no labelled text to validate on.")
    if len(np.unique(np.packbits(labels.targets[keep & ~is_dev], axis=1), axis=0)) < 2:
        raise InputError(
            f"Training needs texts with two or more different labels, and column {label.name!r} of "
            f"{corpus.name} leaves fewer.\nName the column of labels with --label."
        )
    rows = pl.concat(each.table["row"] for each, _ in parts).to_numpy()
    examples = Examples(
        Texts(inputs.filter(keep), hardware),
        labels.targets[keep],
        labels.names,
        labels.multi,
        rows[keep],
        is_dev[keep],
        None if groups is None else groups.filter(keep),
        seed,
    )
    columns, classes = (
        {"text": corpus.columns["text"], "label": label.name},
        pl.Series(labels.names),
    )
    if label.dtype.is_numeric() or label.dtype == pl.Boolean:
        # In Python, a model answers in the type that it was taught in.
        typed = (
            classes == "true"
            if label.dtype == pl.Boolean
            else classes.cast(label.dtype, strict=False)
        )
        classes = classes if typed.has_nulls() else typed
    return examples, {
        "source": corpus.name,
        "columns": columns,
        "separator": labels.separator,
        "classes": classes.to_list(),
        **counts,
    }
