"""Choose the signals' weights so as to best predict each user's latest like."""

import numpy as np
import polars as pl
from scipy import sparse, special

from tenor.recommenders.events import Histories, is_like
from tenor.recommenders.model import Scorer
from tenor.stats import Numbers
from tenor.stats.matrices import top_columns

_RIVALS = 100
_STIFFNESS = 0.5
_LEAST_USERS = 30


def blend_weights(scorer: Scorer, histories: Histories, held_out: pl.DataFrame) -> dict[str, float]:
    """A softmax over the unseen items. With little data, the weights stay near the scorer's own."""
    from scipy.optimize import minimize

    liked = held_out.filter(is_like(pl.col("value")))
    if len(liked) < _LEAST_USERS:
        return scorer.weights
    step = max(4_000_000 // histories.catalogue, 1)
    found = [_choices(scorer, histories, part) for part in liked.iter_slices(step)]
    features, offsets = (
        np.concatenate([f for f, _ in found], 1),
        np.concatenate([o for _, o in found]),
    )
    start = np.array(list(scorer.weights.values()))

    def loss(ratios: Numbers) -> tuple[float, Numbers]:
        logs = special.log_softmax(
            np.tensordot((ratios * start).astype("f4"), features, 1) + offsets, axis=1
        )
        errors = np.exp(logs)
        errors[:, 0] -= 1
        value = -logs[:, 0].sum(dtype=float) + _STIFFNESS * ((ratios - 1) ** 2).sum() / 2
        return value, np.tensordot(features, errors) * start + _STIFFNESS * (ratios - 1)

    # Popularity is all that a fallback has, and praise was asked for, so neither may vanish.
    bounds = [(0.05 if name in ("popular", "praise") else 0, None) for name in scorer.weights]
    best = minimize(loss, np.ones(len(start)), jac=True, bounds=bounds, options={"ftol": 1e-6}).x
    return dict(zip(scorer.weights, (best * start).round(4).tolist(), strict=True))


def _choices(scorer: Scorer, histories: Histories, liked: pl.DataFrame) -> tuple[Numbers, Numbers]:
    """Each signal for the true item, its strongest rivals and a sample that stands for the rest."""
    users, truth = liked["user"].to_numpy(), liked["item"].to_numpy()[:, None]
    own, size = histories[users], histories.catalogue
    parts = {n: p.toarray() if sparse.issparse(p) else p for n, p in scorer.parts(users, own)}  # type: ignore[union-attr]
    parts |= {
        name: np.broadcast_to(each, (len(users), size)) for name, each in scorer.priors.items()
    }
    total = sum(scorer.weights[name] * each for name, each in parts.items())
    assert isinstance(total, np.ndarray)
    total[scorer.ruled_out(own)] = -np.inf
    np.put_along_axis(total, truth, -np.inf, 1)
    rivals = top_columns(total, _RIVALS)
    taken = np.isinf(np.take_along_axis(total, rivals, 1))
    np.put_along_axis(total, rivals, -np.inf, 1)
    others = np.random.default_rng(0).integers(size, size=(len(users), _RIVALS))
    counted = np.isinf(np.take_along_axis(total, others, 1))
    offsets = [
        np.zeros_like(truth),
        np.where(taken, -1e4, 0),
        np.where(counted, -1e4, np.log(size / _RIVALS)),
    ]
    columns = np.hstack([truth, rivals, others])
    features = [np.take_along_axis(parts[name], columns, 1) for name in scorer.weights]
    return np.array(features, np.float32), np.hstack(offsets).astype(np.float32)
