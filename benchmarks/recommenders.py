"""The recommender beside implicit and LensKit.

python -m benchmarks.recommenders --data DIR [--only PART...] [--work DIR]
"""

from functools import partial

import numpy as np
import polars as pl

import tenor
from benchmarks.recommender_peers import implicit_als, lenskit_lists
from benchmarks.runs import alone, run_parts, timed
from tenor.recommenders.reading import read_events

ALS_SETTINGS = (8, 0.1, 1), (16, 0.1, 1), (16, 10, 5), (32, 20, 2), (32, 0.1, 1), (64, 50, 20)


def _sets(data):
    movies = data / "movielens-100k"
    yield "movielens-100k", movies / "ratings.csv.gz", movies / "items.csv.gz"
    yield "Musical Instruments", data / "amazon" / "reviews_Musical_Instruments_5.json.gz", None


def _ndcg(lists, truth):
    return float(((lists == truth[:, None]) @ (1 / np.log2(np.arange(2, 12)))).mean())


def _peer_ndcg(peer, splits):
    return np.mean(
        [_ndcg(peer(table, shape, users), truth) for table, shape, users, truth in splits]
    )


def ranking(data, _):
    """Each user's last item, over five tie-breaks. ALS counts at its best on this very test."""
    peers = {
        f"implicit ALS {s}": partial(implicit_als, factors=s[0], penalty=s[1], alpha=s[2])
        for s in ALS_SETTINGS
    }
    peers |= {
        f"LensKit {name}": partial(lenskit_lists, name=name) for name in ("EASE", "item neighbours")
    }
    for name, file, items in _sets(data):
        runs = [
            tenor.Recommender.evaluate(file, items=items, seed=seed)["methods"] for seed in range(5)
        ]
        for method in runs[0]:
            yield f"{name}, tenor {method}: " + str(
                {
                    key: round(float(np.mean([run[method][key] for run in runs])), 4)
                    for key in runs[0][method]
                }
            )
        events, splits = read_events(file, None, ())[0], []
        for rest, held in map(events.without_last, range(5)):
            liked = held.filter(pl.col("rating") >= 4)
            splits.append(
                (
                    rest.table["user", "item"],
                    (len(events.users), len(events.items)),
                    *liked["user", "item"].to_numpy().T,
                )
            )
        for title, peer in peers.items():
            yield f"{name}, {title}: {alone(_peer_ndcg, peer, splits):.4f}"


def new_items(data, _):
    """A fifth of the items lose all their events. For instruments, a third of each one's reviewers
    are set aside to describe it. Each other like of one is ranked among the new items."""
    for name, file, items in _sets(data):
        corpus = tenor.read(file, require_text=False)
        table = corpus.table.select(
            "text", **{role: corpus.role(role) for role in ("user", "item", "rating", "date")}
        )
        new = table["item"].unique().sort().sample(fraction=0.2, seed=0)
        is_new = pl.col("item").is_in(new.implode())
        describes = (pl.int_range(pl.len()).over("item") % 3 == 0) & (items is None)
        described = (
            pl.read_csv(items, infer_schema=False).rename({"item_id": "item"})
            if items
            else table.filter(describes).group_by("item").agg(pl.col("text").str.join(" "))
        )
        described = described.with_columns(new=is_new)
        truth = table.filter(is_new, ~describes, pl.col("rating") >= 4)
        for method in ("blend", "content"):
            fitted = tenor.Recommender.fit(table.filter(~is_new), items=described, method=method)
            hits = fitted.recommend(where="new=true").join(truth, on=["user", "item"])
            yield (
                f"{name}, {method}: {len(hits) / len(truth):.1%} in the top 10 of {len(new)},"
                f" {len(hits) / len(truth) / (10 / len(new)):.1f}x chance"
            )


def context(data, _):
    table = pl.read_csv(data / "depaulmovie" / "ratings.csv.gz", infer_schema=False)
    pairs = (
        table.select((pl.col("userid") + " " + pl.col("itemid")).rank("dense"))
        .to_series()
        .to_numpy()
    )
    for split, units in (("rows", np.arange(len(table))), ("user and item pairs", pairs)):
        folds = np.random.default_rng(0).permutation(units.max() + 1)[units] % 5
        for columns in ((), ("Time", "Location", "Companion")):
            errors = []
            for held in (folds == fold for fold in range(5)):
                fitted = tenor.Recommender.fit(
                    table.filter(~held), context=columns, method="popular"
                )
                errors += list(
                    fitted.rate(table.filter(held))["rating"]
                    - table.filter(held)["rating"].cast(float)
                )
            yield (
                f"by {split}, context {bool(columns)}: RMSE"
                f" {np.sqrt(np.mean(np.square(errors))):.3f}"
            )


def write_synthetic(path, count, users, items):
    """Each user keeps mostly to one of a hundred tastes, each with a long tail of items."""
    draw = np.random.default_rng(0)
    user = draw.integers(users, size=count)
    taste = np.where(draw.random(count) < 0.7, user % 100, draw.integers(100, size=count))
    item = taste + 100 * (items // 100 * draw.random(count) ** 2.5).astype(int)
    pl.DataFrame(
        {"user": user, "item": item, "timestamp": 1_600_000_000 + draw.integers(10**8, size=count)}
    ).write_parquet(path)


def _from_file_to_lists(path, work):
    peer, memory = timed("-m", "benchmarks.recommender_peers", path, work / "peer.parquet")
    yield f"implicit: {peer:.1f} s, {memory:.1f} GB"
    for method in ("als", "blend"):
        steps = [
            timed("-m", "tenor", "recommend", "fit", path, "--method", method, "-o", work / method),
            timed(
                "-m",
                "tenor",
                "recommend",
                "for",
                work / method,
                "--all",
                "-o",
                work / "lists.parquet",
            ),
        ]
        seconds, memory = zip(*steps, strict=True)
        yield (
            f"{method}: {seconds[0]:.1f} + {seconds[1]:.1f} s, {sum(seconds) / peer:.2f} of"
            f" implicit's time, {max(memory):.1f} GB"
        )


def one_million(_, work):
    write_synthetic(work / "events.parquet", 1_000_000, 20_000, 10_000)
    yield from _from_file_to_lists(work / "events.parquet", work)


def ten_million(_, work):
    write_synthetic(work / "events.parquet", 10_000_000, 50_000, 100_000)
    yield from _from_file_to_lists(work / "events.parquet", work)


if __name__ == "__main__":
    run_parts(__doc__, ranking, new_items, context, one_million, ten_million)
