"""Linear models over blocks of features, and the ways to fit them."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tenor.classifiers.inputs import Features, Floats, Matrix, Texts, by_record
from tenor.stats.matrices import with_values

Targets = NDArray[np.bool_]
# From features, targets and whether a record may have several, to weights and biases.
Learner = Callable[[Matrix, Targets, bool], tuple[Floats, Floats]]

_MARGIN_IN_LOG_ODDS = 3


@dataclass(frozen=True, eq=False)
class Linear:
    features: list[Features]
    weights: list[Floats]
    bias: Floats

    def scores(self, texts: Texts) -> Floats:
        total = self.bias.astype(np.float64)
        for features, weights in zip(self.features, self.weights, strict=True):
            values = by_record(features(texts), texts.sides)
            # In double precision, the rounding of a dense product does not show in the result.
            total = total + (values if sparse.issparse(values) else values.astype(float)) @ weights
        return total

    @classmethod
    def summed(cls, models: Sequence["Linear"], shares: Floats) -> "Linear":
        """One model that gives the weighted sum of their scores, and computes each block once."""
        blocks: dict[Features, Floats] = {}
        for model, share in zip(models, shares.tolist(), strict=True):
            for features, weights in zip(model.features, model.weights, strict=True):
                blocks[features] = blocks.get(features, 0) + share * weights
        return cls(list(blocks), list(blocks.values()), shares @ [each.bias for each in models])


def svm(values: Matrix, targets: Targets, multi: bool, cost: float) -> tuple[Floats, Floats]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    # A class that is always or never there in training gets a constant.
    weights, bias = (
        np.zeros((values.shape[1], targets.shape[1]), "f4"),
        np.where(targets.all(0), 1.0, -1.0),
    )
    [varying] = np.nonzero(targets.any(0) & ~targets.all(0))
    if multi:
        problems = [(np.array([at]), targets[:, at]) for at in varying]
    else:
        problems = [(varying, targets.argmax(1))] if len(varying) else []
    for classes, answers in problems:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = LinearSVC(C=cost, dual=True, tol=0.1, random_state=0).fit(values, answers)
        signs = [-0.5, 0.5] if len(classes) == 2 else 1
        weights[:, classes], bias[classes] = fitted.coef_.T * signs, fitted.intercept_ * signs
    return weights * _MARGIN_IN_LOG_ODDS, bias * _MARGIN_IN_LOG_ODDS


def bayes(values: Matrix, targets: Targets, multi: bool) -> tuple[Floats, Floats]:
    """Multinomial naive Bayes."""
    weights, bias = _log_shares(values, targets, 0.05), np.log(targets.sum(0) + 1)
    if multi:
        return weights - _log_shares(values, ~targets, 0.05), bias - np.log((~targets).sum(0) + 1)
    return weights - weights.mean(1, keepdims=True), bias


def bayes_weighted_svm(values: Matrix, targets: Targets, multi: bool) -> tuple[Floats, Floats]:
    """An SVM on n-grams that are scaled by how much their naive Bayes odds differ among classes."""
    grams = sparse.csr_array(values)
    present = with_values(grams, (grams.data != 0).astype(np.float32))
    odds = np.ptp(_log_shares(present, targets, 1), axis=1)
    weights, bias = svm(with_values(grams, grams.data * odds[grams.indices]), targets, multi, 3)
    return weights * odds[:, None], bias


def _log_shares(values: Matrix, targets: Targets, smoothing: float) -> Floats:
    totals = values.T @ targets.astype(np.float32) + smoothing
    return np.log(totals / totals.sum(0))
