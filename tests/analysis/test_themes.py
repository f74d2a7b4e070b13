import numpy as np
import polars as pl
import pytest
from scipy.cluster import hierarchy

import tenor
from tenor.analysis.themes.sheet import from_sheet
from tenor.stats.linkage import cluster


def test_one_subject_in_many_words_is_one_theme():
    said = [
        "The battery died",
        "Battery life is short",
        "It won't hold a charge",
        "The zipper is stuck",
    ]
    texts = [f"{text}. I got it on day {day}." for day in range(3) for text in said]
    first = tenor.analyze(texts).mentions.filter(start=0)
    assert first["theme"][:4].to_list() == [*["battery"] * 3, "zipper"]


def test_themes_from_scratch_need_only_names():
    texts = ["The shipping was slow", "The cost is too high", "The zipper is stuck"]
    analysis = tenor.analyze(texts, themes=pl.DataFrame({"Theme": ["Delivery", "Price"]}))
    assert analysis.mentions["theme"].to_list() == ["Delivery", "Price", None]


def test_themes_passed_back_unchanged_give_the_same_labels(example, example_file, tmp_path):
    example.save(tmp_path)
    again = tenor.analyze(example_file, themes=tmp_path / "themes.csv")
    assert again.opinions["theme"].equals(example.opinions["theme"])
    assert again.mentions.equals(example.mentions)


def test_a_sheet_without_themes_shows_the_form():
    with pytest.raises(tenor.InputError, match="theme,terms"):
        from_sheet(pl.DataFrame({"topic": ["x"]}), "mine.csv")


def test_clustering_with_equal_weights_is_average_linkage():
    vectors = np.random.default_rng(0).normal(size=(60, 5))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    ours = cluster(vectors, np.ones(60), 0.5)
    theirs = hierarchy.fcluster(hierarchy.linkage(vectors, "average", "cosine"), 0.5, "distance")
    assert ((ours[:, None] == ours) == (theirs[:, None] == theirs)).all()


@pytest.mark.parametrize(
    "typed", ["theme\nPower\nLid\n", "Theme, Terms\nPower, battery; charge\nLid\n"]
)
def test_a_sheet_typed_by_hand_is_read(tmp_path, typed):
    (sheet := tmp_path / "mine.csv").write_text(typed)
    analysis = tenor.analyze(["The lid is awful"], themes=sheet)
    assert analysis.themes["theme", "negative"].rows()[:2] == [("Lid", 1), ("Power", 0)]


def test_a_brand_is_not_a_theme():
    texts = [
        f"I think the {name} is unreliable, day {n}"
        for n in range(9)
        for name in ("Zorbo", "Bluetooth")
    ]
    points = tenor.analyze(texts).points
    assert "Bluetooth is unreliable" in points["name"]
    assert not any("zorbo" in each for each in points["theme"])
