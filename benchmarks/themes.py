"""How well themes agree with gold aspect categories, beside k-means and BERTopic.

python -m benchmarks.themes --data DIR [--split train]

The unit is a sentence with exactly one gold category. tenor gives it the theme of its most
confident aspect, or else of its most confident opinion.
The peers cluster the same sentences' MiniLM embeddings, and k-means is told
the true number of categories. A sentence left without a theme or topic is in one rest class.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score

import tenor
from tenor.models.embedder import EMBEDDER
from training.splits import split

SETS = ("semeval16-restaurants", "oats-coursera", "oats-finefood", "oats-hotels")
SEEDS = 3


def single_category(rows):
    for row in rows:
        labels = [*row["aspects"], *row.get("implicit", [])]
        categories = {each for label in labels for each in label.get("categories", [])}
        if len(categories) == 1:
            yield row["text"], categories.pop()


def sentence_themes(opinions, count):
    themed = opinions.drop_nulls("theme").sort(pl.col("aspect").is_not_null(), "confidence")
    found = dict(themed["row", "theme"].rows())
    return [found.get(row, "") for row in range(count)]


def peers(texts, categories):
    from bertopic import BERTopic
    from umap import UMAP

    vectors = EMBEDDER(texts)
    for seed in range(SEEDS):
        # BERTopic's own defaults, with a seed.
        reducer = UMAP(15, 5, "cosine", min_dist=0.0, random_state=seed)
        topics, _ = BERTopic(umap_model=reducer).fit_transform(texts, vectors)
        yield topics, KMeans(categories, n_init=10, random_state=seed).fit_predict(vectors)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    print("set, sentences: adjusted mutual information of tenor, BERTopic, k-means")
    for name in SETS:
        texts, gold = zip(*single_category(split(options.data, name, options.split)), strict=True)
        ours = sentence_themes(tenor.analyze(list(texts)).opinions, len(texts))
        runs = peers(list(texts), len(set(gold)))
        theirs = np.mean(
            [[adjusted_mutual_info_score(gold, each) for each in run] for run in runs], 0
        )
        print(
            f"{name}, {len(texts)}: {adjusted_mutual_info_score(gold, ours):.3f}", *theirs.round(3)
        )
