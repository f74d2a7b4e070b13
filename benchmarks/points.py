"""How well points and themes agree with people's codes, beside BERTopic and k-means.

python -m benchmarks.points --shared DIR [--no-peers] [SET ...]

DIR holds `data` and `score_codes.py`, which defines the measures. tenor runs at its defaults on
the texts alone. The peers get all-MiniLM-L6-v2's vector of each text. BERTopic has its defaults,
with its outliers reassigned, and k-means is told the true number of codes.
"""

import argparse
import runpy
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl

import tenor
from tenor.models.embedder import EMBEDDER
from training.splits import read_lines

# Each set's files, and whether each group in them is a run of its own.
SETS = {
    "fabsa": (["all"], False),
    "dstc11-banking": (["all"], False),
    "banking77": (["test"], False),
    "nhs-phase1": (["all"], False),
    "oposum": (["test"], True),
    "cfpb": (["loans", "mixed"], True),
    "argkp": (["test"], True),
}
LEAST_GROUP = 80


def runs_of(data, name):
    files, apart = SETS[name]
    groups = defaultdict(list)
    for row in (row for file in files for row in read_lines(data / name / f"{file}.jsonl.gz")):
        groups[row["group"] if apart else None].append(row)
    for rows in groups.values():
        if len(rows) >= LEAST_GROUP:
            yield (
                [row["text"] for row in rows],
                [row.get("codes", [row.get("label")]) for row in rows],
            )


def ours(texts):
    mentions = tenor.analyze(pl.DataFrame({"text": texts}), text="text").mentions
    for level in "point", "theme":
        found = dict(mentions.drop_nulls(level).group_by("row").agg(level).iter_rows())
        yield [set(found.get(row, ())) for row in range(len(texts))]


def peers(texts, codes):
    from bertopic import BERTopic
    from sklearn.cluster import KMeans
    from umap import UMAP

    vectors = EMBEDDER(texts)
    model = BERTopic(umap_model=UMAP(15, 5, "cosine", min_dist=0.0, random_state=0))
    topics, _ = model.fit_transform(texts, vectors)
    if -1 in topics and max(topics) >= 0:
        topics = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=vectors)
    for labels in topics, KMeans(codes, n_init=10, random_state=0).fit_predict(vectors):
        yield [{label} for label in labels]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, required=True)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("sets", nargs="*", default=list(SETS))
    options = parser.parse_args()
    measures = runpy.run_path(str(options.shared / "score_codes.py"))
    mapped_f1, best_match_f1 = measures["mapped_f1"], measures["best_match_f1"]
    print("set (runs): points, themes' best-match F1, points' mapped F1, BERTopic's, k-means'")
    for name in options.sets:
        figures = []
        for texts, gold in runs_of(options.shared / "data", name):
            points, themes = ours(texts)
            others = [] if options.no_peers else peers(texts, len(set().union(*gold)))
            scores = [mapped_f1(gold, each) for each in (points, *others)]
            figures.append([len(set().union(*points)), best_match_f1(gold, themes), *scores])
        print(f"{name} ({len(figures)}):", *np.mean(figures, 0).round(1), flush=True)
