"""Nearest neighbours by sentence embedding, which can show the texts that decided."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tenor.classifiers.embeddings import Embeddings
from tenor.classifiers.examples import Examples
from tenor.classifiers.inputs import Floats, Rows, Texts, by_record
from tenor.classifiers.linear import Targets
from tenor.classifiers.settings import Outcome, Run, Settings
from tenor.models.language_choice import embedder_for
from tenor.privacy import masked_column
from tenor.stats.vectors import unit

_SHARPNESS = 15
_CELLS = 10_000_000


@dataclass(frozen=True, eq=False)
class Neighbours:
    features: Embeddings
    count: int
    vectors: Floats
    targets: Targets
    multi: bool
    rows: Rows
    texts: pl.Series

    def scores(self, texts: Texts) -> Floats:
        return self.explained(texts)[0]

    def explained(self, texts: Texts) -> tuple[Floats, pl.DataFrame]:
        """The scores; and the neighbours' rows in the training file, with the nearest's text."""
        scores, nearest = self.vote(_unit(self.features(texts), texts.sides))
        shown = {"neighbours": self.rows[nearest].tolist(), "nearest": self.texts[nearest[:, 0]]}
        return scores, pl.DataFrame(shown)

    def vote(self, queries: Floats) -> tuple[Floats, Rows]:
        count, known = min(self.count, len(self.vectors)), self.vectors.astype(float).T
        scores, found = [], []
        for part in np.array_split(queries, 1 + len(queries) * len(self.vectors) // _CELLS):
            likeness = part @ known
            nearest = np.sort(likeness.argpartition(-count)[:, -count:])
            likeness = np.take_along_axis(likeness, nearest, 1)
            weights = np.exp(_SHARPNESS * (likeness - likeness.max(1, keepdims=True)))
            votes = np.einsum("qn,qnc->qc", weights, self.targets[nearest])
            against = weights.sum(1, keepdims=True) - votes if self.multi else 0
            scores.append(np.log(votes + 0.02) - np.log(against + 0.02))
            found.append(np.take_along_axis(nearest, np.argsort(-likeness, kind="stable"), 1))
        return np.concatenate(scores), np.concatenate(found)


def _unit(values: Floats, sides: int) -> Floats:
    return unit(by_record(values, sides))


def fit_neighbours(examples: Examples, settings: Settings, _: Run) -> Outcome:
    features, values = Embeddings.fit(
        examples.texts, embedder_for(examples.texts.all, settings.model)
    )
    vectors = _unit(values, examples.texts.sides)
    texts = examples.texts.table.select(pl.concat_str(pl.all(), separator="\n")).to_series()
    texts = masked_column(texts)  # they are saved with the model, only to be shown

    def model(rows: Rows) -> Neighbours:
        known = vectors[rows], examples.targets[rows], examples.multi
        return Neighbours(
            features, settings.neighbours or 10, *known, examples.rows[rows], texts[rows]
        )

    folds = examples.folds(5)
    scores = np.concatenate([model(train).vote(vectors[held])[0] for train, held in folds])
    held_out = np.concatenate([held for _, held in folds])
    embedded = (features, values) if examples.texts.sides == 1 else None
    return Outcome(model(examples.training), held_out, scores, examples.training, embedded=embedded)
