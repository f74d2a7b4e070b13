"""The one model that every method makes."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tenor.classifiers.calibration import calibrate, decisions, fit_noise, probabilities, with_noise
from tenor.classifiers.examples import Examples
from tenor.classifiers.familiarity import Familiarity
from tenor.classifiers.inputs import Floats, Scorer, Texts
from tenor.classifiers.neighbours import Neighbours, fit_neighbours
from tenor.classifiers.perceptron import fit_perceptron
from tenor.classifiers.search import search
from tenor.classifiers.settings import Outcome, Run, Settings
from tenor.errors import needs_extra
from tenor.models.hardware import Hardware


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    scorer: Scorer
    scale: float
    bias: Floats
    noise: float
    labels: list[str]
    multi: bool
    pair: bool
    familiarity: Familiarity | None
    """None in format 1."""

    @classmethod
    def fit(cls, examples: Examples, settings: Settings, run: Run) -> tuple["Model", Outcome]:
        if settings.method == "finetune":
            with needs_extra("torch", "--method finetune"):
                from tenor.classifiers.finetuning import fit_encoder
            outcome = fit_encoder(examples, settings, run)
        else:
            method = {"knn": fit_neighbours, "vectors": fit_perceptron}.get(settings.method, search)
            outcome = method(examples, settings, run)
        targets = examples.targets[outcome.held_out]
        [scale], bias = calibrate([outcome.scores], targets, examples.multi)
        logits = outcome.scores * scale + bias
        stretch, noise = (1.0, 0.0) if examples.multi else fit_noise(logits, targets)
        shape = examples.names, examples.multi, examples.texts.sides == 2
        familiarity = Familiarity.fit(examples, outcome)
        scaling = float(scale * stretch), bias * stretch, noise
        return cls(outcome.scorer, *scaling, *shape, familiarity), outcome

    def calibrated(self, scores: Floats) -> Floats:
        chances = probabilities(scores * self.scale + self.bias, self.multi)
        return with_noise(chances, self.noise).astype(np.float32)

    def chances(self, texts: Texts) -> Floats:
        return self.calibrated(self.scorer.scores(texts))


def predict_batch(model: Model, batch: pl.DataFrame, hardware: Hardware) -> pl.DataFrame:
    """The batch function: each record's `chances` and `unfamiliar`, and any neighbours."""
    texts, shown = Texts(batch, hardware), pl.DataFrame()
    if isinstance(model.scorer, Neighbours):
        scores, shown = model.scorer.explained(texts)
    else:
        scores = model.scorer.scores(texts)
    flags = model.familiarity.flags(texts, scores) if model.familiarity else [None] * len(texts)
    found = {"chances": model.calibrated(scores), "unfamiliar": pl.Series(flags, dtype=pl.Boolean)}
    return pl.DataFrame(found).with_columns(shown)


def labels_table(chances: Floats, labels: list[str], multi: bool, top: int | None) -> pl.DataFrame:
    """`at, label, probability`: a row for each label given, the likeliest of a record first."""
    if top:
        given = np.argsort(-chances, kind="stable")[:, :top]
        at, given = np.indices(given.shape)[0].ravel(), given.ravel()
    else:
        at, given = np.nonzero(decisions(chances, multi))
    table = pl.DataFrame(
        {"at": at, "label": pl.Series(labels).gather(given), "probability": chances[at, given]}
    ).sort("at", "probability", descending=[False, True], maintain_order=True)
    return table.with_columns(rank=pl.int_range(1, pl.len() + 1).over("at")) if top else table
