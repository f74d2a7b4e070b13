"""Files in other languages than English, and in several. The texts are model-written."""

import json
import os
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tenor
from tenor.models.embedder import E5, MINILM

LOGIN = {
    "en": ["I can't log in to my account", "Cannot log in any more", "It won't let me log in"],
    "de": ["Ich kann mich nicht mehr einloggen", "Ich kann mich nicht in mein Konto einloggen"],
    "fr": ["Je ne peux plus me connecter à mon compte", "Impossible de me connecter à mon compte"],
    "ja": ["アカウントにログインできません。"],
}
DELIVERY = {
    "de": [
        "Die Lieferung kam viel zu spät",
        "Die Lieferung hat viel zu lange gedauert",
        "Das Paket kam mit großer Verspätung",
    ],
    "fr": ["La livraison est arrivée très en retard"],
}
GERMAN = "Die Lieferung war viel zu spät und das Gerät ist kaputt."
ENGLISH = [f"The lid of kettle number {number} leaks." for number in range(99)]


def table(*problems):
    rows = [(text, code) for each in problems for code, texts in each.items() for text in texts]
    return pl.DataFrame(rows, ["text", "written_in"], orient="row")


@pytest.fixture(scope="module")
def mixed():
    return tenor.analyze(table(LOGIN, DELIVERY), text="text", by="language")


def point_of(analysis, texts):
    rows = analysis.reviews.filter(pl.col("text").is_in(texts))["row"].to_list()
    [point] = analysis.mentions.filter(pl.col("row").is_in(rows))["point"].unique()
    return analysis.points.filter(point=point).row(0, named=True)


def test_every_review_is_read_in_its_language(mixed):
    assert mixed.reviews["language"].equals(mixed.reviews["written_in"])
    assert set(mixed.reviews["sentiment"]) == {"negative"}
    assert mixed.summary["languages"] == {"de": 5, "en": 3, "fr": 3, "ja": 1}
    assert "5 in German" in mixed.report()


def test_one_fault_is_one_point_and_is_named_in_english_if_anyone_wrote_it_so(mixed):
    login = point_of(mixed, table(LOGIN)["text"].to_list())
    assert login["reviews"] == 8 and "log in" in login["name"]
    late = point_of(mixed, table(DELIVERY)["text"].to_list())
    assert late["name"] in table(DELIVERY)["text"] and late["theme"] != login["theme"]


def test_languages_are_compared(mixed):
    assert mixed.summary["by"] == "language"
    assert [mixed.count(group=code) for code in ("de", "fr")] == [5, 3]


def test_an_inputs_own_language_column_is_kept_and_compared():
    own = pl.DataFrame({"text": ENGLISH[:4], "language": ["UK", "UK", "US", "US"]})
    analysis = tenor.analyze(own, by="language")
    assert analysis.reviews["language", "input_language"].row(0) == ("en", "UK")
    assert analysis.count(group="UK") == 2


def test_themes_in_english_code_every_language():
    themes = ["Logging in", "Late delivery"]
    analysis = tenor.analyze(table(LOGIN, DELIVERY)["text"].to_list(), themes=themes)
    assert [analysis.count(theme=each) for each in themes] == [8, 4]


def test_a_handful_is_skipped_unless_asked_for_and_is_not_read_twice(tmp_path):
    def last(**options):
        analysis = tenor.analyze([*ENGLISH, GERMAN], tmp_path, **options)
        return analysis.reviews["sentiment", "skipped", "language"].row(-1)

    assert last() == (None, "not in English", "de")
    assert last(languages="all") == ("negative", None, "de")
    told = []
    last(languages="all", progress=lambda *each: told.append(each))
    assert told == [(100, 100, True)]
    assert tenor.analyze([GERMAN], languages="english").reviews["skipped"][0] == "not in English"


def test_a_language_that_the_encoder_lacks_is_skipped_with_that_reason():
    reviews = tenor.analyze(["አገልግሎቱ በጣም ጥሩ ነው እናመሰግናለን", GERMAN]).reviews
    assert reviews["skipped"].to_list() == ["in a language that tenor cannot read", None]


def test_offline_without_the_encoder_the_english_is_still_read(tmp_path, command):
    (hub := tmp_path / "hub").mkdir()
    tenor.analyze(["Good"])
    for model in E5, MINILM:
        folder = model.file("config.json").parents[2]
        (hub / folder.name).symlink_to(folder)
    Path(tmp_path, "r.txt").write_text(f"{ENGLISH[0]}\n{GERMAN}\n", "utf-8")
    offline = os.environ | {"HF_HUB_CACHE": str(hub), "HF_HUB_OFFLINE": "1"}
    summary = json.loads(command("analyze", "r.txt", "--json", env=offline).stdout)
    assert summary["counts"]["analyzed"] == 1
    assert "could not be downloaded" in summary["skipped"][0]["reason"]


def test_a_few_foreign_words_are_not_taken_for_english():
    reviews = tenor.analyze(["Muy caro y lento", "Sehr schlecht", "差", "Très bien"]).reviews
    assert reviews["sentiment"].to_list() == ["negative"] * 3 + ["positive"]


def test_scripts_without_spaces_have_sentences_aspects_and_emoji():
    texts = ["部屋はとても綺麗でした😊。朝食は冷たくてまずかった！", "屏幕很清晰，但是电池太差了。"]
    analysis = tenor.analyze(texts)
    assert analysis.sentences["row"].to_list() == [0, 0, 1]
    spans = analysis.opinions.drop_nulls("aspect")["row", "start", "end", "polarity"].rows()
    assert {texts[row][start:end]: side for row, start, end, side in spans} == {
        "部屋": "positive",
        "朝食": "negative",
        "屏幕": "positive",
        "电池": "negative",
    }


def test_a_foreign_non_answer_is_no_complaint():
    answers = pl.DataFrame({"Disliked": ["Nichts", "R.A.S.", "特になし", "Der Aufzug war kaputt"]})
    assert tenor.analyze(answers).reviews["sentiment"].to_list() == [None, None, None, "negative"]


def test_a_sites_foreign_text_is_left_out_and_a_common_verdict_is_not():
    things = "部屋 朝食 風呂 夕食 接客 立地 設備 寝具".split()
    analysis = tenor.analyze([f"{each}が汚かったです。続きを読む" for each in things])
    assert [each["text"] for each in analysis.summary["fixed_text"]] == ["続きを読む"]


@settings(max_examples=15)
@given(st.lists(st.text("あ好 ー、。!กิ่ßж«»😊ﷺ㍿\u200b\n", max_size=200), min_size=1, max_size=4))
def test_every_span_lies_in_its_text(texts):
    texts = [f"とても{each}" for each in texts]
    analysis = tenor.analyze(texts)
    read = analysis.reviews["text"]
    for row, start, end, quote in analysis.mentions["row", "start", "end", "quote"].rows():
        assert start < end and read[row][start:end] == quote


def test_a_character_that_stands_for_many_does_not_overrun_the_encoder():
    assert tenor.analyze(["الخدمة سيئة " + "ﷺ㍿" * 200]).reviews["skipped"][0] is None


def test_a_language_column_among_the_products_details_is_compared():
    reviews = pl.DataFrame({"text": ENGLISH[:4], "product": ["a", "a", "a", "b"]})
    details = pl.DataFrame({"product": ["a", "b"], "language": ["Rust", "Go"]})
    assert tenor.analyze(reviews, items=details, by="language").count(group="Rust") == 3
