"""Check an audit's settings, run it, and save it."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

from tenor import storage
from tenor.corpus import Corpus
from tenor.errors import InputError, needs_extra
from tenor.execution.resume import Progress
from tenor.execution.token_scoring import language_model
from tenor.membership import evidence
from tenor.membership.auditing import Run, self_test
from tenor.membership.result import FILES, KIND, Result
from tenor.membership.summary import SelfTest, Summary
from tenor.models.hardware import Hardware

Name = str | os.PathLike[str]
Made = TypeVar("Made", bound=Result)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """As `tenor.audit` documents them."""

    out: Name | None
    model: Name | None
    reference: Name | None
    fpr: float
    threshold: float | Sequence[float]
    quick: bool
    self_test: bool
    bits: int | None
    hardware: Hardware
    progress: Progress | None

    def __post_init__(self) -> None:
        if not 0 < self.fpr < 1:
            raise InputError(f"--fpr is a rate between 0 and 1, such as 0.01, not {self.fpr:g}.")
        if self.model is None and not self.self_test:
            raise InputError("Name the model to audit with --model, or try --self-test.")


def run_audit(
    corpus: Corpus,
    table: pl.DataFrame,
    settings: Settings,
    tell_apart: Callable[[pl.Series, pl.Series], Any],
    kind: type[Made],
) -> Made:
    """`table` holds the corpus's texts and the controls."""
    names = filter(None, (settings.model, settings.reference)) if settings.model else ()
    models = [language_model(name, settings.hardware, settings.bits) for name in names]
    if len({each.model.revision for each in models}) < len(models):
        raise InputError("--reference is the model itself. Name one that never saw the texts.")
    with needs_extra("torch", "An audit"):
        from tenor.models.token_scorer import release
    thresholds = sorted({*evidence.THRESHOLDS, *np.atleast_1d(settings.threshold).tolist()})
    run = Run(
        models,
        settings.hardware,
        settings.progress,
        settings.fpr,
        thresholds,
        settings.quick,
        tell_apart,
    )
    with ExitStack() as stack:
        stack.callback(release)
        output = (
            stack.enter_context(storage.claim(Path(settings.out), KIND)) if settings.out else None
        )
        if output:
            output.check(FILES)
        tested = None
        if settings.self_test:
            scores, judged = self_test(table, run)
            tested = SelfTest(
                verdict=judged["verdict"],
                counts=judged["counts"],
                detection=judged["detection"] or {},
            )
        if models:
            scores, judged = run.audit(table)
        summary: Summary = {
            "source": corpus.name,
            "columns": corpus.columns,
            "notes": list(corpus.notes),
            **judged,
            "self_test": tested,
            "planted": not models,
        }
        result = kind(scores, storage.as_json(summary))
        if output:
            result.save_to(output)
    return result
