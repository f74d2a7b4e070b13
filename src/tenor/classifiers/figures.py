"""How good a model's probabilities are on labelled texts, with intervals."""

from typing import Any, cast

import numpy as np

from tenor.classifiers.calibration import decisions
from tenor.classifiers.inputs import Floats
from tenor.classifiers.linear import Targets
from tenor.classifiers.summary import Figures
from tenor.stats.rates import wilson_interval

_RESAMPLES = 300
_THRESHOLDS = 0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99


def figures(chances: Floats, targets: Targets, labels: list[str], multi: bool) -> Figures:
    """Intervals are at 95%: Wilson's for rates, the bootstrap's for macro F1."""
    given = decisions(chances, multi)
    right = (given == targets).all(1)
    hits, predicted, support = (given & targets).sum(0), given.sum(0), targets.sum(0)
    f1, resampled = _f1(hits, predicted + support), _resampled_f1(given, targets)
    counted = support > 0
    classes = [
        {
            "label": label,
            "support": int(support[at]),
            **_rate("precision", hits[at], predicted[at]),
            **_rate("recall", hits[at], support[at]),
            **_f1_of_a_class(hits[at], (predicted + support - hits)[at] * counted[at]),
        }
        for at, label in enumerate(labels)
    ]
    _, patterns = np.unique(np.packbits(targets, axis=1), axis=0, return_counts=True)
    macro = f1[counted].mean() if counted.any() else None
    sure, came_true = (chances.ravel(), targets.ravel()) if multi else (chances.max(1), right)
    gaps = np.bincount((sure * 10).astype(int).clip(max=9), sure - came_true)
    found = {
        "texts": len(targets),
        **_rate("accuracy", right.sum(), len(right)),
        **_estimate(
            "macro_f1", macro, np.ma.masked_invalid(resampled[:, counted]).mean(1).filled(np.nan)
        ),
        "majority_accuracy": float(patterns.max() / len(targets)),
        "calibration_error": float(np.abs(gaps).sum() / len(sure)),
        "classes": classes,
        "confusion": _confusion(given, targets),
        "answered": [] if multi else _answered(sure, right),
    }
    return cast(Figures, found)


def _answered(sure: Floats, right: Targets) -> list[dict[str, float | None]]:
    """Without the thresholds that change nothing, or leave nothing."""
    kept = {int((sure >= each).sum()): each for each in reversed(_THRESHOLDS)}
    return [
        {
            "threshold": threshold,
            "share": count / len(sure),
            **_rate("accuracy", right[sure >= threshold].sum(), count),
        }
        for count, threshold in sorted(kept.items(), reverse=True)
        if count
    ]


def _confusion(given: Targets, targets: Targets) -> list[list[int]]:
    """True labels by predicted ones. With several a record, a miss pairs with each wrong guess."""
    wrong = (targets & ~given).T.astype(np.float32) @ (given & ~targets).astype(np.float32)
    return (wrong + np.diag((given & targets).sum(0))).astype(int).tolist()


def _f1(hits: Floats, predicted_and_true: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return 2 * hits / predicted_and_true


def _resampled_f1(given: Targets, targets: Targets) -> Floats:
    """Records that agree in every label are alike, so only their counts are drawn."""
    packed = np.packbits(np.hstack([given, targets]), axis=1)
    _, kinds, counts = np.unique(packed, axis=0, return_index=True, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(given), counts / len(given), _RESAMPLES)
    said, true = given[kinds].astype(float), targets[kinds].astype(float)
    return _f1(draws @ (said * true), draws @ (said + true))


def _rate(name: str, hits: Any, trials: Any) -> dict[str, float | None]:
    values = (hits / trials, *wilson_interval(np.float64(hits), trials)) if trials else None  # type: ignore[arg-type]
    return _named(name, values)


def _f1_of_a_class(hits: Any, predicted_or_true: Any) -> dict[str, float | None]:
    """F1 follows from a rate, whose interval stays open where a bootstrap's shuts at 0 or 1."""
    shares = _rate("f1", hits, predicted_or_true)
    return {name: share and 2 * share / (1 + share) for name, share in shares.items()}


def _estimate(name: str, value: float | None, resampled: Floats) -> dict[str, float | None]:
    if value is None:
        return _named(name, None)
    return _named(name, (value, *np.nanpercentile(resampled, [2.5, 97.5])))


def _named(name: str, values: Any) -> dict[str, float | None]:
    names = name, f"{name}_low", f"{name}_high"
    return dict(zip(names, map(float, values), strict=True)) if values else dict.fromkeys(names)
