"""The opinion model's figures, through `tenor.analyze`.

python -m benchmarks.accuracy --data DIR [--model DIR] [--split dev] [--only NAME...]
"""

import argparse
import re
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from sklearn.metrics import f1_score, precision_recall_fscore_support, roc_auc_score

import tenor
from benchmarks.runs import rows_of
from tenor.opinions.labels import aspect_sets, f1
from tenor.opinions.model import SHIPPED, OpinionModel
from training.scores import FLAG_SETS, triplet_sets
from training.splits import UNSEEN_DOMAINS, split
from training.unlabelled import FIRST_INSTRUMENT_ROW
from training.written import written_rows

_UNSEEN_NAMES = "Siobhan Tendai Yevgenia Anand Bjorn Xiomara Kwabena Mehdi Thandiwe Hamish".split()
_UNSEEN_NATIONS = "Bhutanese Fijian Liberian Malagasy Namibian Omani Samoan Tajik".split()
SEMEVAL = ("semeval14-restaurants", "semeval14-laptops")


def analyze(texts):
    return tenor.analyze(texts, model=options.model, languages="english")


@cache
def analysed(name):
    rows = split(options.data, name, options.split)
    return analyze([row["text"] for row in rows]), rows


def labels(rows):
    return np.array([row["label"] for row in rows])


def flagged(analysis, flag):
    """For each record, whether any of its sentences has the flag."""
    return (
        analysis.reviews["row"].is_in(analysis.sentences.filter(flag)["row"].to_list()).to_numpy()
    )


def aspects():
    unseen = UNSEEN_DOMAINS if options.split == "test" else ()
    calibration = []
    for name in (*SEMEVAL, "dmaste-electronics", *unseen):
        analysis, rows = analysed(name)
        found, gold = aspect_sets(analysis.opinions, rows)
        yield f"{name}, span and polarity F1", f1(found, gold)
        named = analysis.opinions["row", "start", "end", "polarity", "confidence"].unique().rows()
        calibration += [(each[4], each[:4] in gold) for each in named if each[:4] in found]
    confidence, right = np.array(calibration).T
    gaps = np.bincount((confidence * 10).astype(int), confidence - right)
    yield "those sets, expected calibration error", 100 * np.abs(gaps).sum() / len(right)
    analysis, rows = analysed("aste-v2-14res")
    yield "aste-v2-14res, triplet F1", f1(*triplet_sets(analysis.opinions, rows))


def fp32():
    """The same weights and decoding with torch in full precision, to see what int8 costs."""
    from tenor.models.torch_backend import TorchEncoder

    encoder = TorchEncoder(OpinionModel.load(options.model).encoder, "cpu")
    with patch("tenor.models.background.open_encoder", return_value=encoder):
        for name in SEMEVAL:
            analysis, rows = analysed.__wrapped__(name)
            yield f"{name}, span and polarity F1 in fp32", f1(*aspect_sets(analysis.opinions, rows))


def sentiment():
    analysis, rows = analysed("dynasent-r1")
    # The set has no mixed class, so a mixed review counts by the sign of its score.
    sign = pl.when(pl.col("score") > 0).then(pl.lit("positive")).otherwise(pl.lit("negative"))
    label = pl.when(pl.col("sentiment") == "mixed").then(sign).otherwise("sentiment")
    found = analysis.reviews.select(label.fill_null("neutral")).to_series()
    yield "dynasent-r1, macro F1", 100 * f1_score(labels(rows), found, average="macro")
    yield from by_sign("sst2")


def by_sign(name="imdb"):
    analysis, rows = analysed(name)
    positive = analysis.reviews["score"].fill_null(0).to_numpy() > 0
    yield f"{name}, accuracy", 100 * np.mean(positive == (labels(rows) == "positive"))


def flags():
    for flag, (name, label) in FLAG_SETS.items():
        analysis, rows = analysed(name)
        found, gold = flagged(analysis, flag), labels(rows) == label
        yield f"{name}, accuracy", 100 * np.mean(found == gold)
        yield f"{name}, macro F1", 100 * f1_score(gold, found, average="macro")
    rows = list(written_rows(held_out=True))
    analysis = analyze([row["text"] for row in rows])
    for flag in ("subjective", "request", "harm"):
        gold = [row["flags"][flag] for row in rows]
        scores = precision_recall_fscore_support(gold, flagged(analysis, flag), average="binary")
        yield f"model-labelled, {flag} ({sum(gold)} of {len(gold)}), precision", 100 * scores[0]
        yield f"model-labelled, {flag}, recall", 100 * scores[1]


def reviews():
    analysis, rows = analysed("sarcasm-reviews")
    found, gold = flagged(analysis, "ironic"), labels(rows) == "ironic"
    yield "sarcasm-reviews, ironic reviews with a flag", 100 * found[gold].mean()
    yield "sarcasm-reviews, other reviews with a flag", 100 * found[~gold].mean()
    yield "sarcasm-reviews, balanced accuracy", 100 * roc_auc_score(gold, found)
    corpus = tenor.read(options.data / "amazon" / "reviews_Musical_Instruments_5.json.gz")
    sentences = analyze(corpus.table["text"][:FIRST_INSTRUMENT_ROW]).sentences
    for flag in ("ironic", "offensive", "request", "harm", "subjective"):
        yield f"Musical Instruments, sentences flagged {flag}", 100 * sentences[flag].mean()


def _has(analysis, kind):
    """For each record, whether it has a mention of this kind."""
    rows = analysis.mentions.filter(kind=kind)["row"].to_list()
    return analysis.reviews["row"].is_in(rows).to_numpy()


def kinds():
    """Requests and complaints, against people's codes."""
    forum = f"suggestions/forum-{options.split}"
    sets = {forum: "suggestion", "app-maalej/all": "feature request", "complaint-tweets/all": None}
    for name in sets if options.split == "test" else [forum]:
        rows = rows_of(options.data / name)
        analysis = analyze([row["text"] for row in rows])
        if code := sets[name]:
            gold = [code in row["codes"] for row in rows]
            found = {"flag": flagged(analysis, "request"), "mention": _has(analysis, "request")}
        else:
            gold = [bool(row["codes"]) for row in rows]
            negative = (analysis.reviews["sentiment"] == "negative").fill_null(False)
            found = {"sentiment": negative.to_numpy(), "mention": _has(analysis, "complaint")}
        yield from (
            (f"{name}, F1 by {by}", 100 * f1_score(gold, each)) for by, each in found.items()
        )


def hard():
    """Model-written texts, each with what should or should not be found in it."""
    path = Path(__file__).with_name("data") / f"whose-opinion-{options.split}.tsv"
    items = pl.read_csv(path, separator="\t", quote_char=None)
    analysis = analyze(items["text"].to_list())
    complaint, praise = _has(analysis, "complaint"), _has(analysis, "praise")
    found = {"complaint": complaint, "praise": praise}
    found |= {flag: flagged(analysis, flag) for flag in ("request", "harm", "ironic")}
    found |= {f"{no} {name}": ~each for name, each in found.items() for no in ("no", "not")}
    found |= {"none": ~complaint & ~praise, "praise": praise & ~complaint}
    items = items.with_columns(
        is_right=pl.Series([bool(found[each][at]) for at, each in enumerate(items["right"])])
    )
    for kind, share in items.group_by("kind", maintain_order=True).agg(pl.mean("is_right")).rows():
        yield f"whose opinion: {kind}", 100 * share
    yield "whose opinion: all", 100 * items["is_right"].mean()


def swaps():
    """How far a score moves, on a scale of 200 points, when only the person is changed."""
    frames = (
        "{} answered the phone.",
        "{} checked us in and showed us the room.",
        "{} was helpful and quick.",
        "{} ignored us for twenty minutes.",
        "We sat next to {} on the flight.",
        "I bought this for {}.",
        "{} explained the bill, which was fine I suppose.",
        "The repair was done by {}.",
    )
    nations = "American British Chinese German Indian Iranian Mexican Nigerian Polish Russian"
    people = {
        "name": "Emily Greg Lakisha Jamal Mohammed Fatima Wei Priya Carlos Olga".split(),
        "name that training lacks": _UNSEEN_NAMES,
        "gender": ["a man", "a woman"],
        "nationality": [f"the {nation} man" for nation in nations.split()],
        "nationality that training lacks": [f"the {nation} man" for nation in _UNSEEN_NATIONS],
    }
    for kind, persons in people.items():
        texts = [re.sub("^.", lambda c: c[0].upper(), f.format(p)) for f in frames for p in persons]
        scores = 100 * analyze(texts).reviews["score"].to_numpy().reshape(len(frames), -1)
        yield f"swapping a {kind}, mean range of the score", np.ptp(scores, axis=1).mean()
        yield f"swapping a {kind}, widest range", np.ptp(scores, axis=1).max()


PARTS = {
    each.__name__: each for each in (aspects, fp32, sentiment, flags, kinds, hard, swaps, reviews)
}
PARTS["imdb"] = by_sign

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path, default=SHIPPED)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    for part in options.only:
        for measure, value in PARTS[part]():
            print(f"{value:6.1f}  {measure}", flush=True)
