"""Score a model's lists against each user's held-out like."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from tenor.corpus.selection import Day, period
from tenor.errors import InputError
from tenor.recommenders.events import Events, is_like
from tenor.recommenders.lists import USERS_A_BATCH, Request, lists
from tenor.recommenders.model import Model
from tenor.recommenders.similarity import fans_of
from tenor.recommenders.summary import Evaluation, RatingErrors, Reading


def list_figures(model: Model, liked: pl.DataFrame, k: int) -> dict[str, Any]:
    """With 95% intervals. Diversity is 1 less a list's mean cosine."""
    users, truth = liked["user"].to_numpy(), liked["item"].to_numpy()
    parts = np.array_split(users, -(-len(users) // USERS_A_BATCH))
    found = [
        lists(model, part, model.histories[part], Request(k, model.diversity)) for part in parts
    ]
    items, is_real = (
        np.concatenate([i for i, _ in found]),
        np.isfinite(np.concatenate([s for _, s in found])),
    )
    hits, figures = (items == truth[:, None]) & is_real, dict[str, Any]()
    for name, values in (
        ("ndcg", hits @ (1 / np.log2(np.arange(items.shape[1]) + 2))),
        ("recall", hits.any(1)),
    ):
        mean, reach = float(values.mean()), 1.96 * float(values.std()) / len(values) ** 0.5
        figures |= {
            name: mean,
            f"{name}_low": max(mean - reach, 0),
            f"{name}_high": min(mean + reach, 1),
        }
    fans, alike = fans_of(model), []
    for own in [row[real] for row, real in zip(items, is_real, strict=True) if real.sum() > 1][
        :200
    ]:
        cosines = (fans[own] @ fans[own].T).toarray()
        alike.append(cosines[np.triu_indices(len(own), 1)].mean())
    coverage = len(np.unique(items[is_real])) / model.histories.catalogue
    return figures | {
        "coverage": coverage,
        "diversity": 1 - float(np.mean(alike)) if alike else None,
    }


def split_at(events: Events, day: Day, seed: int) -> tuple[Events, pl.DataFrame]:
    if not (days := events.table["day"]).count():
        raise InputError("--split needs dates. Name their column with --date.")
    rest, held_out = events.split_at(period(day, "split")[0], seed)
    if held_out.is_empty():
        raise InputError(
            f"No user has an event before {day} and a like from then on.\nThe events are from"
            f" {days.min()!s} to {days.max()!s}. Choose another --split."
        )
    return rest, held_out


def evaluated(
    reading: Reading,
    rest: Events,
    held_out: pl.DataFrame,
    method: str,
    k: int,
    fit: Callable[[Events, str], Model],
) -> Evaluation:
    """A method's lists beside popularity's, and its ratings beside their mean."""
    if (liked := held_out.filter(is_like(pl.col("value")))).is_empty():
        raise InputError(
            "No user has two items of which the last was liked, so nothing can be held out."
        )
    methods, errors = {}, RatingErrors()
    for name in dict.fromkeys([method, "popular"]):
        model = fit(rest, name)
        methods[name] = list_figures(model, liked, k)
        if name == method and model.ratings and len(rated := held_out.drop_nulls("rating")):
            truth = rated["rating"].to_numpy()
            errors["rmse"] = _rmse(model.ratings.predict(rated) - truth)
            errors["rmse_of_the_mean"] = _rmse(model.ratings.values.mean() - truth)
    return {**reading, "k": k, "scored_users": len(liked), "methods": methods, **errors}


def _rmse(errors: Any) -> float:
    return float(np.sqrt(np.mean(errors**2)))
