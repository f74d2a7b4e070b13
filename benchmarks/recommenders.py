"""The recommender beside implicit, LensKit and SASRec.

python -m benchmarks.recommenders --data DIR [--only PART...] [--work DIR]
"""

from itertools import product

import numpy as np
import polars as pl

import tenor
from benchmarks.recommender_peers import implicit_als, lenskit_ease, sasrec
from benchmarks.runs import alone, run_parts, timed
from tenor.recommenders.reading import read_events

WANTS = (
    "cheap; waterproof; quiet; lightweight; good for beginners; sturdy; easy to set up; warm tone;"
    " good for travel; long-lasting; comfortable; accurate; small; good for recording vocals;"
    " battery powered; made of metal; loud; suitable for children; easy to read in the dark;"
    " wireless"
).split("; ")


def _sets(data):
    movies = data / "movielens-100k"
    yield "movielens-100k", movies / "ratings.csv.gz", movies / "items.csv.gz"
    yield "Musical Instruments", data / "amazon" / "reviews_Musical_Instruments_5.json.gz", None


def _ndcg(lists, truth):
    return float(((lists == truth[:, None]) @ (1 / np.log2(np.arange(2, 12)))).mean())


def _best_setting(peer, splits):
    found = {}
    for *given, truth in splits:
        for setting, lists in peer(*given):
            found.setdefault(setting, []).append(_ndcg(lists, truth))
    return max((round(float(np.mean(each)), 4), setting) for setting, each in found.items())


def ranking(data, _):
    """Each user's last item, over five tie-breaks."""
    for name, file, items in _sets(data):
        runs = [
            tenor.Recommender.evaluate(file, items=items, seed=seed)["methods"] for seed in range(5)
        ]
        for method in runs[0]:
            means = pl.DataFrame([run[method] for run in runs]).mean().select(pl.all().round(4))
            yield f"{name}, tenor {method}: {means.row(0, named=True)}"


def peers(data, _):
    """On the same splits. Each counts at the setting that is best on this very test."""
    for name, file, _items in _sets(data):
        events, splits = read_events(file, None, ())[0], []
        shape = len(events.users), len(events.items)
        for rest, held in map(events.without_last, range(5)):
            liked = held.filter(pl.col("rating") >= 4)["user", "item"].to_numpy().T
            splits.append((rest.pairs["user", "item", "value"], shape, *liked))
        for peer in (implicit_als, lenskit_ease, sasrec):
            yield f"{name}, {peer.__name__}: {alone(_best_setting, peer, splits)}"


def _shop(seed, pushed, users=1_000, items=400):
    """People buy more of what suits their taste, try other things once, and return some of those.

    A twentieth of the items nearly always come back, and each shopper is sold `pushed` of those.
    """
    draw = np.random.default_rng(seed)
    for user in range(users):
        rows = []
        suited = draw.choice(np.arange(items // 20, items)[user % 20 :: 20], 5, replace=False)
        tried = np.r_[draw.integers(items, size=6), draw.integers(items // 20, size=pushed)]
        bought = draw.permutation([*suited[1:], *np.setdiff1d(tried, suited)])
        for day, item in enumerate(bought.tolist()):
            rows.append((user, item, 2 * day, 1 + draw.poisson(4 if item in suited else 0.2)))
            if draw.random() < (0.03 if item in suited else 0.9 if item < items // 20 else 0.3):
                rows.append((user, item, 2 * day + 1, -rows[-1][3]))
        yield suited[0], rows


def counts(_, __):
    """Each shopper has one more item that suits them, which is not in the file."""
    for pushed, (name, count) in product((0, 3), (("used", None), ("ignored", "none"))):
        found = []
        for seed in range(5):
            truth, parts = zip(*_shop(seed, pushed), strict=True)
            rows = [row for part in parts for row in part]
            table = pl.DataFrame(rows, ["user", "item", "date", "quantity"], orient="row")
            table = table.with_columns(date=pl.date(2026, 1, 1) + pl.duration(days="date"))
            fitted = tenor.Recommender.fit(table, count=count, repeats=False)
            lists = fitted.recommend(range(len(truth)))["item"].cast(int).to_numpy().reshape(-1, 10)
            found.append((_ndcg(lists, np.array(truth)), np.mean(lists < 20)))
        ndcg, returned = np.mean(found, 0)
        yield f"{pushed} pushed, {name}: nDCG {ndcg:.3f}; {returned:.1%} of entries are such items"


def wants(data, _):
    """Fifty reasons that claim a fit, for someone to judge."""
    fitted = tenor.Recommender.fit(data / "amazon" / "reviews_Musical_Instruments_5.json.gz")
    lists = pl.concat(fitted.recommend(want=w).with_columns(want=pl.lit(w)) for w in WANTS)
    claims = lists.filter(pl.col("reason").str.starts_with("fits"))
    yield f"{len(claims)} of {len(lists)} reasons claim a fit"
    yield from (f"{w}: {r}" for w, r in claims.sample(50, seed=0)["want", "reason"].rows())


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
    run_parts(__doc__, ranking, peers, counts, wants, new_items, context, one_million, ten_million)
