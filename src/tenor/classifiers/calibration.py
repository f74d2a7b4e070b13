"""Turn scores into probabilities, with weights fitted on held-out texts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from tenor.classifiers.inputs import Floats


def probabilities(logits: Floats, multi: bool) -> Floats:
    return special.expit(logits) if multi else special.softmax(logits, axis=1)


def log_loss(logits: Floats, targets: NDArray[Any], multi: bool) -> float:
    """The mean for a record."""
    if multi:
        return float((np.logaddexp(0, logits) - targets * logits).sum(1).mean())
    return float(-(special.log_softmax(logits, axis=1) * targets).sum(1).mean())


def decisions(chances: Floats, multi: bool) -> NDArray[np.bool_]:
    return chances >= 0.5 if multi else np.arange(chances.shape[1]) == chances.argmax(1)[:, None]


def accuracy(logits: Floats, targets: NDArray[np.bool_], multi: bool) -> float:
    """With several labels a record, it is right only if all of them are."""
    return float((decisions(probabilities(logits, multi), multi) == targets).all(1).mean())


def calibrate(
    scores: Sequence[Floats], targets: NDArray[np.bool_], multi: bool
) -> tuple[Floats, Floats]:
    """A positive weight for each set of scores, and a bias for each class.

    With one set this is temperature scaling; with several, stacking. Both are held near the raw
    scores, so that a handful of validation texts cannot overturn what the rest taught.
    """
    from scipy.optimize import minimize

    stacked, (count, classes) = np.array(scores, np.float64), targets.shape
    # Platt's smoothing: a flawless validation does not prove certainty.
    smooth = (targets * count + (1 if multi else 2 / classes)) / (count + 2)
    start = np.r_[np.full(len(stacked), -np.log(len(stacked))), np.zeros(classes)]
    stiffness = np.r_[np.full(len(stacked), 1.0), np.full(classes, 2.0 if multi else classes)]

    def loss(values: Floats) -> tuple[float, Floats]:
        weights = np.exp(values[: len(stacked)])
        logits = np.tensordot(weights, stacked, 1) + values[len(stacked) :]
        errors, pull = probabilities(logits, multi) - smooth, stiffness * (values - start)
        slopes = np.r_[weights * np.tensordot(stacked, errors), errors.sum(0)] + pull
        return log_loss(logits, smooth, multi) + pull @ (values - start) / 2 / count, slopes / count

    bounds = [(-12, 5)] * len(stacked) + [(None, None)] * classes
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return np.exp(best[: len(stacked)]), best[len(stacked) :]


def with_noise(chances: Floats, noise: float) -> Floats:
    """As if that share of the labels were given at random."""
    return (1 - noise) * chances + noise / chances.shape[1]


def fit_noise(logits: Floats, targets: NDArray[np.bool_]) -> tuple[float, float]:
    """For one label a record: a factor for the logits, and the share of labels that are noise.

    Where labellers disagree, even the clearest text is not sure. Scaling alone cannot say that
    without also making the less clear ones too doubtful.
    """
    from scipy.optimize import minimize

    def loss(values: Floats) -> float:
        chances = with_noise(probabilities(logits * np.exp(values[0]), False), values[1])
        pull = 2 * values[0] ** 2 + 5 * values[1]
        return float(-np.log(chances[targets] + 1e-12).sum() + pull) / len(targets)

    stretch, noise = minimize(loss, [0, 0.01], bounds=[(0, 2), (0, 0.9)], method="L-BFGS-B").x
    # A few held-out texts that are all right would be fitted best by certainty.
    return (float(np.exp(stretch)), float(noise)) if noise >= 0.01 else (1.0, 0.0)
