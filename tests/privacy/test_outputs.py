"""Nothing that is made to be passed on holds a personal detail."""

import re

import polars as pl
import pytest

import tenor

DETAILS = ["quince.price@example.org", "07700 900456", "5555 5555 5555 4444", "9 Quince Lane"]
TRACES = re.compile(r"(?i)quince|900456|5555 ")
TEXTS = [
    wording.format(detail)
    for detail in DETAILS
    for wording in (
        "{} is useless.",
        "Terrible service {}",
        "Please send the refund to {} today.",
        "It is lovely and quiet, ask for a demo at {} any time.",
    )
]


def traces(folder, *names):
    return [TRACES.findall((folder / name).read_text("utf-8")) for name in names]


def test_an_analysis_masks_all_but_its_tables(command, tmp_path):
    rows = [(text, f"{DETAILS[0]}", "soon", DETAILS[n % 2]) for n, text in enumerate(TEXTS * 2)]
    table = pl.DataFrame(rows, ["review", "date", "note", "agent"], orient="row")
    table.with_row_index("review_id").write_csv(tmp_path / "r.csv")
    done = command("analyze", "r.csv", "-o", "out", "--by", "agent")
    assert done.returncode == 0 and not TRACES.search(done.stdout + done.stderr)
    names = "report.html", "summary.json", "themes.csv", "tenor.json"
    assert traces(tmp_path / "out", *names) == [[]] * 4
    analysis = tenor.load(tmp_path / "out")
    assert "[phone]" in analysis.report() and analysis.summary["comparison"]["groups"] == 2
    assert not TRACES.search(analysis.themes.write_json())
    assert analysis.reviews["text"].to_list() == TEXTS * 2


@pytest.mark.parametrize("method", ["tfidf", "knn"])
def test_a_classifier_masks_the_texts_that_it_quotes(tickets, tmp_path, method):
    wrong = [f"The app works great, thanks. The map is a joy and I love it {DETAILS[0]}"]
    model = tenor.train(
        pl.concat([tickets, pl.DataFrame({"text": wrong, "label": "bug"})]), tmp_path, method=method
    )
    assert any("[" in each["text"] for each in model.summary["label_errors"])
    assert traces(tmp_path, "report.html", "summary.json", "model.json") == [[]] * 3


def test_a_recommender_keeps_and_quotes_masked_sentences(tmp_path):
    rows = [(f"u{n % 5}", f"i{n % 4}", 5, text) for n, text in enumerate(TEXTS)]
    table = pl.DataFrame(rows, ["user", "item", "rating", "review"], orient="row")
    fitted = tenor.Recommender.fit(table, tmp_path, analysis=tenor.analyze(table))
    assert traces(tmp_path, "model.json", "tenor.json") == [[]] * 2
    reasons = " ".join(fitted.recommend(want="quiet")["reason"])
    assert "demo at [" in reasons and not TRACES.search(reasons)
