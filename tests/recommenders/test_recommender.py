import json

import numpy as np
import polars as pl
import pytest

import tenor
from tenor import Recommender
from tenor.recommenders.fitting import METHODS
from tenor.recommenders.reading import read_events

WORDS = {"g": "guitar strings tone", "k": "kettle water boils"}


@pytest.fixture(scope="module")
def events():
    """Even users like guitars g0 to g7 and odd ones kettles, in turn. Kettles have more fans."""
    random, rows = np.random.default_rng(0), []
    for user in range(100):
        kind, first = "g" if user % 2 == 0 and user < 80 else "k", random.integers(8)
        for day in range(4):
            rows.append(
                (
                    str(user),
                    f"{kind}{(first + day) % 8}",
                    5,
                    f"2024-01-0{day + 1}",
                    f"Fine {WORDS[kind]}.",
                )
            )
    rows.append(("grump", "k0", 1, "2024-01-01", "Awful kettle."))
    return pl.DataFrame(rows, ["user", "item", "rating", "date", "text"], orient="row")


@pytest.fixture(scope="module")
def items():
    ids = [f"{kind}{n}" for kind in "gk" for n in range(8)] + ["new"]
    said = {
        "k3": "Whisper silent at night. It folds for trips.",
        "k4": "A kettle that is not quiet",
        "new": WORDS["g"],
    }
    return pl.DataFrame(
        {
            "id": ids,
            "title": [f"Model {each}" for each in ids],
            "about": [said.get(each) or WORDS[each[0]] for each in ids],
            "price": [f"${n * 10}.00" for n in range(17)],
        }
    )


@pytest.fixture(scope="module", params=METHODS)
def fitted(request, events, items):
    return Recommender.fit(events, items=items, method=request.param)


@pytest.fixture(scope="module")
def blend(events, items):
    return Recommender.fit(events, items=items)


def test_lists_hold_unseen_items_best_first_each_with_a_reason(fitted, events):
    table = fitted.recommend(k=2)
    assert table.columns[:5] == ["user", "rank", "item", "score", "reason"]
    assert table["rank"].to_list() == [1, 2] * 101 and not table["reason"].null_count()
    assert table.join(events, on=["user", "item"]).is_empty()
    assert (table["score"][::2] >= table["score"][1::2]).all()
    assert fitted.recommend("0", k=99)["item"].n_unique() == 13


def test_a_reason_names_something_that_the_user_liked(fitted, events):
    table = fitted.recommend(["0", "2"], k=2)
    if fitted.summary["method"] == "popular":
        assert table["reason"].str.starts_with("popular").all()
        return
    assert table["item"].str.contains("^(g|new)").all()
    named = table.select(
        "user", item=pl.col("reason").str.extract(r"^because you liked Model (\w+)")
    )
    assert len(named.join(events, on=["user", "item"])) == 4


def test_fallbacks_say_so_and_a_dislike_attracts_nothing(fitted):
    unknown, grump = (fitted.recommend(user, k=16) for user in ("nobody", "grump"))
    assert all(each["reason"].str.contains("fallback").all() for each in (unknown, grump))
    both = grump.join(unknown, on="item").filter(pl.col("item").str.starts_with("k"))
    assert (both["score"] <= both["score_right"] + 1e-6).mean() > 0.5
    assert both["rank"].sum() >= both["rank_right"].sum() - len(both)


def test_a_saved_model_gives_the_same_lists_and_ids_are_strings(fitted, tmp_path):
    fitted.save(tmp_path)
    assert tenor.load(tmp_path).recommend(1).equals(fitted.recommend("1"))


@pytest.mark.parametrize("method", METHODS)
def test_six_items_and_no_ratings(method):
    rows = [
        (user, item, f"red {item} thing")
        for user, own in (("a", "12"), ("b", "123"), ("c", "3456"))
        for item in own
    ]
    table = pl.DataFrame(rows, ["user", "item", "text"], orient="row").with_columns(
        pl.col("text") + pl.when(pl.col("item") < "4").then(pl.lit(" small")).otherwise(pl.lit(""))
    )
    found = Recommender.fit(table, method=method).recommend("a", k=2)["item"].to_list()
    assert found[0] == "3" and found[1] in "456"


def test_the_shares_of_a_history_add_up_to_the_personal_score(blend):
    users, chosen = np.arange(3), np.tile(np.arange(5), (3, 1))
    scorer, histories = blend.model.scorer, blend.model.histories[users]
    personal = (scorer.scores(users, histories) - scorer.prior)[:, :5]
    assert histories.totals(scorer.shares(histories, chosen)) == pytest.approx(personal, abs=1e-3)


def test_a_visitor_limits_needs_and_a_new_item(blend):
    visitor = blend.recommend(liked=["Model g3", "g2"], k=2)["item"].to_list()
    assert sorted(visitor) == ["g4", "new"]
    assert set(blend.recommend("0", where=["price>=150", "title!=Model new"])["item"]) == {"k7"}
    wanted = blend.recommend(want="quiet, good for travel", k=1).row(0, named=True)
    assert wanted["item"] == "k3" and "Whisper silent" in wanted["reason"]
    assert "this new item" in blend.recommend("0", k=5).filter(item="new")["reason"].item()
    assert blend.similar("g1", k=3)["similar"].str.contains("^(g|new)").all()


def test_a_list_is_not_all_near_copies(blend):
    def kinds(diversity):
        return blend.recommend("nobody", k=3, diversity=diversity)["item"].str.head(1).n_unique()

    assert (kinds(0), kinds(None)) == (1, 2)


def test_blocks_keep_the_linear_model_small_and_right(events, monkeypatch):
    monkeypatch.setattr("tenor.recommenders.item_weights.BLOCK", 8)
    fitted = Recommender.fit(events, method="linear")
    assert fitted.model.scorer.signals["linear"].weights.nnz <= 2 * 8 * 8
    assert fitted.recommend("0", k=2)["item"].str.starts_with("g").all()


def test_context_moves_lists_and_ratings():
    rows = [
        (user, item, 5 if (item == "cartoon") == (company == "kids") else 1, company)
        for user in range(60)
        for item in ("cartoon", "horror")
        for company in [("kids", "alone")[user % 2]]
    ]
    table = pl.DataFrame(rows, ["user", "item", "rating", "company"], orient="row")
    fitted = Recommender.fit(table, context="company")
    best = [
        fitted.recommend("new", context={"company": each}).row(0, named=True)
        for each in ("kids", "alone")
    ]
    assert [each["item"] for each in best] == [
        "cartoon",
        "horror",
    ] and "when company is kids" in best[0]["reason"]
    assert (fitted.rate(table)["rating"] - table["rating"]).abs().max() < 1


def test_an_analysis_gives_reasons_in_reviewers_words(events):
    said = (
        pl.when(pl.col("item").str.starts_with("g"))
        .then(pl.lit("The tone is wonderful, says number "))
        .otherwise(pl.lit("The lid is flimsy, says number "))
    )
    reviews = events.with_columns(text=said + pl.col("user"))
    reason = Recommender.fit(reviews, analysis=tenor.analyze(reviews)).recommend("0", k=1)[
        "reason"
    ][0]
    assert (
        "you often mention tone" in reason
        and "reviewers praise its tone: “The tone is wonderful" in reason
    )


def test_a_language_model_can_never_add_an_item(blend, endpoint):
    own = blend.recommend("0", k=3)["item"].to_list()
    endpoint.replies = ["1: fine", "99: invented\n3: the cheapest\n3: again\n1: next"]
    found = blend.recommend("0", k=3, llm="m", llm_url=endpoint.url, then="cheaper")
    assert found["rank", "item", "phrasing"].rows() == [
        (1, own[2], "the cheapest"),
        (2, own[0], "next"),
    ]
    assert endpoint.requests[1]["messages"][-1]["content"] == "cheaper"


@pytest.mark.parametrize(
    "times", [["1700000300", "1700000100"], ["2024-01-01 1:05 pm", "2024-01-01 11:00 am"]]
)
def test_the_last_item_goes_by_time_of_day_and_takes_its_reviews_along(times):
    table = pl.DataFrame(
        {
            "user": "u",
            "item": ["late", "early", "late"],
            "date": [*times, times[1]],
            "text": ["a secret", "it is open", "a secret too"],
        }
    )
    rest, held_out = read_events(table, None, ())[0].without_last(0)
    assert (held_out["text"].to_list(), rest.table["text"].to_list()) == (
        ["a secret"],
        ["it is open"],
    )


def test_the_command_fits_lists_and_evaluates(events, tmp_path, command):
    events.write_csv(tmp_path / "r.csv")
    command("recommend", "fit", "r.csv", "-o", "m", check=True)
    command("recommend", "for", "m", "--all", "-k", 2, "-o", "lists.parquet", check=True)
    assert pl.read_parquet(tmp_path / "lists.parquet").equals(
        tenor.load(tmp_path / "m").recommend(k=2)
    )
    methods = json.loads(command("recommend", "evaluate", "r.csv", "--json").stdout)["methods"]
    assert methods["blend"]["ndcg_low"] > methods["popular"]["ndcg_high"]
    assert (
        "no column that looks like the user"
        in command("recommend", "fit", "r.csv", "-o", "m", "--user", "none").stderr
    )


def test_a_blank_does_not_undo_a_dislike_and_items_join_by_name():
    table = pl.DataFrame({"user": "u", "item_id": [1, 1, 2], "rating": [1, None, 5]})
    items = pl.DataFrame(
        {
            "index": [0, 1, 2],
            "item_id": [1, 2, 3],
            "title": list("abc"),
            "price": ["1.299,00 €", "$1,299", "12,50"],
        }
    )
    events, catalogue, _ = read_events(table, items, ())
    assert events.histories.values.tolist() == [1, 0] and catalogue.names.to_list() == list("abc")
    assert catalogue.meeting(["price<100"]).tolist() == [False, False, True]


def test_ids_that_pandas_saved_as_decimals_are_the_same_ids(events, tmp_path):
    whole = events.with_columns(pl.col("user", "item").rank("dense"))
    whole.cast({"user": float, "item": float}).write_csv(tmp_path / "in.csv")
    names = pl.DataFrame({"id": range(1, 17), "title": list("abcdefghijklmnop")})
    clean, saved = (Recommender.fit(each, items=names) for each in (whole, tmp_path / "in.csv"))
    assert saved.recommend(["1", "2.0"]).equals(clean.recommend([1, 2]))


def test_prices_in_other_notations_and_a_constant_column(events):
    ids = events["item"].unique().sort()
    prices = ["1.05E+03", "\uff11\uff12", "\u0663"] + [None] * 13
    items = pl.DataFrame({"id": ids, "price": prices, "state": "checked"})
    fitted = Recommender.fit(events.drop("text"), items=items)
    assert ids.filter(fitted.model.catalogue.meeting(["price<100"])).to_list() == ["g1"]
    assert "content" not in fitted.summary["weights"]


def test_steps_reach_items_of_the_next_kind_that_nobody_chose_in_a_row():
    from scipy import sparse

    from tenor.recommenders.events import Histories
    from tenor.recommenders.signals import Steps

    kinds = np.arange(400) // 20
    is_next = kinds[:, None] + 1 == kinds
    seen = is_next & (np.random.default_rng(0).random(is_next.shape) < 0.5)
    steps = Steps.fit(sparse.csr_array(seen.astype("f4")), 0.7)
    history = Histories(np.array([0, 2]), np.array([0, 1]), np.ones(2, "f4"), 400)
    [scores], unseen = steps.scores(history), ~seen[0] & ~seen[1]
    assert scores[is_next[0] & unseen].min() > scores[~is_next[0]].max()
    shares = steps.shares(history, np.array([[20, 21, 99]]))
    assert np.allclose(shares.sum(0), scores[[20, 21, 99]], atol=1e-5)
    assert Steps.fit(sparse.csr_array((400, 400), dtype="f4"), 0.7) is None
