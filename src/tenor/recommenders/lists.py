"""From scores to lists: the best unseen items, each chosen in view of those before it."""

from dataclasses import dataclass, field

import numpy as np

from tenor.recommenders.events import Histories
from tenor.recommenders.model import Model
from tenor.recommenders.needs import Wanted
from tenor.stats import Numbers
from tenor.stats.matrices import top_columns

USERS_A_BATCH = 500
_NEAR_COPY, _FULL_PENALTY, _SHORTLIST = 0.6, 10, 3
_CELLS = 4_000_000


@dataclass(frozen=True)
class Request:
    k: int
    diversity: float
    allowed: Numbers | None = None
    # What a context or a need adds to each item's score, under the words that tell of it.
    lifts: dict[str, Numbers] = field(default_factory=dict)
    want: Wanted | None = None
    # What each of the items that were just named as likes adds to each item's score.
    alike: Numbers | None = None


def lists(
    model: Model, users: Numbers, histories: Histories, request: Request
) -> tuple[Numbers, Numbers]:
    """Items and scores, best first. Where a user has too few unseen items, scores are -inf."""
    is_varied = request.diversity > 0 and model.sketches
    count, step = request.k * (_SHORTLIST if is_varied else 1), _CELLS // histories.catalogue + 1
    parts = np.split(np.arange(len(users)), range(step, len(users), step))
    found = (_shortlists(model, users[part], histories[part], request, count) for part in parts)
    items, scores = map(np.concatenate, zip(*found, strict=True))
    if is_varied:
        order, scores = _varied(
            scores, [each[items].astype("f4") for each in model.sketches], request
        )
    else:
        order = np.argsort(-scores, kind="stable")
        scores = np.take_along_axis(scores, order, 1)
    return np.take_along_axis(items, order, 1), scores


def _shortlists(
    model: Model, users: Numbers, histories: Histories, request: Request, count: int
) -> tuple[Numbers, Numbers]:
    scores = model.scorer.scores(users, histories)
    if request.alike is not None:
        scores += request.alike.sum(0)
    if model.stand_ins is not None:
        new = np.flatnonzero(np.diff(model.stand_ins.indptr))
        scores[:, new] += (model.stand_ins[new] @ scores.T).T
    for lift in [*request.lifts.values(), *([request.want.lift] if request.want else [])]:
        scores += lift
    if request.allowed is not None:
        scores[:, ~request.allowed] = -np.inf
    scores[model.scorer.ruled_out(histories)] = -np.inf
    items = np.sort(top_columns(scores, count))
    return items, np.take_along_axis(scores, items, 1)


def _varied(scores: Numbers, sketches: list[Numbers], request: Request) -> tuple[Numbers, Numbers]:
    """An item loses for being nearly a copy of one already listed, in its fans or in its words."""
    users, penalty, picks, values = np.arange(len(scores)), np.zeros_like(scores), [], []
    for _ in range(min(request.k, scores.shape[1])):
        picks.append(best := (scores - penalty).argmax(1))
        values.append((scores - penalty)[users, best])
        scores[users, best] = -np.inf
        for each in sketches:
            excess = ((each @ each[users, best, :, None])[..., 0] - _NEAR_COPY) / (1 - _NEAR_COPY)
            penalty = np.maximum(penalty, request.diversity * _FULL_PENALTY * excess.clip(0) ** 2)
    return np.array(picks).T, np.array(values).T
