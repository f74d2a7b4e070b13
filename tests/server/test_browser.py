"""The workbench in Chromium."""

import os
import socket
from contextlib import contextmanager

import polars as pl
import pytest

import tenor

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=120_000)
HOSTILE = ["<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "{{ 7*7 }}", "=1+1"]
DOUBTFUL = """first,second,date
The battery is terrible and dies.,I wish the cord was much longer.,01/02/2026
My screen is really very lovely.,Delivery took far too many days.,03/04/2026
"""


@contextmanager
def visiting(browser, client, **options):
    """A script error, a refusal by the content policy or a request elsewhere fails the test."""
    context, faults = browser.new_context(**options), []
    context.set_default_timeout(120_000)
    context.on("request", lambda r: r.url.startswith(str(client.base_url)) or faults.append(r.url))
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    (page := context.new_page()).goto(client.printed_address)
    yield page
    context.close()
    assert faults == []


def drop(page, name, content):
    file = {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
    page.set_input_files("input[type=file]", file)


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


@pytest.fixture(scope="module")
def empty(serving):
    with serving() as client:
        yield client


def test_doubts_are_choices_on_the_page_and_a_later_export_is_added(browser, empty):
    with visiting(browser, empty) as page:
        drop(page, "Ben & Jerry's, Q1.csv", DOUBTFUL)
        expect(page.get_by_role("heading", level=1)).to_have_text("Ben & Jerry's, Q1.csv")
        expect(page.locator("[name=text]:checked")).to_have_count(2)
        assert "--" not in page.inner_text("main") and "much longer" in page.inner_text("table")
        page.get_by_label("The month comes first").check()
        page.get_by_role("button", name="Analyse", exact=True).dblclick()
        press(page, "2 reviews", "link")
        expect(page.locator("#row-0")).to_contain_text("2026-01-02")
        expect(page.locator("#row-0")).to_contain_text("much longer")
        press(page, "Manage", "link")
        drop(
            page,
            "Q2.csv",
            DOUBTFUL + "The lid leaks on my table.,It is far too loud at night.,05/06/2026",
        )
        expect(page.locator("main")).to_contain_text("3 records in all")
        press(page, "Analyse")
        expect(page.get_by_role("link", name="3 reviews", exact=True).first).to_be_visible()
        press(page, "Manage", "link")
        page.get_by_text("Remove this analysis").click()
        press(page, "Delete it")
        expect(page.locator(".steps")).to_be_visible()


def test_a_file_that_is_blank_all_skipped_or_too_large_is_told_why(browser, empty, tmp_path):
    with visiting(browser, empty) as page:
        with (large := tmp_path / "large.csv").open("wb") as file:
            file.truncate(201 * 2**20)
        page.set_input_files("input[type=file]", large)
        expect(page.get_by_role("status")).to_contain_text("over the limit of 200 MiB")
        drop(page, "blank.csv", "review,stars\n,1\n,5\n")
        expect(page.get_by_role("alert")).to_contain_text("Every record is blank")
        press(page, "Remove this file")
        page.wait_for_url(str(empty.base_url))
        drop(page, "none.csv", "review,stars\nNo comment,1\nNone,5\n")
        press(page, "Analyse")
        expect(page.locator(".verdict")).to_contain_text("only template text, in 2")


@pytest.mark.parametrize("hangs", [False, True])
def test_a_hub_that_fails_or_hangs_loses_no_first_upload(browser, serving, tmp_path, hangs):
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))
        if hangs:
            hub.listen()
        without_models = {name: each for name, each in os.environ.items() if "HF_" not in name} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}",
            "HF_HOME": str(tmp_path / "hub"),
            "HF_HUB_ETAG_TIMEOUT": "600",
            "TENOR_CACHE": str(tmp_path / "cache"),
            "NO_PROXY": "127.0.0.1",
        }
        with serving(env=without_models) as client, visiting(browser, client) as page:
            drop(page, "a.csv", "review\nThe battery is terrible.\n")
            press(page, "Analyse")
            if hangs:
                expect(page.get_by_role("status")).to_contain_text("downloads")
                press(page, "Cancel")
                expect(page.get_by_role("heading", name="Cancelled")).to_be_visible()
            else:
                expect(page.get_by_role("alert")).to_contain_text("Could not download")
    with serving(uploads=client.uploads) as again, visiting(browser, again) as page:
        press(page, "a.csv", "link")
        press(page, "Go on" if hangs else "Try again")
        expect(page.get_by_role("link", name="1 review", exact=True).first).to_be_visible()


def test_from_a_finding_to_its_reviews_to_edits_that_the_report_follows(
    browser, serving, copy, example
):
    first, second = example.points.filter(kind="complaint")[:2].to_dicts()
    with serving(copy) as client, visiting(browser, client) as page:
        press(page, "reviews.csv", "link")
        page.locator("#fix tbody td a").first.click()
        expect(page.get_by_role("heading", level=2)).to_contain_text(f"{first['reviews']} reviews")
        assert page.locator(".reviews li:has(mark)").count() == min(first["reviews"], 20)
        shared = page.url
        page.get_by_text("Rename or split").click()
        word = max(example.mentions.filter(point=first["point"])["quote"][0].split(), key=len)
        page.get_by_label("Split off").fill(word)
        press(page, "Show them")
        page.get_by_label("The new point's name").fill("A part")
        press(page, "Split these off")
        part = example.count(point=first["point"], saying=word)
        expect(page.locator(".toast")).to_contain_text("Split “A part”")
        expect(page.get_by_role("heading", level=2)).to_contain_text(f"{part} review")
        page.get_by_role("button", name="Undo").click()

        for each in second, first:
            page.get_by_label(f"Tick {each['name']}", exact=True).press("Space")
        page.keyboard.press("m")
        page.keyboard.type("Power")
        page.keyboard.press("Enter")
        expect(page.get_by_label("Name of the theme Power")).to_be_visible()
        page.get_by_label("Name of the theme").last.fill("Typed and left")
        page.get_by_label(f"Name of the point {first['name']}", exact=True).fill("Flat by noon")
        page.keyboard.press("Enter")
        expect(page.locator(".toast")).to_contain_text("to “Flat by noon”")
        expect(page.get_by_label("Name of the point Flat by noon")).to_be_focused()
        expect(page.get_by_label("Name of the theme Typed and left")).to_be_visible()
        with page.expect_download() as download:
            press(page, "Download the report", "link")
        report = download.value.path().read_text("utf-8")
        assert "Fix first: “Flat by noon”" in report and "<b>Power</b>" in report
        assert "<script" not in report and "/analyses/" not in report

        page.goto(shared)
        page.keyboard.press("j")
        page.keyboard.press("Enter")
        statement = page.locator(
            ".statement", has=page.get_by_role("link", name="Flat by noon")
        ).first
        statement.get_by_text("Refile").first.click()
        statement.get_by_label("Under the point").select_option(second["point"])
        statement.get_by_role("button").click()
        expect(page.locator(".toast")).to_contain_text(f"under “{second['name']}”")

        press(page, "Ask", "link")
        press(page, "What are the main complaints?", "link")
        expect(page.get_by_label("Answer")).to_contain_text("Flat by noon")
        count = page.locator(".counted a").last.inner_text().split()[0]
        page.locator(".counted a").last.click()
        expect(page.get_by_role("heading", level=2)).to_contain_text(f"{count} reviews")


@pytest.mark.parametrize("agrees", [False, True], ids=["changed", "confirmed"])
def test_a_second_tab_is_warned_and_a_correction_can_be_taken_back(browser, serving, copy, agrees):
    first = tenor.load(copy).reviews["sentiment"][0] if agrees else "negative"
    with serving(copy) as client, visiting(browser, client) as page:
        tabs = page, page.context.new_page()
        for tab, sentiment in zip(tabs, (first, "neutral"), strict=True):
            tab.goto(str(client.base_url.join(f"{client.page}/reviews/0")))
            tab.get_by_label("The whole review").select_option(sentiment)
        for tab in tabs:
            press(tab, "Save the correction")
            expect(tab.locator(".facts")).to_contain_text(f"{first} (corrected)")
        expect(tabs[1].get_by_role("alert")).to_contain_text("changed in another tab")
        tabs[1].get_by_role("button", name="Undo").click()
        expect(tabs[1].locator(".facts")).not_to_contain_text("corrected")
        assert client.get(f"{client.page}/corrections.jsonl").text == ""


def test_a_sample_is_checked_by_keyboard_alone(browser, serving, example_file, tmp_path):
    tenor.analyze(pl.read_csv(example_file)[:120], tmp_path, themes=["Battery", "Delivery", "K7"])
    with serving(tmp_path) as client, visiting(browser, client) as page:
        page.goto(str(client.base_url.join(f"{client.page}/sample")))
        for done in range(1, 31):
            page.wait_for_load_state()
            for key in ["3", "Enter"] if done == 30 else ["Enter"]:
                page.keyboard.press(key)
            expect(page.get_by_role("heading", level=2)).to_contain_text(f"{done} of")
        page.wait_for_load_state()
        page.keyboard.press("ArrowLeft")
        expect(page.get_by_label("K7")).to_be_checked()
        press(page, "Findings", "link")
        expect(page.locator("#frame")).to_contain_text("random sample of 30")


def test_hostile_text_stays_text_and_nothing_overflows_a_phone(browser, serving, tmp_path):
    texts = [f"{HOSTILE[n % 4]} the lid is awful {n} {'x' * 90}" for n in range(48)]
    table = pl.DataFrame(
        {"review": texts, "product": [HOSTILE[n % 4] + "W" * 70 for n in range(48)]}
    )
    analysis = tenor.analyze(table, tmp_path, themes={"lid": [], HOSTILE[0]: ["x"]})
    analysis.refile(0, analysis.mentions["start"][0], None, name=HOSTILE[1])
    phone = {"viewport": {"width": 360, "height": 700}}
    with serving(tmp_path) as client, visiting(browser, client, **phone) as page:
        client.patch(client.api, json={"title": HOSTILE[1]})
        upload = client.post("/analyses", files={"file": (f"{HOSTILE[2]}.csv", table.write_csv())})
        paths = ["", "/reviews", "/reviews/0?done=1", "/points", "/sample", "/edits", "/manage"]
        paths += [
            f"/{each}={HOSTILE[1]}" for each in ("reviews?words", "reviews?theme", "ask?question")
        ]
        for path in "/", "/docs", upload.url.path, *(client.page + each for each in paths):
            page.goto(str(client.base_url).rstrip("/") + path)
            page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            assert page.locator("body script, [onerror]").count() == 0, path
            assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        assert HOSTILE[1] in page.inner_text("h1")
        assert ", =1+1" in client.get(f"{client.page}/reviews.csv").text


def test_the_pages_for_an_index_a_classifier_and_a_recommender(browser, client):
    with visiting(browser, client) as page:
        for link, label, typed, button, answer in [
            ("Documents", "Question", "How long is the warranty?", "Ask", "two years"),
            ("Classify", "Text", "It is broken again", "Classify", "bug"),
            ("Recommend", "User", "1", "Recommend", "because you liked"),
        ]:
            press(page, link, "link")
            page.get_by_role("textbox", name=label).first.fill(typed)
            press(page, button)
            expect(page.locator("main")).to_contain_text(answer)
