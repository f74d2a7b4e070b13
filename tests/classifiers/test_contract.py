"""What every method promises."""

import json

import numpy as np
import polars as pl
import pytest

import tenor

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
METHODS = {
    **{name: {"method": name} for name in ("auto", "lexicon", "tfidf", "bayes", "knn", "encoder")},
    "vectors": {"method": "vectors"},
    "perceptron": {"method": "vectors", "hidden": 32, "freeze": False},
    "random vectors": {"method": "vectors", "vectors": "random"},
    "finetune": {
        "method": "finetune",
        "model": SMALL,
        "epochs": 2,
        "batch_size": 8,
        "learning_rate": 2e-4,
    },
}
NEW = ["The printer is broken and I hate it", "The printer is wonderful, I love it"]


@pytest.fixture(scope="module", params=METHODS)
def options(request):
    if request.param == "finetune":
        pytest.importorskip("transformers")
    return METHODS[request.param]


@pytest.fixture(scope="module")
def saved(options, tickets, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return tenor.train(tickets, folder, **options), folder


def test_the_likeliest_probability_names_the_label(saved):
    model, _ = saved
    chances = model.predict_proba(NEW)
    assert list(model.classes_[chances.argmax(1)]) == list(model.predict(NEW)) == ["bug", "praise"]
    assert chances.sum(1) == pytest.approx(1)
    table = tenor.predict(model, NEW, probabilities=True)
    assert table["probability"].to_list() == [
        table["probability_bug"][0],
        table["probability_praise"][1],
    ]


def test_a_saved_model_gives_the_same_results_and_holds_no_pickle(saved):
    model, folder = saved
    assert tenor.predict(folder, NEW).equals(tenor.predict(model, NEW))
    assert tenor.load(folder).summary == model.summary
    assert {p.suffix for p in folder.iterdir() if p.is_file()} == {".json", ".safetensors", ".html"}
    assert json.loads((folder / "tenor.json").read_text())["kind"] == "classifier"


def test_odd_texts_get_one_row_each(saved):
    texts = ["Fast.\nLove it.", "", "😍", "zzqx", "\x00", "So. " * 300 + NEW[0]]
    table = tenor.predict(saved[0], texts)
    assert table["row"].to_list() == list(range(6))
    assert table["label"].is_null().to_list() == [False, True, False, False, False, False]
    assert np.isfinite(saved[0].predict_proba(["", " "])).all()
    assert tenor.predict(saved[0], ["", " "])["label"].null_count() == 2


def test_a_result_does_not_depend_on_its_batch(saved, tickets):
    together = saved[0].predict_proba([NEW[0], *tickets["text"]])[0]
    assert together == pytest.approx(saved[0].predict_proba(NEW[:1])[0], abs=1e-6)


def test_the_account_gives_each_class_with_intervals(saved, tickets):
    for each in saved[0].summary["validation"]["classes"]:
        assert each["recall_low"] <= each["recall"] <= each["recall_high"] + 1e-9
    assert "Confusion matrix" in saved[0].report()
    assert tenor.evaluate(saved[1], tickets)["accuracy"] > 0.9


def test_pairs_with_several_labels(options, tickets):
    first, second = tickets, tickets.sample(fraction=1, shuffle=True, seed=0)
    labels = [
        ["first"] * (a == "bug") + ["second"] * (b == "bug")
        for a, b in zip(first["label"], second["label"], strict=True)
    ]
    table = pl.DataFrame({"sentence1": first["text"], "sentence2": second["text"], "label": labels})
    model = tenor.train(table, **options | ({"epochs": 3} if "epochs" in options else {}))
    assert tenor.evaluate(model, table)["macro_f1"] > 0.8
    asked = pl.DataFrame({"sentence1": NEW[:1], "sentence2": NEW[:1]})
    assert sorted(tenor.predict(model, asked)["label"]) == ["first", "second"]
