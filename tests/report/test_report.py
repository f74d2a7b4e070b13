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
    # The battery and the refunds cost nearly the same, and their order goes by the processor.
    first, second = example.points["name"][:2]
    assert f"Fix first: “{first}”" in lead.inner_text() and "Battery" in first + second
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


def test_printing_gives_the_quotes_and_no_bare_heading(browser, example, check_print):
    check_print(opened(browser, example).pdf())


def test_the_evidence_for_a_shift_is_reviews_and_a_sample_says_that_it_is_one(browser, example):
    page = opened(browser, example)
    link = page.locator(".lead p", has_text="The rating of").get_by_role("link", name="Evidence")
    evidence = page.locator(link.get_attribute("href"))
    assert evidence.locator("q").count() == 3
    assert "A sample: 3 of" in evidence.inner_text()


def test_a_fold_holds_as_many_quotes_as_it_says(browser, example):
    folds = opened(browser, example).locator("details.more:has-text('like this')").all()
    assert folds
    for fold in folds:
        assert fold.locator("q").count() == int(fold.locator("summary").text_content().split()[0])


def test_a_long_product_name_leaves_the_figures_in_view(browser, example_file):
    table = pl.read_csv(example_file)[:160].with_columns(pl.col("product") + " Pro" * 60)
    page = opened(browser, tenor.analyze(table), 1000)
    cells = [each.bounding_box() for each in page.locator("#compare tbody td").all()[:4]]
    assert len(cells) == 4 and all(each["x"] + each["width"] < 1000 for each in cells)
