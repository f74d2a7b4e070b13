"""The classifiers beside scikit-learn, fastText, model2vec, SetFit and the transformers Trainer.

python -m benchmarks.classifiers --data DIR [--only PART...]
"""

from functools import partial

import numpy as np

from benchmarks import classifier_peers as peers
from benchmarks.runs import alone, clocked, rows_of, run_parts


def _key(text):
    return "".join(filter(str.isalnum, text.lower()))


def _contest(learn, train, test):
    """Accuracy, seconds to train, and the best of three times to predict the test split."""
    held = {_key(row["text"]) for row in test}
    train = [row for row in train if _key(row["text"]) not in held]
    predict, training = clocked(
        learn, [row["text"] for row in train], [row["label"] for row in train]
    )
    runs = [clocked(predict, [row["text"] for row in test])]
    runs += [clocked(predict, [row["text"] for row in test]) for _ in range(2 * (runs[0][1] < 3))]
    return (
        100 * np.mean(np.array(runs[0][0]) == [row["label"] for row in test]),
        training,
        min(s for _, s in runs),
    )


def _line(name, figures):
    return f"{name:28} {figures[0]:.1f}%  train {figures[1]:.1f} s  predict {figures[2]:.3f} s"


def _against(contenders, data, name):
    splits = rows_of(data / name / "train"), rows_of(data / name / "test")
    for title, learn in contenders.items():
        yield _line(f"{name}, {title}", alone(_contest, learn, *splits))


def _tenor(method, **options):
    return partial(peers.tenor_method, method=method, **options)


_COMMON = {
    "auto": _tenor("auto"),
    "tfidf": _tenor("tfidf"),
    "scikit-learn": peers.scikit_learn,
    "fastText": peers.fast_text,
}
_STATIC = {
    "vectors": _tenor("vectors"),
    "vectors unfrozen": _tenor("vectors", freeze=False),
    "model2vec": peers.model_to_vec,
}


def banking77(data, _):
    yield from _against(
        _COMMON | _STATIC | {"encoder": _tenor("encoder"), "SetFit": peers.set_fit},
        data,
        "banking77",
    )


def sst2(data, _):
    yield from _against(_COMMON | _STATIC, data, "sst2")


def imdb(data, _):
    # On long texts tenor uses no character n-grams, so its peer is spared them too.
    yield from _against(
        _COMMON | {"scikit-learn": partial(peers.scikit_learn, characters=False)}, data, "imdb"
    )


def deceptive(data, _):
    rows = rows_of(data / "deceptive-opinion" / "all")
    folds = {hotel: at % 5 for at, hotel in enumerate(sorted({row["hotel"] for row in rows}))}
    splits = [
        [[row for row in rows if (folds[row["hotel"]] == fold) == held] for held in (False, True)]
        for fold in range(5)
    ]
    for title in ("auto", "scikit-learn", "fastText"):
        yield _line(
            title, np.mean([alone(_contest, _COMMON[title], *split) for split in splits], 0)
        )


def eight_shots(data, _):
    train, test, kept = (
        rows_of(data / "banking77" / "train"),
        rows_of(data / "banking77" / "test"),
        {},
    )
    for at in np.random.default_rng(0).permutation(len(train)):
        kept.setdefault(train[at]["label"], []).append(train[at])
    yield _line(
        "encoder",
        alone(
            _contest, _tenor("encoder"), [row for rows in kept.values() for row in rows[:8]], test
        ),
    )


def unfamiliar(data, _):
    """No out-of-scope row is trained on."""
    import polars as pl

    import tenor

    train, test = (rows_of(data / "clinc150" / part) for part in ("train", "test"))
    held = {_key(row["text"]) for row in test}
    rows = [(r["text"], *r["codes"]) for r in train if r["codes"] and _key(r["text"]) not in held]
    truth = pl.Series([next(iter(row["codes"]), None) for row in test])
    for method in ("auto", "tfidf"):
        model = tenor.train(pl.DataFrame(rows, ["text", "label"], orient="row"), method=method)
        found = tenor.predict(model, [row["text"] for row in test])
        inside, outside = found.filter(truth.is_not_null()), found.filter(truth.is_null())
        chosen = [each["name"] for each in model.summary["tried"] if each["chosen"]]
        is_right = inside["label"] == truth.drop_nulls()
        yield (
            f"{method} {chosen}: {is_right.mean():.1%} right in scope, and"
            f" {(is_right & ~inside['unfamiliar']).mean():.1%} right and not flagged; flags"
            f" {inside['unfamiliar'].mean():.1%} in scope,"
            f" {outside['unfamiliar'].mean():.1%} outside"
        )


def freezing(data, work):
    import tenor

    summary = tenor.train(
        data / "imdb" / "train.jsonl.gz", work / "freezing", method="vectors", compare_freezing=True
    ).summary
    yield f"{summary['tried']} in {summary['seconds']} s"
    yield from (each["text"] for each in summary["diagnosis"])


def _finetune(rows, epochs=None):
    import polars as pl

    import tenor

    return tenor.train(pl.DataFrame(rows), method="finetune", epochs=epochs)


def mrpc(data, _):
    import tenor

    model, seconds = clocked(_finetune, rows_of(data / "mrpc" / "train"))
    figures = tenor.evaluate(model, data / "mrpc" / "dev.jsonl.gz")
    yield (
        f"accuracy {figures['accuracy']:.1%}, F1 {figures['classes'][1]['f1']:.1%}, {seconds:.0f} s"
    )


def _one_epoch(rows):
    return _finetune(rows, 1).summary["trained_on"]


def trainer(data, _):
    """Whole processes. tenor also validates, converts to int8 and writes its account."""
    rows = rows_of(data / "mrpc" / "train")[:1000]
    used, own = clocked(alone, _one_epoch, rows)
    for bf16 in (False, True):
        _, seconds = clocked(
            alone, peers.trainer, rows[:used], "cross-encoder/nli-MiniLM2-L6-H768", bf16
        )
        yield (
            f"{used} pairs: tenor {own:.0f} s, Trainer (bf16 {bf16}) {seconds:.0f} s,"
            f" {seconds / own:.2f}x"
        )


if __name__ == "__main__":
    run_parts(
        __doc__, banking77, sst2, imdb, deceptive, eight_shots, unfamiliar, freezing, mrpc, trainer
    )
