"""Can a classifier that sees only the text tell two sets of texts apart?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy import special

from tenor.classifiers.examples import copies, places
from tenor.classifiers.inputs import Texts
from tenor.classifiers.linear import bayes_weighted_svm
from tenor.classifiers.ngrams import NGrams
from tenor.models.hardware import Hardware
from tenor.stats.ranks import area_under_roc

_MOST_TEXTS, _MOST_CHARACTERS, _FOLDS = 2_000, 3_000, 5
_LEVEL = 0.01


@dataclass(frozen=True)
class Separation:
    auroc: float
    p_value: float

    @property
    def differs(self) -> bool:
        return self.p_value < _LEVEL


def tell_apart(first: pl.Series, second: pl.Series) -> Separation:
    """By their words, cross-validated, or by their lengths alone, whichever does better."""
    first, second = (side.sample(min(len(side), _MOST_TEXTS), seed=0) for side in (first, second))
    table = pl.concat([first.alias("text"), second.alias("text")]).to_frame()
    # Copies would count as independent evidence.
    kept = np.unique(tied := copies(table), return_index=True)[1]
    is_first, table = kept < len(first), table[kept]
    counts = int(is_first.sum()), int((~is_first).sum())
    if min(counts) < _FOLDS:
        return Separation(0.5, 1.0)
    texts = Texts(table.select(pl.first().str.head(_MOST_CHARACTERS)), Hardware())
    _, values = NGrams.fit(texts, [1, 2], 2)
    targets = np.column_stack([~is_first, is_first])
    folds, by_words = places(tied[kept], targets, 0) % _FOLDS, []
    for held in (folds == at for at in range(_FOLDS)):
        weights, _ = bayes_weighted_svm(values[~held], targets[~held], False)
        by_words.append(area_under_roc(values[held] @ weights[:, 1], is_first[held]))
    by_length = area_under_roc(table["text"].str.len_chars().to_numpy(), is_first)
    spread = np.sqrt((sum(counts) + 1) / (12 * counts[0] * counts[1]))
    # Folds share training texts, which can double the variance of their mean.
    tests: list[tuple[float, Any]] = [
        (special.ndtr((0.5 - np.mean(by_words)) / (spread * 2**0.5)), np.mean(by_words)),
        (2 * special.ndtr(-abs(by_length - 0.5) / spread), max(by_length, 1 - by_length)),
    ]
    p_value, auroc = min(tests)
    return Separation(float(auroc), float(min(2 * p_value, 1)))
