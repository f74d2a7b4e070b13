"""Score a model's lists against each user's held-out like."""

from typing import Any

import numpy as np
import polars as pl

from tenor.recommenders.lists import USERS_A_BATCH, Request, lists
from tenor.recommenders.model import Model
from tenor.stats.matrices import unit_rows


def list_figures(model: Model, liked: pl.DataFrame, k: int) -> dict[str, Any]:
    """Over all unseen items, with 95% intervals. Diversity is 1 less a list's mean cosine."""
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
    fans, alike = unit_rows(model.histories.likes().T.tocsr()), []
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
