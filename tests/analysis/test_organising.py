"""Merging, moving and splitting points, and refiling statements."""

import polars as pl
import pytest

import tenor


@pytest.fixture
def analysis(example):
    return tenor.Analysis(example.state)


def rows_of(analysis, *points):
    return set(analysis.mentions.filter(pl.col("point").is_in(points))["row"])


def test_merged_points_count_each_review_once_and_part_again(analysis, example):
    first, second = (
        example.points.filter(kind="complaint").unique("theme", maintain_order=True)[:2].to_dicts()
    )
    analysis.merge_points([first["point"], second["point"]], "Both")
    merged = analysis.points.filter(point=first["point"]).row(0, named=True)
    assert (merged["name"], merged["theme"]) == ("Both", first["theme"])
    assert merged["reviews"] == len(rows_of(example, first["point"], second["point"]))
    assert second["point"] not in analysis.points["point"]
    assert set(analysis.mentions.filter(point=first["point"])["theme"]) == {first["theme"]}
    analysis.undo()
    assert analysis.summary == example.summary


def test_a_moved_point_takes_its_opinions_and_its_term_to_a_new_theme(analysis, example):
    point, old = example.points.row(0, named=True), example.themes["theme"][-1]
    analysis.rename(old, "Elsewhere")
    analysis.move(point["point"], old)
    assert analysis.count(theme=old) == point["reviews"]
    assert analysis.count(theme="Elsewhere") == example.count(theme=old)
    assert set(analysis.opinions.filter(theme=old)["row"]) <= rows_of(example, point["point"])
    assert analysis.opinions.filter(theme=old).height > 0
    assert analysis.theme_terms.filter(theme=old)["terms"].item().lower() == point["name"].lower()


def test_a_split_and_a_refiling_outlast_an_update(example_file, tmp_path):
    table = pl.read_csv(example_file)
    analysis = tenor.analyze(table[:240], tmp_path)
    is_timed = pl.col("quote").str.contains("(?i)hour|minute")
    point = analysis.mentions.filter(is_timed)["point"].drop_nulls().mode().sort()[0]
    other = analysis.points.filter(pl.col("point") != point)["point"][0]
    new = analysis.split(point, "HOUR, minute", "Timed").new
    said = analysis.mentions.filter(point=new).row(0, named=True)
    analysis.refile(said["row"], said["start"], other)
    updated = tenor.analyze(table.reverse(), tmp_path)
    assert updated.mentions.filter(is_timed, point=point).is_empty()
    assert updated.mentions.filter(~is_timed, point=new).is_empty() and updated.count(point=new)
    assert updated.mentions.filter(quote=said["quote"])["point"].unique().to_list() == [other]


def test_edits_of_points_apply_in_order_and_any_one_can_be_undone(analysis, example):
    first, second, third = example.points.filter(kind="complaint")["point"][:3]
    said = example.mentions.filter(point=third).row(0, named=True)
    merge = analysis.merge_points([first, second])
    analysis.refile(said["row"], said["start"], first)
    new = analysis.split(first, "a, e, i, o, u", "All of it").new
    assert rows_of(analysis, new) == rows_of(example, first, second) | {said["row"]}
    analysis.undo(merge)
    assert rows_of(analysis, new) == rows_of(example, first) | {said["row"]}
    assert rows_of(analysis, second) == rows_of(example, second)


def test_a_refiled_statement_takes_the_kind_of_its_point(analysis, example):
    said, point = (
        example.mentions.filter(kind="praise").row(0, named=True),
        example.points.row(0, named=True),
    )
    analysis.refile(said["row"], said["start"], point["point"])
    now = analysis.mentions.filter(row=said["row"], start=said["start"])
    assert now.select("kind", "theme").row(0) == ("complaint", point["theme"])


def test_an_edit_that_makes_no_sense_is_refused_with_its_cause(analysis):
    complaint, praise = (
        analysis.points.filter(kind=k)["point"][0] for k in ("complaint", "praise")
    )
    for cause, change in {
        "two or more": lambda: analysis.merge_points([complaint, complaint]),
        "only with praise": lambda: analysis.merge_points([complaint, praise]),
        "name their theme": lambda: analysis.move(complaint, " "),
        "No statement": lambda: analysis.split(complaint, "zebra", "x"),
        "no statement that starts": lambda: analysis.refile(0, 9_999, complaint),
        "no point": lambda: analysis.move("p0", "x"),
    }.items():
        with pytest.raises(tenor.InputError, match=cause):
            change()
    assert analysis.edits == []


def test_swapped_names_hold_whether_the_first_frame_or_the_exported_one_comes_back(tmp_path):
    texts = ["The shipping was slow", "Delivery took weeks", "The cost is too high"]
    frame = ["Delivery", "Price"]
    analysis = tenor.analyze(texts, tmp_path, themes=frame)
    analysis.code({2: ["Price"]})
    for old, new in ("Delivery", "Spare"), ("Price", "Delivery"), ("Spare", "Price"):
        analysis.rename(old, new)
    for themes in frame, analysis.theme_terms, analysis.theme_terms:
        again = tenor.analyze(texts, tmp_path, themes=themes)
        assert again.mentions["theme"].to_list() == ["Price", "Price", "Delivery"]
