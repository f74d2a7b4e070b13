import json
import re
import shutil

import pytest

import tenor
from tenor.opinions.labels import labelled_rows

REVIEWS = """review,stars
The battery is terrible.,1
Battery died in a day. <script>document.title='x'</script>,1
The battery is excellent.,5
The screen is lovely.,5
"""


def test_from_an_upload_to_a_corrected_label_to_a_cited_answer(client, tmp_path):
    browsers = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    (upload := tmp_path / "mine.csv").write_text(REVIEWS)
    with browsers.sync_playwright() as playwright:
        page, fetched = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.set_default_timeout(60_000)
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(client.printed_address)
        assert page.url == client.base_url
        page.set_input_files("input[type=file]", upload)
        page.get_by_role("button", name="Analyse").click()
        page.get_by_label("Rating").select_option("1")
        page.get_by_role("button", name="Filter").click()
        page.get_by_role("heading", name="2 reviews").wait_for()
        assert "<script>" in page.locator("#row-1").inner_text()
        first = page.locator("#row-0")
        assert "battery" in first.locator("mark.negative").all_inner_texts()
        first.get_by_text("Correct").click()
        first.get_by_label("The whole review").select_option("mixed")
        first.get_by_label("battery").select_option("neutral")
        first.get_by_role("button", name="Save").click()
        first.get_by_text("mixed (corrected)").wait_for()
        with page.expect_download() as download:
            page.get_by_text("Export corrections").click()
        [record] = labelled_rows(tenor.read(download.value.path()).table, "export")
        assert (record["text"], record["aspects"][0]["polarity"]) == (
            "The battery is terrible.",
            "neutral",
        )
        page.get_by_role("link", name="Ask").click()
        page.get_by_label("Question").fill("How is the battery?")
        page.get_by_role("button", name="Ask").click()
        # One of the two complaints was corrected above.
        assert "1 complains and 1 gives praise" in page.get_by_label("Answer").inner_text()
        page.get_by_role("link", name="[1]").click()
        assert "mine.csv, row" in page.locator(":target").inner_text()
    assert all(url.startswith(str(client.base_url)) for url in fetched)


def test_corrections_and_merged_themes_survive_a_restart(client, serving, example, tmp_path):
    first, second = example.themes["theme"][:2]
    client.post("/analyses/1/themes", data={"theme": second, "name": first}).raise_for_status()
    client.post("/analyses/1/reviews/3", data={"sentiment": "mixed"}).raise_for_status()
    with serving("out") as again:
        assert json.loads(again.get("/analyses/1/corrections.jsonl").text)["label"] == "mixed"
        merged = example.mentions.filter(example.mentions["theme"].is_in([first, second]))
        assert (
            f"<h2>{merged['row'].n_unique()} reviews"
            in again.get("/analyses/1", params={"theme": first}).text
        )
        (tmp_path / "themes.csv").write_bytes(again.get("/analyses/1/themes.csv").content)
    themes = tenor.analyze(example.reviews["text"], themes=tmp_path / "themes.csv").themes["theme"]
    assert first in themes and second not in themes


def test_a_rename_reaches_the_report_and_can_be_undone(client, example):
    theme = example.themes["theme"][3]
    page = client.post("/analyses/1/themes", data={"theme": theme, "name": "<i>our own</i>"}).text
    assert "&lt;i&gt;our own" in client.get("/analyses/1/report").text
    latest = re.findall(r'name="edit" value="(\d+)"', page)[0]
    client.post("/analyses/1/undo", data={"edit": latest}).raise_for_status()
    assert "our own" not in client.get("/analyses/1/report").text
    assert client.post("/analyses/1/undo", data={"edit": latest}).status_code == 400


def test_themes_that_are_ticked_in_the_workbench_teach_the_coding(serving, tmp_path):
    texts = ["The lid leaks", "My lid is leaking", "It is too loud", "Delivery was late"]
    tenor.analyze(texts, tmp_path, themes={"Delivery": [], "<b>K7</b>": []})
    with serving(str(tmp_path)) as client:
        page = client.post("/analyses/1/reviews/0/themes", data={"theme": ["<b>K7</b>"]}).text
        assert page.count("Themes: &lt;b&gt;K7") == 2
        assert "Coded 1 review" in client.get("/analyses/1/themes").text
        assert client.post("/analyses/1/reviews/0/themes", data={"theme": "x"}).status_code == 400
    assert tenor.load(tmp_path).select(theme="<b>K7</b>")["row"].to_list() == [0, 1]


def test_a_bad_upload_is_explained_and_its_name_is_not_a_path(client, folders):
    answer = client.post("/analyses", files={"file": ("../../x.csv", b'text\n"never closed\n')})
    assert (answer.status_code, "x.csv" in answer.text, "line 2" in answer.text) == (
        400,
        True,
        True,
    )
    assert not list(folders.parent.rglob("x.csv"))


def test_the_classifier_and_recommender_pages(client):
    assert "bug" in client.post("/classify", data={"text": "It is broken again"}).text
    assert "because you liked" in client.get("/recommend", params={"user": "1"}).text
