"""Edits reach every table and count, outlive updates, and can be undone."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tenor

SAMPLES = Path(__file__).parents[1] / "formats" / "samples"


@pytest.fixture
def saved(example, tmp_path):
    # A copy, so that the shared example never belongs to this folder.
    tenor.Analysis(example.state).save(tmp_path / "out")
    return tenor.load(tmp_path / "out")


def a_complaint(analysis, theme="battery"):
    alone = analysis.mentions.filter(theme=theme).filter(pl.len().over("row") == 1)
    complaining = alone.filter(kind="complaint")["row"].implode()
    complaints = analysis.opinions.filter(pl.col("row").is_in(complaining), theme=theme)
    return complaints.filter(pl.len().over("row") == 1, polarity="negative").row(0, named=True)


def figures(analysis, theme):
    return analysis.themes.filter(theme=theme).row(0, named=True)


def test_a_merge_reaches_the_tables_the_report_and_the_folder(saved, example, tmp_path):
    merged = example.themes["theme"][:2].to_list()
    saved.merge(merged, "Power & more")
    rows = example.mentions.filter(pl.col("theme").is_in(merged), kind="complaint")["row"]
    for analysis in saved, tenor.load(tmp_path / "out"):
        assert figures(analysis, "Power & more")["negative"] == rows.n_unique()
        assert analysis.count(theme="Power & more", polarity="negative") == rows.n_unique()
        assert not {*merged} & {*analysis.opinions["theme"], *analysis.trends["theme"]}
    assert "<b>Power &amp; more</b>" in (tmp_path / "out/report.html").read_text("utf-8")
    assert "Power & more" in pl.read_parquet(tmp_path / "out/opinions.parquet")["theme"]


def test_a_correction_changes_the_counts_and_can_be_trained_on(saved, example):
    opinion = a_complaint(saved)
    span, row = (opinion["start"], opinion["end"]), opinion["row"]
    before = figures(example, "battery")
    saved.correct(row, "neutral", {span: "positive"})
    after = figures(saved, "battery")
    assert (after["negative"], after["positive"]) == (
        before["negative"] - 1,
        before["positive"] + 1,
    )
    assert saved.summary["sentiment"]["neutral"] == example.summary["sentiment"]["neutral"] + 1
    assert saved.reviews["sentiment"][row] == saved.corrections()[0]["label"] == "neutral"
    saved.correct(row, polarities={span: "none"})
    assert len(saved.opinions) < len(example.opinions)
    saved.correct(row, polarities={span: "negative"})
    assert figures(saved, "battery")["negative"] == before["negative"]


def test_edits_are_undone_one_at_a_time_in_any_order(saved, example, tmp_path):
    first = saved.rename("battery", "Power")
    saved.rename("Power", "Energy")
    saved.correct(a_complaint(saved, "Energy")["row"], "mixed")
    (opened := tenor.load(tmp_path / "out")).undo(first)
    assert opened.points["theme"][0] == "Energy"
    opened.undo()
    opened.undo()
    assert tenor.load(tmp_path / "out").summary == example.summary
    assert_frame_equal(opened.opinions, example.opinions)
    with pytest.raises(tenor.InputError, match="no edit to undo"):
        opened.undo()


def test_edits_outlive_an_update_that_moves_or_drops_their_rows(saved, example_file, tmp_path):
    table, row = pl.read_csv(example_file), a_complaint(saved)["row"]
    saved.rename("battery", "Power")
    saved.correct(row, "mixed")
    without = tenor.analyze(table.filter(pl.int_range(pl.len()) != row), tmp_path / "out")
    assert without.corrections() == saved.corrections()
    updated = tenor.analyze(table.reverse(), tmp_path / "out")
    assert updated.points["theme"][0] == "Power"
    assert updated.reviews["sentiment"][len(table) - 1 - row] == "mixed"


def test_two_people_editing_one_folder_lose_nothing(saved, example, tmp_path):
    tenor.load(tmp_path / "out").rename("battery", "Power")
    saved.correct(3, "mixed")
    tenor.Analysis(example.state).save(tmp_path / "out")
    assert len(tenor.load(tmp_path / "out").edits) == 2


def test_an_edit_keeps_a_sheet_that_the_user_has_worked_in(saved, tmp_path):
    (sheet := tmp_path / "out" / "themes.csv").write_text("theme\nMine\n")
    saved.rename("battery", "Power")
    assert sheet.read_text() == "theme\nMine\n"


def test_a_bad_edit_is_refused_and_changes_nothing(saved):
    for edit, message in (
        (lambda: saved.rename("no such", "x"), "no theme 'no such'"),
        (lambda: saved.correct(9_999, "mixed"), "no row 9999"),
        (lambda: saved.correct(0, "glad"), "no sentiment 'glad'"),
        (lambda: saved.correct(0, polarities={(1, 2): "none"}), "no opinion at"),
    ):
        with pytest.raises(tenor.InputError, match=message):
            edit()
    assert not saved.edits


def test_every_count_of_the_report_is_what_its_filter_selects(example_file):
    table = pl.read_csv(example_file)
    analysis = tenor.analyze(pl.concat([table, table.head(99)]))
    summary = analysis.summary
    assert analysis.count() == summary["counts"]["analyzed"] == len(analysis.select())
    for name, reviews in summary["sentiment"].items():
        assert analysis.count(sentiment=name) == reviews
    for theme in summary["themes"]:
        assert analysis.count(theme=theme["theme"]) == theme["reviews"]
        assert analysis.count(theme=theme["theme"], polarity="negative") == theme["negative"]
    for cell in summary["comparison"]["cells"]:
        filters = {"group": cell["group"], "theme": cell["theme"], "polarity": "negative"}
        assert analysis.count(**filters) == cell["negative"]
    found = analysis.select(item="Brio Kettle", rating=1, since="2026-03", words="LID")
    assert len(found) and found["text"].str.contains("(?i)lid").all()


def test_corrections_of_format_1_become_edits(tmp_path):
    folder = shutil.copytree(SAMPLES / "analysis-1", tmp_path / "out")
    old = tenor.load(folder)
    opinion, theme = old.opinions.row(0, named=True), old.themes["theme"][0]
    record = {
        "text": old.reviews["text"][opinion["row"]],
        "label": "mixed",
        "aspects": [],
        "polarities": [[opinion["start"], opinion["end"], "neutral"]],
    }
    corrections = {"themes": {theme: "Top"}, "reviews": {"any id": record}}
    (folder / "corrections.json").write_text(json.dumps(corrections))
    analysis = tenor.load(folder)
    assert "Top" in analysis.themes["theme"] and analysis.opinions["polarity"][0] == "neutral"
    assert analysis.reviews["sentiment"][opinion["row"]] == "mixed"
    analysis.undo()
    analysis.undo()
    assert json.loads((folder / "tenor.json").read_bytes())["format_version"] == 6
    for name in ("reviews", "opinions", "sentences", "comparison", "suspects", "theme_terms"):
        assert_frame_equal(getattr(tenor.load(folder), name), getattr(old, name))


def test_a_comparison_of_format_1_by_a_column_of_the_items_outlives_edits(tmp_path):
    old = tenor.load(SAMPLES / "analysis-1-items")
    folder = shutil.copytree(SAMPLES / "analysis-1-items", tmp_path / "out")
    for theme in "lid", "cord":
        tenor.load(folder).rename(theme, theme.upper())
    edited = tenor.load(folder)
    assert_frame_equal(edited.comparison, old.comparison)
    assert "Acme" in edited.report() and edited.report().count("from before the edits") == 1


def test_counting_a_theme_that_was_renamed_is_an_error_and_not_zero(saved):
    saved.merge(theme := saved.themes["theme"][0], "Another name")
    assert saved.count(theme="Another name") > 0
    with pytest.raises(tenor.InputError, match="Another name"):
        saved.count(theme=theme)


def test_a_renamed_point_keeps_its_id_and_counts_everywhere(saved, example, tmp_path):
    point = example.points["point"][0]
    edit = saved.rename_point(point, "  Our <own>  name ")
    opened = tenor.load(tmp_path / "out")
    assert opened.points["point", "name"].row(0) == (point, "Our <own> name")
    assert_frame_equal(opened.points.drop("name"), example.points.drop("name"))
    assert "Fix first: “Our &lt;own&gt; name”" in opened.report()
    opened.undo(edit)
    assert opened.summary == example.summary


def test_an_update_of_format_2_finds_points_and_keeps_its_renamed_theme(tmp_path):
    old = tenor.load(folder := shutil.copytree(SAMPLES / "analysis-2", tmp_path / "out"))
    assert old.points.is_empty() and len(old.mentions.filter(theme="top")) == 4
    updated = tenor.analyze(old.reviews.select("text"), folder)
    assert updated.count(theme="top") == 4 and updated.count(sentiment="mixed") == 1
    assert "top" in updated.points["theme"]
