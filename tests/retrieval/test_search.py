import json
from pathlib import Path

import polars as pl
import pytest

import tenor
from tenor.retrieval import grading


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    rows = [
        ("007", "The kettle is good", "O'Neil", 0, "2020-01-01"),
        ("b", "The kettle is not good", "Acme", 0, "2020-01-02"),
        ("c", "The kettle is good.", "Acme", 90, "2020-01-03"),
        ("d", "The kettle is good!", "Acme", 0, "2024-01-04"),
        ("e", "It's a toaster OR (nothing)", "Acme", 0, "2020-01-05"),
    ]
    index = tenor.Index(tmp_path_factory.mktemp("shop"))
    index.add(pl.DataFrame(rows, ["id", "text", "brand", "votes", "date"], orient="row"))
    return index


@pytest.mark.parametrize(
    ("query", "doc"), [("not good", "b"), ("it's", "e"), ("a OR (", "e"), ('"toaster', "e")]
)
def test_a_query_is_only_text(shop, query, doc):
    assert shop.search(query)["doc"][0] == doc
    assert len(shop.search('"')) == 5


def test_a_filter_is_only_text(shop):
    assert shop.search("kettle", where="Brand=o'neil")["doc"].to_list() == ["007"]
    assert shop.search("kettle", where="brand=x') OR true --").is_empty()
    assert shop.search("kettle", since="2024")["doc"].to_list() == ["d"]
    with pytest.raises(tenor.InputError, match="no column 'colour'"):
        shop.search("kettle", where="colour=red")


def test_age_weight_diversity_and_votes_reorder(shop):
    def docs(**options):
        return shop.search("the kettle is good", **options)["doc"].to_list()

    assert (docs()[0], docs(recency=30)[0], docs(weight="votes")[0]) == ("007", "d", "c")
    assert docs(diversity=0.9)[1] == "e"
    assert docs(rerank=True)[-1] == docs(expand=True)[-1] == "e"
    shop.record_feedback("The kettle is good", unhelpful=["007"])
    assert docs()[0] != "007" == docs(feedback=False)[0]


def test_offsets_slice_the_file(handbook):
    hit = handbook.search("express delivery price").row(0, named=True)
    assert Path(hit["doc"]).read_text("utf-8")[hit["start"] : hit["end"]] == hit["text"]
    assert hit["heading"] == "Costs"


def test_the_command_scores_a_query_file(shop, tmp_path, command):
    (tmp_path / "q.csv").write_text("id,text\nq1,toaster\nq2,not good\nq3,unjudged one\n")
    (tmp_path / "qrels.tsv").write_text("query_id\tdoc_id\tscore\nq1\te\t1\nq2\tabsent\t1\n")
    done = command(
        "search",
        shop.folder,
        "--queries",
        "q.csv",
        "--qrels",
        "qrels.tsv",
        "--json",
        "-o",
        "r.jsonl",
    )
    assert json.loads(done.stdout) == {
        "queries": 2,
        "k": 10,
        "ndcg": 0.5,
        "recall": 0.5,
        "mrr": 0.5,
    }
    assert pl.read_ndjson(tmp_path / "r.jsonl")["query_row", "rank", "doc"].row(0) == (0, 1, "e")


def test_measures_on_cases_worked_out_by_hand():
    ranked = grading.ranking_figures([["x", "a", "a", "b"]], [{"a": 1, "b": 2}], 10)
    assert ranked["ndcg"] == pytest.approx((0.6309 + 1) / (2 + 0.6309), abs=1e-3)
    answers = grading.answer_figures(
        ["The two years.", "two", None, None], [["two years"]] * 3 + [[]]
    )
    assert (answers["exact_match"], answers["f1"], answers["declined"]) == pytest.approx(
        (1 / 3, 5 / 9, 1)
    )
