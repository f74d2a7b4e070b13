"""Read a classifier's input: its texts or pairs, and their labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from tenor.classifiers.examples import Examples, copy_keys
from tenor.classifiers.indicators import from_columns, is_indicator
from tenor.classifiers.inputs import Texts
from tenor.classifiers.labels import read_labels
from tenor.classifiers.summary import Reading
from tenor.corpus import Corpus, Source
from tenor.corpus.frames import as_strings
from tenor.corpus.names import counted, folded, listed, match_column
from tenor.corpus.texts import read_texts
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
_SELECTION = ("where", "since", "until")
Say = Callable[[str], None]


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


def read_labelled(
    source: Source, pair: Sequence[str] | None, usual: Sequence[Sequence[str]], **columns: Any
) -> tuple[Corpus, str | None]:
    """With the `label` option if that lists several columns, which `label_column` finds."""
    label = columns.get("label")
    several = ", ".join(label) if isinstance(label, list | tuple) else label
    if several and "," in several:
        return read_texts(source, pair, usual, **columns | {"label": "none"}), several
    return read_texts(source, pair, usual, **columns | {"label": several}), None


def label_column(corpus: Corpus, named: str | None = None, usual: str | None = None) -> pl.Series:
    """The `named` columns; or the `usual` ones; or the label role's; or all that can be."""
    others = [name for name in corpus.table.columns[2:] if name != corpus.columns.get("id")]
    for name in filter(None, (named, usual)):
        parts = [name] if match_column(name, others) else [e.strip() for e in name.split(",")]
        if named or all(match_column(each, others) for each in parts):
            return _as_one(list(map(corpus.column, parts)))
    if (column := corpus.role("label")) is not None:
        return column
    marked = [name for name in others if is_indicator(corpus.table[name])]
    if len(others) == 1 or (len(marked) > 1 and 2 * len(marked) > len(others)):
        return _as_one([corpus.table[name] for name in marked or others])
    have = f"Its other columns are {listed(others, 40)}." if others else "It has only text."
    raise InputError(
        f"{corpus.name} has no column that looks like labels.\nName one with --label, or several"
        f" that hold 0 and 1, as in --label a,b. {have}"
    )


def _as_one(columns: list[pl.Series]) -> pl.Series:
    if len(columns) == 1:
        return columns[0]
    if wrong := [each.name for each in columns if each.count() and not is_indicator(each)]:
        raise InputError(
            f"Each of several columns of labels holds 0 and 1, unlike {listed(wrong)}."
        )
    return from_columns(columns)


@dataclass(frozen=True)
class Layout:
    """What the user has said of their labelled texts, as `tenor.train` documents it."""

    pair: Sequence[str] | None = None
    separator: str | None = None
    group: str | None = None
    dev: Source | None = None
    seed: int = 0
    columns: dict[str, Any] = field(default_factory=dict)


def read_examples(
    source: Source, layout: Layout, hardware: Hardware, say: Say
) -> tuple[Examples, Reading]:
    """The examples, and how they were read."""
    corpus, named = read_labelled(source, layout.pair, PAIRS, **layout.columns)
    is_pair = bool(layout.pair) or (not layout.columns.get("text") and is_named_as_a_pair(corpus))
    same_columns = {name: each for name, each in layout.columns.items() if name not in _SELECTION}
    dev = (
        None
        if layout.dev is None
        else read_labelled(layout.dev, layout.pair, [corpus.columns["text"]], **same_columns)[0]
    )
    for note in corpus.notes:
        say(note)
    label = label_column(corpus, named)
    parts = [(corpus, label)] + ([(dev, label_column(dev, named, label.name))] if dev else [])
    inputs = pl.concat(inputs_of(each, is_pair) for each, _ in parts)
    cells = pl.concat(as_strings(column).alias(label.name) for _, column in parts)
    is_dev, filled = np.arange(len(inputs)) >= len(corpus), has_text(inputs).to_numpy()
    labels = read_labels(cells.set(pl.Series(~filled), None), layout.separator)
    usable, keys = labels.labelled, copy_keys(inputs)
    leaked = usable & ~is_dev & keys.is_in(keys.filter(is_dev & usable).implode()).to_numpy()
    groups = (
        None
        if layout.group is None
        else as_strings(corpus.column(layout.group)).str.strip_chars().replace("", None)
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
        layout.seed,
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
    text = (", " if is_pair else " + ").join(corpus.columns["text"])
    say(f"Learning {label.name} ({len(examples.names):,} labels) from {text}.")
    return examples, {
        "source": corpus.name,
        "columns": columns,
        "separator": labels.separator,
        "classes": classes.to_list(),
        "no_text": counts["no_text"],
        "unlabelled": counts["unlabelled"],
        "also_in_dev": counts["also_in_dev"],
    }
