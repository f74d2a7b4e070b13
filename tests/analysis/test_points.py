import re
from collections import Counter

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tenor
from tenor.analysis.points.naming import _as_headlines
from tenor.analysis.versions import in_release_order
from tenor.cli.findings import findings
from tenor.stats.graphs import neighbour_graph

SUBJECTS = "login", "ads", "no ads", "battery", "dark", "verdict"


def point_of(analysis, subjects, subject):
    """The point that holds most of a subject's records, and the share of them that it holds."""
    rows = [row for row, each in enumerate(subjects) if each == subject]
    own = analysis.mentions.filter(pl.col("row").is_in(rows)).drop_nulls("point")
    [(point, held)] = Counter(own.unique(["row", "point"])["point"]).most_common(1)
    return analysis.points.filter(point=point).row(0, named=True), held / len(rows)


@pytest.fixture(scope="module")
def found(feedback):
    texts, subjects = feedback(*SUBJECTS)
    return tenor.analyze(texts), subjects


def test_one_matter_in_many_words_is_one_point_with_a_short_name(found):
    for subject, kind, named in [
        ("login", "complaint", "log|sign"),
        ("ads", "complaint", r"\bad"),
        ("battery", "complaint", "battery"),
        ("dark", "request", "dark"),
    ]:
        point, share = point_of(*found, subject)
        assert share >= 0.8 and point["reviews"] <= 18
        assert point["kind"] == kind and re.search(named, point["name"], re.I)
    assert found[0].points["name"].str.count_matches(" ").max() < 10


def test_opposite_sides_are_two_points_of_one_theme(found):
    (against, _), (without, _) = (point_of(*found, each) for each in ("ads", "no ads"))
    assert (against["kind"], without["kind"]) == ("complaint", "praise")
    assert against["theme"] == without["theme"] != point_of(*found, "login")[0]["theme"]


def test_bare_verdicts_go_under_overall_and_a_brand_names_nothing(found):
    assert point_of(*found, "verdict")[0]["theme"] == "overall"
    specific = found[0].points.filter(pl.col("theme") != "overall")
    assert not any("zorbly" in each.lower() for each in [*specific["name"], *specific["theme"]])


def test_no_point_is_named_after_a_product_that_few_of_its_reviews_are_of(example):
    names = dict(example.points["point", "name"].rows())
    said = example.mentions.drop_nulls("point").join(example.reviews["row", "product"], on="row")
    large = [(point, own) for (point,), own in said.group_by("point") if len(own) >= 6]
    assert len(large) > 5
    for point, own in large:
        for brand in {"Halo", "Drift", "Brio", "Nimbus"} & set(names[point].split()[1:]):
            assert own["product"].str.starts_with(brand).mean() > 0.5, names[point]


def test_a_common_complaint_without_a_cause_is_told_apart_from_what_to_fix(feedback):
    texts = feedback("service", times=6)[0] + feedback("login", "battery")[0]
    analysis = tenor.analyze(texts)
    *specific, vague = analysis.points.filter(kind="complaint").head(3).rows(named=True)
    assert [each["is_vague"] for each in (*specific, vague)] == [False, False, True]
    assert vague["reviews"] > specific[0]["reviews"] and vague["theme"] != "overall"
    assert f"Fix first: “{specific[0]['name']}”" in analysis.report()
    assert f"no cause given: “{vague['name']}”" in findings(analysis.summary)


def test_background_stays_out(found):
    ages = found[0].mentions.filter(pl.col("quote").str.contains(r"^I am \d+\.$"))
    assert len(ages) > 50 and ages["point"].is_null().all()


def test_points_are_the_same_in_any_order_of_the_rows(example, example_file):
    shuffled = tenor.analyze(pl.read_csv(example_file).sample(fraction=1, shuffle=True, seed=3))
    assert_frame_equal(shuffled.points, example.points)
    filed = (each.mentions.drop("row").sort(pl.all()) for each in (shuffled, example))
    assert_frame_equal(*filed)


def test_a_few_reports_of_one_error_code_keep_their_own_point(feedback):
    errors = [f"It shows an error when I {act}" for act in ("save", "pay", "search", "start")] * 9
    coded = [
        "Error QX-417 at checkout",
        "I keep getting error code qx417 when I open it",
        "It fails with a QX-417 error",
        "Nothing syncs since QX417 appeared",
    ]
    texts = [*feedback("login")[0], *errors, *coded]
    point, share = point_of(tenor.analyze(texts), [each in coded for each in texts], True)
    assert (share, point["reviews"]) == (1, 4) and re.search("QX-?417", point["name"])


def test_every_count_of_a_point_is_what_its_mentions_give(example):
    for point in example.points.to_dicts():
        own = example.mentions.filter(point=point["point"])
        assert point["reviews"] == own["row"].n_unique() == example.count(point=point["point"])
        assert set(own["theme"]) == {point["theme"]}
    asking = example.mentions.filter(kind="request")["row"].n_unique()
    assert example.count(kind="request") == example.summary["requests"]["reviews"] == asking
    with pytest.raises(tenor.InputError, match="no point 'p0'"):
        example.count(point="p0")


def test_an_update_keeps_every_point_and_member_and_marks_what_is_new(feedback, tmp_path):
    texts, subjects = feedback(*SUBJECTS)
    before = tenor.analyze(texts, tmp_path)
    login = point_of(before, subjects, "login")[0]
    before.rename_point(login["point"], "Sign-in is down")
    more, added = feedback("login", "refund", times=2, seed=1)
    after = tenor.analyze(more + texts, tmp_path)

    old = after.mentions.filter(pl.col("row") >= len(more)).with_columns(pl.col("row") - len(more))
    assert_frame_equal(old, before.mentions)
    names = ["point", "name", "theme"]
    assert set(after.points.filter(~pl.col("is_new"))[names].rows()) == set(
        before.points[names].rows()
    )
    assert point_of(after, added, "login")[0]["name"] == "Sign-in is down"
    refund, share = point_of(after, added, "refund")
    assert share >= 0.8 and after.points.filter("is_new")["point"].to_list() == [refund["point"]]
    assert '<span class="new">' in after.report()
    assert tenor.analyze(more + texts, tmp_path).summary == after.summary


def test_different_data_in_the_same_folder_starts_afresh(feedback, tmp_path):
    first = tenor.analyze(feedback("battery", "ads")[0], tmp_path)
    first.merge(first.themes["theme"][:2].to_list(), "Ours")
    other = [f"Hello from a new shop. {text}" for text in feedback("battery", "refund")[0]]
    after = tenor.analyze(other, tmp_path)
    assert after.summary == tenor.analyze(other).summary
    assert len(after.edits) == 1


def test_a_language_model_words_a_name_only_as_the_quotes_bear_out(feedback, endpoint, tmp_path):
    def reply(request):
        asked = request["messages"][0]["content"]
        if "heading" in asked:
            return "Parking"
        return (
            "The app drains the phone's battery" if "battery" in asked else "Login fails 40 times"
        )

    texts, subjects = feedback("battery", "login")
    endpoint.replies = [reply]
    plain = tenor.analyze(texts, tmp_path)
    worded = tenor.analyze(texts, tmp_path, llm="any", llm_url=endpoint.url)
    assert point_of(worded, subjects, "battery")[0]["name"] == "The app drains the phone's battery"
    assert point_of(worded, subjects, "login") == point_of(plain, subjects, "login")
    asked = len(endpoint.requests)
    assert tenor.analyze(texts, tmp_path, llm="any", llm_url=endpoint.url).summary == worded.summary
    assert len(endpoint.requests) == asked


def test_a_point_is_traced_to_the_version_in_which_it_first_rose(feedback):
    usual, broken = feedback("ads", "battery")[0], feedback("ads", "battery", "login")[0]
    exports = {"2.10": broken, "2.8": usual, "2.11": broken, "2.9": usual}
    rows = [(text, version) for version, texts in exports.items() for text in texts]
    analysis = tenor.analyze(
        pl.DataFrame(rows, ["review", "App Version"], orient="row"), by="App Version"
    )
    in_order = ["2.8", "2.9", "2.10", "2.11"]
    assert [each["version"] for each in analysis.summary["versions"]["versions"]] == in_order
    assert analysis.comparison["group"].unique(maintain_order=True).to_list() == in_order
    [rise] = analysis.summary["versions"]["rises"]
    assert rise["version"] == "2.10" and re.search("log|sign", rise["name"], re.I)
    assert "first rose in version 2.10" in analysis.report()


def test_versions_are_ordered_as_they_are_released():
    in_order = ["1.9", "v1.10-beta", "1.10", "1.10 (7)", "1.10.1", "10.0", "(blank)"]
    assert in_release_order(reversed(in_order)) == in_order


@pytest.mark.parametrize("size", [1, 5, 700])
def test_the_graph_holds_exactly_the_nearest_neighbours(size):
    vectors = np.random.default_rng(size).normal(size=(size, 6)).astype(np.float32)
    likeness = vectors @ vectors.T - 1e3 * np.eye(size)
    is_near = likeness >= np.sort(likeness)[:, -min(8, size), None]
    expected = (likeness - 0.3).clip(0) * is_near
    assert neighbour_graph(vectors, 8, 0.3).toarray() == pytest.approx(
        expected + expected.T, abs=1e-4
    )


@pytest.mark.parametrize(
    ("said", "shorter"),
    [
        ("Fan is not quite as quiet", []),
        ("Fit is not so snug", []),
        ("Worst thing was that the lid leaks", []),
        ("Room smelled awful after the rain", ["Room smelled awful"]),
        ("Strap came loose as I ran", ["Strap came loose"]),
    ],
)
def test_a_name_is_cut_short_only_where_it_is_whole(said, shorter):
    assert _as_headlines(said)[1:] == shorter
