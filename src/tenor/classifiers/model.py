"""The one model that every method makes, and its saved format."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tenor.classifiers.calibration import calibrate, decisions, probabilities
from tenor.classifiers.examples import Examples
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
    labels: list[str]
    multi: bool
    pair: bool

    @classmethod
    def fit(cls, examples: Examples, settings: Settings, run: Run) -> tuple["Model", Outcome]:
        if settings.method == "finetune":
            with needs_extra("torch", "--method finetune"):
                from tenor.classifiers.finetuning import fit_encoder
            outcome = fit_encoder(examples, settings, run)
        else:
            method = {"knn": fit_neighbours, "vectors": fit_perceptron}.get(settings.method, search)
            outcome = method(examples, settings, run)
        [scale], bias = calibrate(
            [outcome.scores], examples.targets[outcome.held_out], examples.multi
        )
        shape = examples.names, examples.multi, examples.texts.sides == 2
        return cls(outcome.scorer, float(scale), bias, *shape), outcome

    def calibrated(self, scores: Floats) -> Floats:
        return probabilities(scores * self.scale + self.bias, self.multi).astype(np.float32)

    def chances(self, texts: Texts) -> Floats:
        return self.calibrated(self.scorer.scores(texts))


def predict_batch(model: Model, batch: pl.DataFrame, hardware: Hardware) -> pl.DataFrame:
    """The batch function: each record's `chances`, and its neighbours if the model has any."""
    texts = Texts(batch, hardware)
    if isinstance(model.scorer, Neighbours):
        scores, shown = model.scorer.explained(texts)
        return shown.with_columns(chances=model.calibrated(scores))
    return pl.DataFrame({"chances": model.chances(texts)})


def labels_table(chances: Floats, labels: list[str], multi: bool) -> pl.DataFrame:
    """`at, label, probability`: a row for each label given, the likeliest of a record first."""
    at, given = np.nonzero(decisions(chances, multi))
    table = {"at": at, "label": pl.Series(labels).gather(given), "probability": chances[at, given]}
    return pl.DataFrame(table).sort(
        "at", "probability", descending=[False, True], maintain_order=True
    )
