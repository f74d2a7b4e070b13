"""The items most like an item, by the cosines of their fans and of their words."""

import numpy as np
import polars as pl
from scipy import sparse

from tenor.recommenders.model import Model
from tenor.stats import Numbers
from tenor.stats.matrices import unit_rows


def fans_of(model: Model) -> sparse.csr_array:
    return unit_rows(model.histories.likes().T.tocsr())


def likeness(model: Model, fans: sparse.csr_array, items: Numbers) -> Numbers:
    """A row for each of `items`, and a column for every item."""
    sides = [each for each in (fans, model.texts) if each is not None]
    return np.mean([(each @ each[items].T).toarray().T for each in sides], 0)


def most_alike(model: Model, fans: sparse.csr_array, items: list[str], k: int) -> pl.DataFrame:
    catalogue, rows = model.catalogue, []
    for item in catalogue.places(items).tolist():
        scores = likeness(model, fans, np.array([item]))[0]
        scores[item] = 0
        best = [at for at in np.argsort(-scores, kind="stable")[:k].tolist() if scores[at] > 0]
        rows += [
            (catalogue.ids[item], n, catalogue.ids[at], scores[at], catalogue.names[at])
            for n, at in enumerate(best, 1)
        ]
    schema = {
        "item": pl.String,
        "rank": pl.Int64,
        "similar": pl.String,
        "score": pl.Float32,
        "name": pl.String,
    }
    return pl.DataFrame(rows, schema, orient="row")
