import json
from itertools import product

import polars as pl
import pytest

import tenor

PARTS = ["grommet", "flange", "spindle", "gasket", "bushing", "ferrule", "bezel", "shim"]
SAID = {
    "is superb": "positive",
    "is awful": "negative",
    "works well": "positive",
    "broke": "negative",
}


def labelled(part, said):
    """By this user's rules, the article is part of the aspect."""
    aspect = {"start": 0, "end": 4 + len(part), "polarity": SAID[said]}
    return {"text": f"The {part} {said}.", "aspects": [aspect]}


def test_a_model_learns_the_users_rules_and_keeps_its_other_signals(tmp_path, command):
    pytest.importorskip("transformers")
    rows = [json.dumps(labelled(*each)) for each in product(PARTS, SAID)]
    (tmp_path / "spans.jsonl").write_text("\n".join(rows))
    done = command("train", "spans.jsonl", "--task", "aspects", "-o", "m", "--epochs", 20, "--json")
    summary = json.loads(done.stdout)
    assert summary["f1_before"] < 50 < summary["f1_after"] and "Use it with" in done.stderr
    analysis = tenor.analyze(["The nozzle is awful.", "Please add a timer."], model=tmp_path / "m")
    assert analysis.opinions["aspect", "polarity"].row(0) == ("The nozzle", "negative")
    assert analysis.sentences["request"].to_list() == [False, True]


def test_a_model_that_is_no_better_is_not_recommended(tmp_path, command, example):
    pytest.importorskip("transformers")
    analysis = tenor.Analysis(example.state)
    for row in example.opinions.drop_nulls("aspect")["row"].unique().sort()[:20]:
        analysis.correct(row, "mixed")
    (tmp_path / "ours.jsonl").write_text("\n".join(map(json.dumps, analysis.corrections())))
    done = command("train", "ours.jsonl", "--task", "aspects", "-o", "m", "--epochs", 1)
    assert "no better" in done.stderr and "Use it" not in done.stderr


def test_labels_in_another_language_adapt_the_multilingual_model(tmp_path):
    pytest.importorskip("transformers")
    parts = "Deckel Griff Schalter Filter Stecker Boden Behälter Ausguss".split()
    said = {"ist leider sofort kaputt": "negative", "ist wirklich sehr gut": "positive"}
    rows = [
        {"text": f"Der {p} {s}.", "aspects": [{"start": 0, "end": 4 + len(p), "polarity": said[s]}]}
        for p, s in product(parts, said)
    ]
    tenor.train(pl.DataFrame(rows), tmp_path, task="aspects", epochs=30)
    texts = ["Der Schlauch ist leider sehr schlecht.", "The hose is awful."]
    # An aspect has a row for each of its phrases.
    found = tenor.analyze(texts, model=tmp_path).opinions["row", "aspect", "polarity"]
    assert set(found.rows()) == {(0, "Der Schlauch", "negative"), (1, "hose", "negative")}


@pytest.mark.parametrize(
    ("aspect", "message"),
    [
        ({"start": 4, "end": 99, "polarity": "negative"}, "row 0: the span 4 to 99"),
        ({"start": 4, "end": 7, "polarity": "bad"}, "the polarity 'bad'"),
        ({"start": 3, "end": 6, "term": "lid", "polarity": "negative"}, "not 'lid'"),
        ({"start": 4, "polarity": "negative"}, "lacks 'end'"),
        ({"start": 4, "end": 7, "polarity": "Negative"}, "Only 0 texts"),
    ],
)
def test_bad_labels_are_named(tmp_path, aspect, message):
    table = pl.DataFrame([{"text": "The lid leaks", "aspects": [aspect]}])
    with pytest.raises(tenor.InputError, match=message):
        tenor.train(table, tmp_path, task="aspects")
