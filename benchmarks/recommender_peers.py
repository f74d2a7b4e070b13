"""implicit, LensKit and SASRec. As a command, one ALS fit and everyone's lists, from file to file:

python -m benchmarks.recommender_peers RATINGS.parquet LISTS.parquet
"""

import sys
from itertools import product

import numpy as np
import polars as pl
from scipy import sparse
from threadpoolctl import threadpool_limits

ALS_SETTINGS = (16, 0.1, 1), (16, 10, 5), (32, 20, 2), (32, 0.1, 1), (64, 50, 20), (128, 100, 20)
DECAYS = 1, 0.95, 0.85, 0.7, 0.5


def _matrix(table, shape=None):
    cells = table["user"].to_numpy(), table["item"].to_numpy()
    values = table["value"].to_numpy() if "value" in table else np.ones(len(table))
    return sparse.csr_matrix((values.astype(np.float32), cells), shape)


def fitted_als(matrix, factors=64, penalty=0.01, alpha=1):
    from implicit.als import AlternatingLeastSquares

    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors, penalty, alpha, random_state=0)
        model.fit(matrix, show_progress=False)
    return model


def _recent(table, decay):
    """Each rating's worth, less for each later event of its user. `table` has the latest first."""
    later = pl.int_range(pl.len()).over("user")
    return table.with_columns(pl.col("value") * pl.lit(decay).pow(later)).filter(
        pl.col("value") > 0
    )


def _best_unseen(scores, table, shape, users):
    scores[_matrix(table.drop("value"), shape)[users].nonzero()] = -np.inf
    return np.argsort(-scores, kind="stable")[:, :10]


def _views(table):
    """With the ratings, and as if every event were a like."""
    return {"rated": table, "all": table.with_columns(value=pl.lit(1.0))}.items()


def implicit_als(table, shape, users):
    """Like each peer here, it yields a name and everyone's lists for each of its settings."""
    for (view, own), setting in product(_views(table), ALS_SETTINGS):
        model = fitted_als(_matrix(_recent(own, 1), shape), *setting)
        for decay in DECAYS:
            histories = _matrix(_recent(own, decay), shape)[users]
            scores = model.recalculate_user(users, histories) @ model.item_factors.T
            yield f"{view} {setting} {decay}", _best_unseen(scores, table, shape, users)


def lenskit_ease(table, shape, users):
    from lenskit.data import from_interactions_df
    from lenskit.knn.ease import EASEScorer

    for (view, own), penalty in product(_views(table), (30, 100, 300, 1000, 3000)):
        pairs = _recent(own, 1).select(user_id="user", item_id="item").unique()
        (model := EASEScorer(regularization=penalty)).train(from_interactions_df(pairs.to_pandas()))
        known = model.items.ids()
        for decay in DECAYS:
            scores = np.zeros((len(users), shape[1]))
            histories = _matrix(_recent(own, decay), shape)[users][:, known]
            scores[:, known] = histories @ np.asarray(model.weights)
            yield f"{view} {penalty} {decay}", _best_unseen(scores, table, shape, users)


def sasrec(table, shape, users, longest=30, width=64, epochs=40):
    """Kang and McAuley 2018, with a softmax over all items, and each event's rating as an input."""
    import torch
    from torch import nn

    torch.manual_seed(0)
    blank, random = shape[1], np.random.default_rng(0)
    ordered = table.reverse().group_by("user", maintain_order=True)
    runs = {u: np.c_[own["item"], own["value"] * 2].astype(int) for (u,), own in ordered}
    items, ratings, places = (nn.Embedding(n, width) for n in (blank + 1, 3, longest))
    layer = nn.TransformerEncoderLayer(width, 1, 2 * width, 0.1, batch_first=True, norm_first=True)
    encoder = nn.TransformerEncoder(layer, 2, nn.LayerNorm(width), enable_nested_tensor=False)
    network = nn.ModuleList([items, ratings, places, encoder, dropout := nn.Dropout(0.3)])
    for each in (items, ratings, places):
        nn.init.normal_(each.weight, std=0.05)
    optimiser = torch.optim.AdamW(network.parameters(), 2e-3, weight_decay=0.05)

    def padded(parts):
        tensors = list(map(torch.tensor, parts))
        return nn.utils.rnn.pad_sequence(tensors, True, blank), list(map(len, parts))

    def states(batch):
        size = batch.shape[1]
        inputs = items(batch[..., 0]) + ratings(batch[..., 1].clamp(max=2)) + places.weight[:size]
        return encoder(dropout(inputs), nn.Transformer.generate_square_subsequent_mask(size))

    for epoch in range(1, epochs + 1):
        network.train()
        parts = [
            run[max(at, 0) : at + longest + 1]
            for run in runs.values()
            for at in range(-random.integers(longest) * (len(run) > longest), len(run) - 1, longest)
        ]
        for chosen in np.array_split(random.permutation(len(parts)), len(parts) // 64):
            batch, _ = padded([parts[at] for at in chosen])
            is_real = (wanted := batch[:, 1:, 0]) < blank
            logits = states(batch[:, :-1])[is_real] @ items.weight[:blank].T
            losses = nn.functional.cross_entropy(logits, wanted[is_real], reduction="none")
            optimiser.zero_grad()
            (losses * (1 + batch[:, 1:, 1][is_real])).mean().backward()
            optimiser.step()
        if epoch % 5 == 0:
            network.eval()
            with torch.no_grad():
                batch, sizes = padded([runs[user][-longest:] for user in users])
                last = states(batch)[range(len(users)), np.array(sizes) - 1]
                scores = (last @ items.weight[:blank].T).numpy()
            yield f"epoch {epoch}", _best_unseen(scores, table, shape, users)


if __name__ == "__main__":
    events = pl.read_parquet(sys.argv[1])
    numbered = events.select(pl.col("user", "item").rank("dense") - 1)
    everyone = np.arange(numbered["user"].max() + 1)
    matrix = _matrix(numbered)
    best = fitted_als(matrix).recommend(everyone, matrix, 10)[0]
    ids = {name: events[name].unique().sort() for name in ("user", "item")}
    pl.DataFrame(
        {"user": ids["user"].gather(everyone.repeat(10)), "item": ids["item"].gather(best.ravel())}
    ).write_parquet(sys.argv[2])
