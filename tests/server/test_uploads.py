"""Files that people drop in: their names, their updates, and what a stop or damage does to them."""

import errno
import io
import shutil
import time

import polars as pl
import pytest

import tenor
from tenor.server import guard

BROWSER = {"Accept": "text/html"}
SMALL = b"review,stars\nThe battery is terrible.,1\nThe screen is lovely.,5\n"


def titles(client):
    return sorted(each["title"] for each in client.get("/api/analyses").json()["results"])


def as_csv(table):
    table.write_csv(file := io.BytesIO())
    return file.getvalue()


def test_names_are_kept_twins_are_told_apart_and_a_double_click_counts_once(in_process):
    names = ["Ben & Jerry's, Q1.csv", "समीक्षाएँ.csv", "a.csv", "a.csv"]
    with in_process() as client:
        for name in names:
            client.post("/analyses", files={"file": (name, SMALL)}).raise_for_status()
        page = client.post("/analyses", files={"file": ("a.csv", SMALL + b"More text here.,3\n")})
        assert titles(client) == sorted([*names[:3], "a.csv (2)"])
        client.post(str(page.url).replace("/work", "/title"), data={"title": "June"})
    with in_process(uploads=client.uploads) as again:
        assert "June" in titles(again)
        again.delete(again.api).raise_for_status()
        assert titles(again) == sorted(names[:3]) and len(list(client.uploads.iterdir())) == 3


def test_an_upload_to_a_full_disk_leaves_nothing_behind(in_process, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with in_process() as client:
        monkeypatch.setattr(shutil, "copyfileobj", full)
        refused = client.post("/api/analyses", files={"file": ("a.csv", SMALL)})
        assert "No space left" in refused.json()["detail"]
        assert not list(client.uploads.iterdir())


def test_a_bad_upload_is_explained_and_its_name_is_not_a_path(in_process, tmp_path):
    with in_process(uploads=tmp_path / "a" / "b") as client:
        file = {"file": ("../../x.csv", b'text\n"never closed\n')}
        answer = client.post("/api/analyses", files=file)
        assert answer.status_code == 400 and "x.csv" in answer.text and "line 2" in answer.text
        assert titles(client) == [] and not list(tmp_path.rglob("x.csv"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"review,stars\n,1\n ,5\n", "Every record is blank in 'review'"),
        (b"review,date\nThe lid leaks badly,01/02/2026\n", "the day or the month first"),
        (b"a,b\nThe lid leaks all day,My cord is far too short\n", "could hold the text"),
    ],
)
def test_the_api_gives_the_cause_of_a_doubt_and_no_option(in_process, content, cause):
    with in_process() as client:
        detail = client.post("/api/analyses", files={"file": ("a.csv", content)}).json()["detail"]
    assert cause in detail and "--" not in detail


def test_a_file_that_is_too_large_gets_a_page_that_says_what_to_do(in_process, monkeypatch):
    monkeypatch.setattr(guard, "MOST_UPLOAD_BYTES", 100)
    with in_process() as client:
        answer = client.post("/analyses", files={"file": ("a.csv", SMALL)}, headers=BROWSER)
    assert answer.status_code == 413 and "<h1>" in answer.text and "ZIP file" in answer.text


def test_a_later_export_adds_what_is_new_and_keeps_the_edits(in_process, ended, example_file):
    table = pl.read_csv(example_file)
    with in_process() as client:
        first = client.post("/api/analyses", files={"file": ("may.csv", as_csv(table[:200]))})
        before, api = ended(client, key := first.json()["id"]), f"/api/analyses/{key}"
        point = client.get(f"{api}/findings").json()["points"][0]["point"]
        client.post(f"{api}/edits", json={"action": "rename_point", "point": point, "name": "Ours"})
        refused = client.post(f"{api}/exports", files={"file": ("other.csv", b"a,b\n1,2\n")})
        assert refused.status_code == 400 and ended(client, key) == before
        client.post(f"{api}/exports", files={"file": ("june.csv", as_csv(table[150:].reverse()))})
        assert ended(client, key)["reviews"] == tenor.analyze(table).count()
        assert "Ours" in [each["name"] for each in client.get(f"{api}/findings").json()["points"]]
        assert sorted(each.name for each in client.uploads.rglob("input/*/*")) == [
            "june.csv",
            "may.csv",
        ]


def test_work_goes_on_after_a_kill_and_after_it_is_cancelled(
    serving, in_process, ended, example_file
):
    with serving() as client:
        file = {"file": ("a.csv", example_file.read_bytes())}
        key = client.post("/api/analyses", files=file).json()["id"]
        while not list(client.uploads.glob("*/analysis/.tenor/lock")):
            time.sleep(0.02)
    with in_process(uploads=client.uploads) as again:
        assert again.post(f"{again.api}/cancel").json()["status"] == "stopped"
        assert again.get(f"{again.api}/reviews").status_code == 409
        again.post(f"{again.api}/resume")
    with in_process(uploads=client.uploads) as again:
        assert ended(again, key)["reviews"] == tenor.analyze(example_file).count()


@pytest.mark.parametrize("file", ["tenor.json", "summary.json", "unedited_mentions.parquet"])
def test_a_damaged_upload_is_named_and_the_others_open(in_process, example, tmp_path, file):
    """These have no record of their own, like the uploads of earlier releases."""
    good, bad = "a" * 12, "b" * 12
    for key in good, bad:
        example.save(tmp_path / key / "analysis")
    (tmp_path / bad / "analysis" / file).write_text("{")
    (tmp_path / bad / "workbench.json").write_text("{")
    with in_process(uploads=tmp_path) as client:
        assert client.get("/").is_success and client.get(f"/analyses/{good}").is_success
        page = client.get(f"/analyses/{bad}", headers=BROWSER)
        assert page.status_code == 400 and "Manage this analysis" in page.text
        assert "Delete it" in client.get(f"/analyses/{bad}/manage").text
        client.post(f"/analyses/{bad}/remove").raise_for_status()
        assert titles(client) == ["reviews.csv"]


def test_a_folder_that_was_given_can_be_renamed_and_never_removed(in_process, copy):
    with in_process(copy) as client:
        client.patch(client.api, json={"title": "Ours"}).raise_for_status()
        assert client.delete(client.api).status_code == 400
    with in_process(copy, uploads=client.uploads) as again:
        assert titles(again) == ["Ours"]
    with in_process(uploads=client.uploads) as without:
        assert titles(without) == []


def test_other_columns_of_text_leave_an_edited_analysis_as_it_is(in_process, ended, example_file):
    file = {"file": ("a.csv", as_csv(pl.read_csv(example_file)[:100]))}
    with in_process() as client:
        ended(client, key := client.post("/api/analyses", files=file).json()["id"])
        api = f"/api/analyses/{key}"
        point = client.get(f"{api}/findings").json()["points"][0]["point"]
        client.post(f"{api}/edits", json={"action": "rename_point", "point": point, "name": "Ours"})
        client.post(f"/analyses/{key}/choose")
        other = client.post(f"/analyses/{key}/work", data={"text": "title"}).url.path.split("/")[2]
        assert ended(client, other)["title"] == "a.csv (2)"
        assert client.get(f"/api/analyses/{other}/findings").json()["columns"]["text"] == ["title"]
        assert (
            ended(client, key)["status"] == "ready"
            and "Ours" in client.get(f"/analyses/{key}").text
        )
