"""What a user can ask of training, and what comes back from a method."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import polars as pl

from tenor.classifiers.embeddings import Embeddings
from tenor.classifiers.inputs import Floats, Rows, Scorer
from tenor.errors import InputError, check_at_least, check_choice

METHODS = ("auto", "lexicon", "tfidf", "bayes", "knn", "vectors", "encoder", "finetune")
Epoch = dict[str, float]


def _for(*methods: str) -> Any:
    return field(default=None, metadata={"methods": methods})


@dataclass(frozen=True)
class Settings:
    """None leaves an option at the method's default."""

    method: str = "auto"
    budget: float | None = _for("auto")
    model: str | None = _for("auto", "knn", "vectors", "encoder", "finetune")
    lexicon: pl.DataFrame | None = _for("auto", "lexicon")
    neighbours: int | None = _for("knn")
    vectors: str | None = _for("vectors")
    hidden: int | None = _for("vectors")
    freeze: bool | None = _for("vectors")
    compare_freezing: bool | None = _for("vectors")
    decay: float | None = _for("vectors")
    patience: int | None = _for("vectors")
    epochs: int | None = _for("vectors", "finetune")
    learning_rate: float | None = _for("vectors", "finetune")
    weight_decay: float | None = _for("vectors", "finetune")
    dropout: float | None = _for("vectors", "finetune")
    batch_size: int | None = _for("vectors", "finetune")
    adapt: pl.Series | None = _for("finetune")

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        for each in fields(self)[1:]:
            if getattr(self, each.name) is not None and self.method not in each.metadata["methods"]:
                raise InputError(
                    f"--{each.name.replace('_', '-')} does nothing for --method {self.method}.\n"
                    f"Use it with --method {' or '.join(each.metadata['methods'])}."
                )
        counts = ("budget", "neighbours", "patience", "epochs", "batch_size")
        check_at_least(1, **{name: getattr(self, name) for name in counts})
        check_at_least(0, hidden=self.hidden, weight_decay=self.weight_decay)
        check_at_least(1e-9, learning_rate=self.learning_rate, decay=self.decay)
        if not 0 <= (self.dropout or 0) < 1 or (self.decay or 1) > 1:
            raise InputError("--dropout and --decay are shares between 0 and 1.")
        if self.vectors == "random" and self.freeze:
            raise InputError("--vectors random must be trained. Leave out --freeze.")

    def given(self) -> dict[str, Any]:
        """The options that were set, with a table's length in its place."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {
            name: len(value) if isinstance(value, pl.DataFrame | pl.Series) else value
            for name, value in values.items()
            if value is not None
        }


@dataclass(frozen=True)
class Run:
    """Where a method reports, and where it may keep checkpoints."""

    say: Callable[[str], None]
    progress: Callable[[int, int], object]
    work: Path | None = None


@dataclass(frozen=True)
class Outcome:
    scorer: Scorer
    held_out: Rows
    scores: Floats  # for each of `held_out`, from a model that had not seen it
    trained_on: Rows
    tried: list[dict[str, Any]] = field(default_factory=list)
    curves: dict[str, list[Epoch]] = field(default_factory=dict)
    embedded: tuple[Embeddings, Floats] | None = None
    """Features that the scorer uses, with their values for every example that is no pair."""
