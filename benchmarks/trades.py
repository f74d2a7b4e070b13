"""What the time buys, for the verbs that are slower than their peers in `everything`.

python -m benchmarks.trades --data DIR [--only PART...]

The commands and the peers' scripts are those of `everything`, on real labels. Each line has the
seconds of whole processes, and the accuracy of what those same processes wrote.
"""

import numpy as np
import polars as pl

import tenor
from benchmarks.everything import distinct_reviews
from benchmarks.runs import emptied, rows_of, run_parts, timed
from tenor.retrieval import grading


def _tenor(line, folder):
    return timed("-m", "tenor", *line.split(), cwd=folder)[0]


def _peer(name, folder):
    return timed("-m", "benchmarks.everything_peers", name, folder)[0]


def _written_by_peer(folder):
    return pl.read_csv(folder / "peer.csv", has_header=False, infer_schema=False)


def train(data, work):
    """Whether a review has five stars, from 10,000 reviews, scored on 4,000 others."""
    folder = emptied(work / "train")
    table = distinct_reviews(data).sample(14_000, shuffle=True, seed=0)
    table = table.select("text", label=(pl.col("rating") >= 5).cast(pl.String))
    table[:10_000].write_csv(folder / "in.csv")
    test = table[10_000:]
    for method in "auto", "tfidf":
        seconds = _tenor(f"train in.csv --method {method} -o {method}", folder)
        found = tenor.predict(folder / method, test["text"].to_list())["label"].cast(pl.String)
        yield f"{method}: {seconds:.1f} s, {(found == test['label']).mean():.1%}"
    seconds = _peer("fasttext_train", folder)
    test.write_csv(folder / "in.csv")
    _peer("fasttext_predict", folder)
    found = _written_by_peer(folder).to_series().str.strip_prefix("__label__")
    yield f"fastText: {seconds:.1f} s, {(found == test['label']).mean():.1%}"


def recommend(data, work):
    """Each user's last item is held out, and scored if it is rated 4 or 5."""
    for file in "movielens-100k/ratings.csv.gz", "amazon/reviews_Musical_Instruments_5.json.gz":
        folder, corpus = emptied(work / "recommend"), tenor.read(data / file, require_text=False)
        roles = {role: corpus.role(role) for role in ("user", "item", "rating", "date")}
        table = corpus.table.select("text", **roles).sample(fraction=1, shuffle=True, seed=0)
        table = table.sort("date", maintain_order=True)
        is_last = pl.col("user").is_last_distinct()
        (rest := table.filter(~is_last)).write_csv(folder / "in.csv")
        liked = table.filter(is_last, pl.col("rating") >= 4)

        def ndcg(lists, liked=liked):
            ranks = lists.join(liked, on=["user", "item"])["rank"].to_numpy()
            return f"nDCG@10 {(1 / np.log2(1 + ranks)).sum() / len(liked):.3f}"

        for method in "blend", "als":
            fit = _tenor(f"recommend fit in.csv --method {method} -o {method}", folder)
            lists = _tenor(f"recommend for {method} --all -o o.parquet", folder)
            score = ndcg(pl.read_parquet(folder / "o.parquet"))
            yield f"{file}, {method}: {fit:.1f} + {lists:.1f} s, {score}"
        fit, lists = _peer("implicit_fit", folder), _peer("implicit_recommend", folder)
        users, items = (np.unique(rest[role].to_list()) for role in ("user", "item"))
        found = {
            "user": users.repeat(10),
            "item": items[_written_by_peer(folder).cast(pl.Int64).to_numpy().ravel()],
            "rank": np.tile(np.arange(1, 11), len(users)),
        }
        yield f"{file}, implicit: {fit:.1f} + {lists:.1f} s, {ndcg(pl.DataFrame(found))}"


def search(data, work):
    """Three of scifact's test queries, and then all 300."""
    folder, corpus = emptied(work / "search"), rows_of(data / "scifact" / "corpus")
    texts = [f"{row['title']}\n{row['text']}" for row in corpus]
    pl.DataFrame({"id": [str(row["id"]) for row in corpus], "text": texts}).write_csv(
        folder / "in.csv"
    )
    relevant = grading.judgements(pl.read_ndjson(data / "scifact" / "qrels-test.jsonl.gz"))
    queries = {str(row["id"]): row["text"] for row in rows_of(data / "scifact" / "queries")}
    asked = [queries[key] for key in relevant]
    own, theirs = [_tenor("index in.csv -o idx", folder)], [_peer("chroma_add", folder)]
    for count in 3, len(asked):
        (folder / "q.txt").write_text("\n".join(asked[:count]))
        own.append(_tenor("search idx --queries q.txt -k 10 -o o.parquet", folder))
        theirs.append(_peer("chroma_query", folder))
    hits = pl.read_parquet(folder / "o.parquet").sort("query_row", "rank")
    ids = {text: str(row["id"]) for text, row in zip(texts, corpus, strict=True)}
    rankings = {
        "tenor": (own, [each["doc"].to_list() for each in hits.partition_by("query_row")]),
        "Chroma": (
            theirs,
            [[ids[each] for each in row] for row in _written_by_peer(folder).rows()],
        ),
    }
    for name, (seconds, ranked) in rankings.items():
        ndcg = grading.ranking_figures(ranked, list(relevant.values()), 10)["ndcg"]
        yield f"{name}: index, 3 and 300 queries in {np.round(seconds, 1)} s, nDCG@10 {ndcg:.3f}"


if __name__ == "__main__":
    run_parts(__doc__, train, recommend, search)
