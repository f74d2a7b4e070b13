import numpy as np
import polars as pl
import pytest
from scipy.cluster import hierarchy

import tenor
from tenor.analysis.themes.grouping import cluster
from tenor.analysis.themes.labelling import label_opinions
from tenor.analysis.themes.sheet import from_sheet
from tenor.parts import Parts


def themes_of(said, embed, given=None):
    """`said` holds (words before the aspect, aspect, phrase), and each is said three times."""
    opinions = pl.DataFrame(said * 3, ["before", "subject", "said"], orient="row").with_columns(
        row=pl.int_range(pl.len()),
        clause="said",
        pointed=pl.col("before") != "",
        capital=False,
        polarity=pl.lit("negative"),
        repeat=False,
        item=pl.lit(None, pl.String),
    )
    return (
        label_opinions(Parts.held(opinions), embed, given)[0].column("theme").to_list()[: len(said)]
    )


def test_one_subject_in_many_words_is_one_theme(embed):
    said = [
        ("", "battery", "died"),
        ("", "Battery life", "short"),
        ("", None, "won't hold a charge"),
    ]
    assert themes_of([*said, ("", "zipper", "stuck")], embed) == [*["battery"] * 3, "zipper"]


def test_a_generic_target_gives_way_to_what_is_said_of_it(embed):
    said = [("", None, "fake"), ("", "product", "fake"), ("", "product", "great")]
    said += [("I love this ", "kettle", "love"), ("", "kettle", "a fake")]
    fake = "genuine or fake"
    assert themes_of(said, embed) == [fake, fake, "overall", "overall", fake]


def test_themes_from_scratch_need_only_names(embed):
    given = from_sheet(pl.DataFrame({"Theme": ["Delivery", "Price"]}), "themes.csv")
    said = [("", "shipping", "slow"), ("", "cost", "high"), ("", "zipper", "stuck")]
    assert themes_of(said, embed, given) == ["Delivery", "Price", None]


def test_themes_passed_back_unchanged_give_the_same_labels(example, example_file, tmp_path):
    example.save(tmp_path)
    again = tenor.analyze(example_file, themes=tmp_path / "themes.csv")
    assert again.opinions["theme"].equals(example.opinions["theme"])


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
    themes = tenor.analyze(texts).themes["theme"]
    assert set(themes) == {"bluetooth", "reliability", "overall"}
