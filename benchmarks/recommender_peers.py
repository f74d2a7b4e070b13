"""implicit and LensKit. As a command, one ALS fit and everyone's lists, from file to file:

python -m benchmarks.recommender_peers RATINGS.parquet LISTS.parquet
"""

import sys

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits


def _matrix(table, shape=None):
    cells = table["user"].to_numpy(), table["item"].to_numpy()
    return sparse.csr_matrix((np.ones(len(table), np.float32), cells), shape)


def fitted_als(matrix, factors=64, penalty=0.01, alpha=1):
    from implicit.als import AlternatingLeastSquares

    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(factors, penalty, alpha, random_state=0)
        model.fit(matrix, show_progress=False)
    return model


def implicit_als(table, shape, users, **settings):
    matrix = _matrix(table, shape)
    return fitted_als(matrix, **settings).recommend(users, matrix[users], 10)[0]


def lenskit_lists(table, _, users, name):
    from lenskit import recommend, topn_pipeline
    from lenskit.data import from_interactions_df
    from lenskit.knn import ItemKNNScorer
    from lenskit.knn.ease import EASEScorer

    pipeline = topn_pipeline(
        EASEScorer(regularization=300) if name == "EASE" else ItemKNNScorer(feedback="implicit")
    )
    pipeline.train(
        from_interactions_df(table.select(user_id="user", item_id="item").unique().to_pandas())
    )
    return np.array(
        [[*recommend(pipeline, int(user), 10).ids(), *[-1] * 10][:10] for user in users]
    )


if __name__ == "__main__":
    import polars as pl

    events = pl.read_parquet(sys.argv[1])
    numbered = events.select(pl.col("user", "item").rank("dense") - 1)
    everyone = np.arange(numbered["user"].max() + 1)
    best = implicit_als(numbered, None, everyone)
    ids = {name: events[name].unique().sort() for name in ("user", "item")}
    pl.DataFrame(
        {"user": ids["user"].gather(everyone.repeat(10)), "item": ids["item"].gather(best.ravel())}
    ).write_parquet(sys.argv[2])
