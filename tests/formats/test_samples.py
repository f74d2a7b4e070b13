"""Folders saved by earlier releases. Add one for each new format version, and never rewrite one."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import tenor
from tenor import storage

SAMPLES = Path(__file__).with_name("samples")
EXPECTED = json.loads((SAMPLES / "expected.json").read_text("utf-8"))


def test_every_format_has_a_sample_that_is_as_it_was_saved():
    found = set()
    for path in SAMPLES.glob("*/tenor.json"):
        manifest = json.loads(path.read_bytes())
        found.add((manifest["kind"], manifest["format_version"]))
        assert all(
            storage.digest(path.with_name(name)) == each for name, each in manifest["files"].items()
        )
    assert found >= set(storage.FORMAT_VERSIONS.items())


def test_an_analysis_and_an_audit_open():
    analysis, audit = (tenor.load(SAMPLES / name) for name in ("analysis-1", "audit-1"))
    assert analysis.reviews["sentiment"].to_list() == ["negative"] * 4 + ["positive"] * 4
    assert (audit.verdict, audit.scores["score"].count()) == ("uncalibrated", 8)
    assert all("<h1>" in each.report() for each in (analysis, audit))


def test_an_analysis_of_version_2_opens_with_its_edits_and_takes_them_back(tmp_path):
    analysis = tenor.load(shutil.copytree(SAMPLES / "analysis-2", tmp_path / "out"))
    assert (analysis.count(theme="top"), analysis.count(sentiment="mixed")) == (4, 1)
    analysis.undo(), analysis.undo()
    assert (analysis.count(theme="lid"), analysis.count(sentiment="mixed")) == (4, 0)


def test_an_analysis_of_version_3_opens_with_its_points_and_keeps_them_in_an_update(tmp_path):
    analysis = tenor.load(shutil.copytree(SAMPLES / "analysis-3", tmp_path / "out"))
    lid = analysis.points.filter(name="Leaking lid").row(0, named=True)
    assert (analysis.count(point=lid["point"]), analysis.count(theme="top")) == (4, 4)
    more = [*analysis.reviews["text"], "My lid leaks whenever I pour"]
    assert tenor.analyze(more, tmp_path / "out").count(point=lid["point"], theme="top") == 5


def test_an_analysis_of_version_4_opens_with_its_codes_and_is_coded_again(tmp_path):
    analysis = tenor.load(shutil.copytree(SAMPLES / "analysis-4", tmp_path / "out"))
    assert [analysis.count(theme=each) for each in ("Lid", "Looks", "K1")] == [4, 4, 4]
    analysis.undo()
    assert [analysis.count(theme=each) for each in ("Lid", "Looks", "K1")] == [4, 4, 0]


def test_an_analysis_of_version_5_opens_with_its_languages_and_older_ones_as_english():
    analysis = tenor.load(SAMPLES / "analysis-5")
    assert analysis.reviews["language"].to_list() == ["en", "en", "de", "fr", "en", "de"]
    assert analysis.count(group="de") == 2
    assert set(tenor.load(SAMPLES / "analysis-4").reviews["language"]) == {"en"}


@pytest.mark.parametrize("name", ["opinion-model-1", "opinion-model-2"])
def test_an_opinion_model_opens(name):
    scores = tenor.analyze(["The lid is awful"], model=SAMPLES / name).reviews["score"]
    assert scores.to_list() == pytest.approx(EXPECTED["opinion-model-1"], abs=0.05)


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.startswith("classifier")])
def test_a_classifier_gives_what_it_gave(name):
    chances = tenor.load(SAMPLES / name).predict_proba(["The lid is awful", "I love it"])
    assert chances[:, 0] == pytest.approx(EXPECTED[name], abs=0.05)


def test_a_recommender_gives_what_it_gave():
    lists = tenor.load(SAMPLES / "recommender-1").recommend(["a", "c"], context="place=home")
    assert list(map(list, lists["item", "reason"].rows())) == EXPECTED["recommender-1"]


def test_only_a_classifier_of_version_2_knows_what_is_unfamiliar():
    texts = ["The lid is awful", "Quarterly revenue rose in Peru"]
    old, new = (tenor.predict(SAMPLES / n, texts) for n in ("classifier-1-tfidf", "classifier-2"))
    assert old["unfamiliar"].to_list() == [None, None]
    assert new["unfamiliar"].to_list() == [False, True]


def test_a_recommender_of_version_2_lists_what_was_chosen_before():
    lists = tenor.load(SAMPLES / "recommender-2").recommend("a", k=2)
    assert list(map(list, lists["item", "reason"].rows())) == EXPECTED["recommender-2"]


def test_an_index_is_searched_and_added_to(tmp_path):
    pytest.importorskip("lancedb")
    index = tenor.load(shutil.copytree(SAMPLES / "index-1", tmp_path / "index"))
    assert index.search("leaking", where="place=home")["text"][0] == "The lid leaks"
    assert index.add(["A new text"])["chunks"] == 9


@pytest.mark.parametrize("name", ["index-2", "index-3"])
def test_an_index_of_documents_is_searched_asked_and_added_to(tmp_path, name):
    pytest.importorskip("lancedb")
    index = tenor.load(shutil.copytree(SAMPLES / name, tmp_path / "index"))
    for _ in range(2):
        assert index.search("warranty")["doc"][0] == "docs/cover.md"
        assert index.ask("How long is the warranty?")["doc"][0] == "docs/cover.md"
        index.add(["The shop opens at nine."])


def test_the_reviews_in_an_old_index_are_counted(tmp_path):
    pytest.importorskip("lancedb")
    index = tenor.load(shutil.copytree(SAMPLES / "index-1", tmp_path / "index"))
    found = index.ask("How many reviews mention the lid?", where="place=home").row(0, named=True)
    assert found["answer"].startswith("4 of 4 reviews") and "lid" in found["citations"][0]["text"]


def test_an_analysis_of_version_6_opens_with_its_organised_points_and_takes_them_back(tmp_path):
    analysis = tenor.load(shutil.copytree(SAMPLES / "analysis-6", tmp_path / "out"))
    counts = dict(analysis.points.select("name", "reviews").iter_rows())
    assert (counts["Drips"], counts["Alone"], analysis.count(theme="Seal")) == (1, 1, 1)
    while analysis.edits:
        analysis.undo()
    assert analysis.points.filter(pl.col("name").is_in(["Drips", "Alone"])).is_empty()
