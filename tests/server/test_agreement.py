"""No number disagrees: a figure and its reviews; the pages, the API, Python and the files."""

import html
import io
import random
import re
import shutil
from unittest.mock import patch

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tenor
from tenor.analysis import live


def shown(client, address):
    """The count at the head of a page of reviews."""
    page = client.get(address)
    assert page.is_success, (address, page.text)
    return int(re.search(r"<h2>([\d,]+) review", page.text)[1].replace(",", ""))


def random_edit(client, draw):
    def get(path, **params):
        return client.get(f"{client.api}/{path}", params=params).json()

    findings, edits = get("findings"), get("edits")["results"]
    themes = [each["theme"] for each in findings["themes"][:-1]]
    points = [each["point"] for each in findings["points"] if each["kind"] != "praise"]
    review = get(f"reviews/{draw.choice(get('reviews', kind='complaint')['results'])['row']}")
    at = {"row": review["row"], "start": draw.choice(review["mentions"])["start"]}
    flipped = [
        {"start": each["start"], "end": each["end"], "polarity": draw.choice(["positive", "none"])}
        for each in review["opinions"][:1]
    ]
    if edits and draw.random() < 0.2:
        return client.delete(f"{client.api}/edits/{draw.choice(edits)['id']}")
    names = [*themes, "Ours"]
    action, fields = draw.choice(
        [
            (
                "merge",
                {"themes": draw.sample(themes, draw.randint(1, 2)), "name": draw.choice(names)},
            ),
            ("rename_point", {"point": draw.choice(points), "name": "Our point"}),
            ("merge_points", {"points": draw.sample(points[:6], 2)}),
            ("move", {"points": draw.sample(points[:6], 2), "theme": draw.choice(names)}),
            ("split", {"point": points[0], "saying": "the, is", "name": "Part"}),
            ("refile", at | {"point": draw.choice([*points[:6], None])}),
            ("refile", at | {"name": "Alone"}),
            ("correct", {"row": review["row"], "sentiment": "mixed", "polarities": flipped}),
        ]
    )
    return client.post(f"{client.api}/edits", json={"action": action, **fields})


def random_filters(draw, findings):
    options = {
        "theme": [each["theme"] for each in findings["themes"]],
        "point": [each["point"] for each in findings["points"][:8]],
        "kind": ["complaint", "praise", "request"],
        "sentiment": ["mixed", "negative"],
        "item": ["Halo Headphones"],
        "rating": [1, 5],
        "most_rating": [0, 3],
        "since": ["2026-05-01"],
        "words": ["THE", "battery"],
    }
    return {
        name: draw.choice(options[name]) for name in draw.sample(list(options), draw.randint(1, 2))
    }


def rows_in_the_files(folder, filters):
    """With no code of tenor's."""
    reviews = pl.read_parquet(folder / "reviews.parquet").filter(
        pl.col("skipped").is_null(), pl.col("repeat_of").is_null()
    )
    if named := {name: filters[name] for name in ("theme", "point", "kind") if name in filters}:
        mentions = pl.read_parquet(folder / "mentions.parquet").filter(**named)
        reviews = reviews.join(mentions, on="row", how="semi")
    tests = {
        "sentiment": pl.col("sentiment").eq,
        "item": pl.col("product").eq,
        "rating": pl.col("rating").eq,
        "most_rating": pl.col("rating").le,
        "since": pl.col("date").cast(pl.String).__ge__,
        "words": lambda words: pl.col("text").str.to_lowercase().str.contains(words.lower()),
    }
    conditions = [tests[name](value) for name, value in filters.items() if name in tests]
    return reviews.filter(True, *conditions)["row"].sort().to_list()


@settings(max_examples=6)
@given(seed=st.integers(0, 999), drafts=st.booleans())
def test_the_page_the_api_python_and_the_tables_agree_after_any_edits(
    in_process, folders, tmp_path_factory, seed, drafts
):
    folder = shutil.copytree(folders / "out", tmp_path_factory.mktemp("edited") / "out")
    draw = random.Random(seed)
    with patch.object(live, "DRAFTS_FROM", 0 if drafts else 10**9), in_process(folder) as client:
        for _ in range(5):
            answer = random_edit(client, draw)
            assert answer.is_success or "No statement" in answer.text, answer.text
        # Before the tables have caught up with the last edit.
        organised, early = client.get(f"{client.page}/points").text, tenor.load(folder)
        findings, analysis = client.get(f"{client.api}/findings").json(), tenor.load(folder)
        assert findings == analysis.summary == early.summary
        assert (folder / "report.html").read_text("utf-8") == client.get(
            f"{client.page}/report"
        ).text
        for each in (each for each in findings["points"] if each["reviews"]):
            assert f'point={each["point"]}">{each["reviews"]} review' in organised
            assert each["reviews"] == len(rows_in_the_files(folder, {"point": each["point"]}))
        for each in findings["themes"]:
            complaints = {"theme": each["theme"], "kind": "complaint"}
            assert each["negative"] == len(rows_in_the_files(folder, complaints))
        for filters in (random_filters(draw, findings) for _ in range(8)):
            rows = rows_in_the_files(folder, filters)
            answer = client.get(f"{client.api}/reviews", params=filters | {"size": 1000})
            assert [each["row"] for each in answer.json()["results"]] == rows
            query = answer.url.query.decode()
            assert shown(client, f"{client.page}/reviews?{query}") == len(rows)
            assert answer.json()["total"] == analysis.count(**filters) == len(rows)
            file = client.get(f"{client.page}/reviews.csv?{query}").content
            assert (table := pl.read_csv(io.BytesIO(file)))["row"].to_list() == rows
            if theme := filters.get("theme"):
                assert all(theme in each.split("; ") for each in table["themes"])


@pytest.fixture(scope="module")
def untidy(example_file):
    """With repeated and blank rows, small groups, versions and NPS."""
    table = pl.read_csv(example_file).with_row_index("n")
    table = table.with_columns(
        review=pl.when(pl.col("n") % 40 > 0).then("review"),
        app_version=pl.format("1.{}", pl.col("date").str.slice(6, 1)),
        nps=2 * pl.col("rating"),
        region=pl.when(pl.col("n") % 15 > 0).then(pl.format("R{}", pl.col("n") % 2)).otherwise("n"),
    ).drop("n")
    return pl.concat([table, table[:60]])


@pytest.mark.parametrize("options", [{}, {"by": "region", "themes": ["Battery", "Delivery"]}])
def test_each_count_in_the_findings_leads_to_that_many_reviews(
    in_process, untidy, tmp_path, options
):
    assert tenor.analyze(untidy, tmp_path, **options).summary["counts"]["repeats"]
    with in_process(tmp_path) as client:
        page, checked = client.get(client.page).text, set()
        for address, text in re.findall(r'<a href="([^"]*/reviews[^"]*)"[^>]*>(.*?)</a>', page):
            address, text = html.unescape(address), re.sub("<.*?>", "", text)
            figure = re.fullmatch(
                r"(?:[\d.]+% |.* in )?(\d+)( reviews?\.?| with \w+| answers)?", text
            )
            if figure and (address, text) not in checked:
                assert shown(client, address) == int(figure[1]), (address, text)
                checked.add((address, text))
        for cell in tenor.load(tmp_path).summary["comparison"]["cells"]:
            filters = {"group": cell["group"], "theme": cell["theme"], "kind": "complaint"}
            answer = client.get(f"{client.api}/reviews", params=filters)
            assert answer.json()["total"] == cell["negative"]
            assert html.escape(f'{client.page}/reviews?{answer.url.query.decode()}"')[:-6] in page
        quoted = re.findall(r'href="([^"]*/reviews/\d+)"', page)
        assert len(quoted) >= page.count("<q ") - 40 and client.get(quoted[0]).is_success
    used = {name for address, _ in checked for name in re.findall(r"[?&](\w+)=", address)}
    assert used >= {"point", "theme", "kind", "item", "group", "since", "nps", "version", "rated"}
