"""Edits through the forms and the API, and what outlasts them."""

import json
import re
import shutil

import polars as pl
import pytest

import tenor
from tenor import storage
from tenor.analysis import format, live
from tenor.opinions.labels import labelled_rows

BROWSER = {"Accept": "text/html"}


@pytest.fixture
def client(in_process, copy):
    with in_process(copy) as opened:
        yield opened


def edit(client, action, **fields):
    answer = client.post(f"{client.api}/edits", json={"action": action, **fields})
    return answer.raise_for_status().json()


def total(client, **filters):
    return client.get(f"{client.api}/reviews", params=filters).raise_for_status().json()["total"]


def test_a_shared_address_outlasts_renames_merges_and_a_restart(in_process, copy, folders, example):
    theme, (first, second) = example.themes["theme"][0], example.points["point"][:2]
    with in_process(copy) as client:
        edit(client, "merge", themes=[theme], name="Power")
        edit(client, "merge", themes=["Power"], name="Energy")
        assert "Energy" in client.get(f"{client.page}/report.html").text
        counts = [total(client, theme=each) for each in (theme, "Power", "Energy")]
        assert counts == [example.count(theme=theme)] * 3
        edit(client, "merge_points", points=[first, second])
    with in_process(folders / "out", copy) as again:
        again.api = client.api
        both = example.mentions.filter(pl.col("point").is_in([first, second]))
        assert total(again, point=second) == both["row"].n_unique()


def test_exported_themes_give_the_merged_counts_here_and_in_a_new_folder(
    client, copy, example, example_file, tmp_path
):
    first, second, third, fourth = example.themes["theme"][:4]
    edit(client, "merge", themes=[first, second, third], name="Merged")
    edit(client, "merge", themes=[fourth], name=first)
    findings = client.get(f"{client.api}/findings").json()["themes"]
    (tmp_path / "themes.csv").write_bytes(client.get(f"{client.page}/themes.csv").content)
    for folder in tmp_path / "new", copy:
        themes = tenor.analyze(example_file, folder, themes=tmp_path / "themes.csv").themes
        counts = {each["theme"]: (each["negative"], each["positive"]) for each in themes.to_dicts()}
        assert {"Merged", first} <= {each["theme"] for each in findings}
        for each in findings:
            assert counts[each["theme"]] == (each["negative"], each["positive"])


def test_an_opinion_with_no_aspect_is_exported_until_its_correction_is_undone(client, example):
    opinion = example.opinions.filter(pl.col("aspect").is_null(), polarity="negative").row(
        0, named=True
    )
    span = {"start": opinion["start"], "end": opinion["end"], "polarity": "positive"}
    made = edit(client, "correct", row=opinion["row"], polarities=[span])
    line = json.loads(client.get(f"{client.page}/corrections.jsonl").text)
    assert any(span.items() <= each.items() for each in line["implicit"])
    [read] = labelled_rows(pl.DataFrame([line]), "export")
    assert "positive" in [each["polarity"] for each in read["implicit"]]
    client.delete(f"{client.api}/edits/{made['id']}").raise_for_status()
    assert client.get(f"{client.page}/corrections.jsonl").text == ""


def test_a_form_that_changes_only_the_sentiment_leaves_the_opinions(client, copy, example):
    sides = example.opinions.group_by("row", "start", "end").agg(pl.n_unique("polarity"), pl.len())
    for row in 276, sides.sort("polarity", "len", "row")["row"][-1]:
        page = client.get(f"{client.page}/reviews/{row}").text
        chosen = r'(?s)<select name="(\d+-\d+)">.*?value="(\w+)" selected'
        form = dict(re.findall(chosen, page)) | {"action": "correct", "row": row}
        client.post(f"{client.page}/edits", data=form | {"sentiment": "neutral"}).raise_for_status()
        assert len(form) > 2 and tenor.load(copy).reviews["sentiment"][row] == "neutral"
    assert tenor.load(copy).opinions.equals(example.opinions)


def test_an_undo_from_a_stale_page_takes_back_no_other_edit(client, example):
    theme = example.themes["theme"][0]
    page = client.post(
        f"{client.page}/edits", data={"action": "merge", "themes": theme, "name": "A"}
    )
    undo = dict(re.findall(r'name="(edit|seen)" value="(\w+)"', page.text))
    client.post(f"{client.page}/undo", data=undo).raise_for_status()
    edit(client, "merge", themes=[theme], name="B")
    assert client.post(f"{client.page}/undo", data=undo).status_code == 409
    assert total(client, theme="B")


def test_a_form_leads_back_only_to_its_own_analysis(client, example):
    form = {
        "action": "rename_point",
        "point": example.points["point"][0],
        "back": "//other.example",
    }
    answer = client.post(f"{client.page}/edits", data=form, follow_redirects=False)
    assert answer.headers["location"] == f"{client.page}?done=1"


def test_a_new_run_into_a_served_folder_shows_at_once_with_the_edits(
    client, copy, example, example_file
):
    edit(client, "rename_point", point=example.points["point"][0], name="Ours")
    client.get(f"{client.api}/findings")
    tenor.analyze(pl.read_csv(example_file)[:200], copy)
    page = client.get(client.page).text
    assert total(client) == tenor.load(copy).count() < example.count()
    assert f">{total(client)} reviews<" in page and "Ours" in page


def test_an_edit_is_refused_while_another_program_writes_there(client, copy, example):
    body = {"action": "rename_point", "point": example.points["point"][0], "name": "Ours"}
    with storage.claim(copy, "analysis"):
        assert "being updated" in client.post(f"{client.api}/edits", json=body).text
    assert client.post(f"{client.api}/edits", json=body).is_success


def test_an_edit_outlasts_a_kill_and_its_tables_are_saved_at_the_next_start(
    serving, in_process, copy, example
):
    held, point = tenor.load(copy), example.points["point"][0]
    with serving(copy) as client:
        edit(client, "rename_point", point=point, name="Ours")
    assert format.is_behind(copy) and "Ours" in tenor.load(copy).points["name"]
    with in_process(copy) as client:
        client.get(client.page)
    assert "Ours" in pl.read_parquet(copy / "points.parquet")["name"]
    held.correct(3, "mixed")
    assert len(tenor.load(copy).edits) == 2


def test_a_full_disk_keeps_the_edit_and_says_that_the_tables_lack_it(client, example, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(format, "save", full)
    edit(client, "rename_point", point=example.points["point"][0], name="Ours")
    assert "Ours" in client.get(f"{client.page}/report").text
    assert "No space left" in client.get(client.page).text


def test_a_large_analysis_shows_a_draft_with_no_stale_figure(client, example, monkeypatch):
    monkeypatch.setattr(live, "DRAFTS_FROM", 0)
    monkeypatch.setattr(live, "PAUSE", 600)
    edit(client, "merge", themes=example.themes["theme"][:2].to_list(), name="Merged")
    draft = client.get(client.page).text
    assert "Merged" in draft and "worked out again" in draft and 'id="compare"' not in draft
    client.get(f"{client.api}/findings")
    assert 'id="compare"' in client.get(client.page).text


def test_every_product_is_offered_and_an_apostrophe_matches_both_kinds(in_process, tmp_path):
    texts = ["I can't sleep here.", "We can’t park.", "The canteen is fine."] * 240
    tenor.analyze(
        pl.DataFrame({"review": texts, "hotel": [f"Hotel {n}" for n in range(720)]}), tmp_path
    )
    with in_process(tmp_path) as client:
        assert client.get(f"{client.page}/reviews").text.count('<option value="Hotel ') == 720
        assert total(client, words="CAN'T") == total(client, words="can’t") == 480
        assert client.get(f"{client.page}/reviews?words=(%5B*").is_success


@pytest.mark.parametrize("sample", ["1", "1-items", "2", "3", "4", "5", "6"])
def test_every_page_opens_for_every_saved_format(in_process, tmp_path, request, sample):
    saved = request.config.rootpath / "tests/formats/samples" / f"analysis-{sample}"
    with in_process(shutil.copytree(saved, tmp_path / "out")) as client:
        for path in "", "/reviews", "/reviews/0", "/points", "/edits", "/manage", "/ask", "/report":
            assert client.get(client.page + path, headers=BROWSER).is_success, path
        edit(client, "correct", row=0, sentiment="neutral")
    assert tenor.load(tmp_path / "out").reviews["sentiment"][0] == "neutral"


def test_each_draft_has_the_figures_and_names_that_the_whole_findings_then_have(copy, monkeypatch):
    monkeypatch.setattr(live, "DRAFTS_FROM", 0)
    monkeypatch.setattr(live, "PAUSE", 600)
    working = live.Live(copy, tenor.Analysis)
    first, second, third = working.state.summary["fix_first"]
    point = working.state.summary["points"][0]["point"]

    def figures(summary):
        keys = "name", "theme", "reviews", "negative", "stars_lost"
        rows = [*summary["points"], *summary["themes"]]
        shown = [[each.get(key) for key in keys] for each in rows]
        return shown, summary["fix_first"], summary["first_points"]

    for change in (
        lambda: working.rename(first, "Ours"),
        lambda: working.rename_point(point, "Our point"),
        lambda: working.rename(second, third),
        working.undo,
        lambda: working.rename(second, "overall"),
    ):
        change()
        draft = working.state.summary
        assert draft["is_draft"] and figures(draft) == figures(working.saved().summary)


def test_in_a_form_a_twin_name_merges_and_the_largest_point_takes_in_the_others(client, example):
    complaints = example.points.filter(kind="complaint").sort("reviews", descending=True)
    largest, middling, least = (complaints.row(at, named=True) for at in (0, 3, -1))
    for form in (
        {"action": "merge_points", "points": [least["point"], largest["point"]]},
        {"action": "rename_point", "point": middling["point"], "name": largest["name"].upper()},
    ):
        client.post(f"{client.page}/edits", data=form).raise_for_status()
    points = {each["point"]: each for each in client.get(f"{client.api}/findings").json()["points"]}
    assert not {least["point"], middling["point"]} & points.keys()
    assert all(points[largest["point"]][key] == largest[key] for key in ("name", "theme"))
