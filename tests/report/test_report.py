import zipfile

import polars as pl
import pytest

import tenor

HOSTILE = ["<script>alert(1)</script>", '=HYPERLINK("x")', '"><svg onload=alert(1)>', "{{ 7*7 }}"]


@pytest.fixture(scope="module")
def hostile():
    texts = [f"{HOSTILE[n % 4]} the lid is awful {n}" for n in range(48)]
    texts += ["The zipper is fucking awful", "The zipper broke, write to ann@mail.example"]
    products = [HOSTILE[n % 4] for n in range(50)]
    table = {"review": texts, "product": products, "reviewer_name": "Ann Secret", "<i>x</i>": 1}
    return tenor.analyze(pl.DataFrame(table), themes={"lid": [], "zipper": [], HOSTILE[0]: ["x"]})


def opened(browser, analysis, width=1200):
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.on("request", lambda request: pytest.fail(f"the report fetched {request.url}"))
    page.set_content(analysis.report())
    return page


def test_the_first_screen_says_what_to_fix_and_what_changed(browser, example):
    page = opened(browser, example)
    lead = page.locator(".lead")
    assert "Fix first: “Battery" in lead.inner_text()
    assert "The rating of Halo Headphones fell" in lead.inner_text()
    assert lead.bounding_box()["y"] + lead.bounding_box()["height"] < 800


def test_every_link_has_its_target_and_the_keyboard_reaches_the_quotes(browser, example):
    page = opened(browser, example)
    lost = "[...document.links].filter(a => !document.getElementById(a.hash.slice(1))).length"
    assert page.evaluate(lost) == 0
    link = page.locator("#fix tbody th a").nth(5)
    quote = page.locator(f"{link.get_attribute('href')} q").first
    assert not quote.is_visible()
    link.press("Enter")
    quote.wait_for(state="visible")


def test_nothing_overflows_a_phone(browser, example):
    page = opened(browser, example, 360)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_hostile_text_stays_text_in_the_page(browser, hostile):
    page = opened(browser, hostile)
    assert page.locator("script, [onload]").count() == 0
    assert all(text in page.locator("main").text_content() for text in HOSTILE)


def test_people_stay_out_and_abuse_is_folded(browser, hostile):
    page = opened(browser, hostile)
    assert "Ann Secret" not in page.content() and "ann@mail" not in page.content()
    assert "fucking" in page.content() and "fucking" not in page.locator("main").inner_text()


def test_what_is_missing_is_said(hostile):
    assert "There are no ratings" in hostile.report() and "There are no dates" in hostile.report()


def test_hostile_text_stays_text_in_the_workbook(hostile, tmp_path):
    hostile.save(tmp_path, xlsx=True)
    sheet = pl.read_excel(tmp_path / "tables.xlsx", sheet_name="reviews")
    assert sheet["text"].equals(hostile.reviews["text"])
    with zipfile.ZipFile(tmp_path / "tables.xlsx") as book:
        assert not any(b"<f>" in book.read(name) for name in book.namelist())
