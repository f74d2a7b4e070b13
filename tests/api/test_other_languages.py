"""The other verbs choose the multilingual encoder by their text, which is model-written."""

import polars as pl
import pytest

import tenor

PASSAGES = [
    "Die Garantie für den Wasserkocher beträgt zwei Jahre ab dem Kaufdatum.",
    "Pakete werden innerhalb von drei Werktagen nach der Bestellung verschickt.",
    "Unser Kundendienst ist montags bis freitags telefonisch erreichbar.",
]


def test_an_index_is_searched_across_languages_and_answers_with_passages(tmp_path, command):
    pytest.importorskip("lancedb")
    (index := tenor.Index(tmp_path / "idx")).add(PASSAGES)
    for rerank in False, True:
        assert index.search("how fast is shipping", rerank=rerank)["text"][0] == PASSAGES[1]
    found = index.ask("Wie lange gilt die Garantie?").row(0, named=True)
    assert (found["answer"], found["kind"]) == (None, "passages")
    assert found["citations"][0]["text"] == PASSAGES[0]
    assert "zwei Jahre" in command("ask", "idx", "Wie lange gilt die Garantie?").stdout


def test_a_want_in_english_finds_what_is_said_in_german():
    said = {"a": "Das Gerät ist sehr leise.", "b": "Die Farbe ist wirklich schön."}
    rows = [(user, item, 5, text) for user in "uvw" for item, text in said.items()]
    table = pl.DataFrame(rows, ["user", "item", "rating", "review"], orient="row")
    fitted = tenor.Recommender.fit(table)
    reason = fitted.recommend(want="quiet", k=1)["reason"][0]
    assert reason.startswith("comes closest to what you want: “Das Gerät ist sehr leise.”")


@pytest.mark.parametrize("method", ["encoder", "knn"])
def test_a_classifier_carries_over_to_another_language(tmp_path, method):
    things = "Die App,Der Export,Die Suche,Die Karte,Der Editor,Die Kasse".split(",")
    said = {
        "bug": ["stürzt leider ständig ab", "funktioniert überhaupt nicht mehr"],
        "price": ["ist mir viel zu teuer", "kostet jetzt deutlich mehr Geld"],
    }
    rows = [(f"{t} {s}", label) for label in said for t in things for s in said[label]]
    model = tenor.train(
        pl.DataFrame(rows, ["text", "label"], orient="row"), tmp_path, method=method
    )
    assert list(model.predict(["値段が高すぎます", "アプリがすぐ落ちます"])) == ["price", "bug"]
