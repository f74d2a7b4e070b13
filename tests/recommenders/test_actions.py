"""Counts, returns, event types and repeated purchases."""

import numpy as np
import polars as pl
import pytest

import tenor
from tenor import Recommender
from tenor.recommenders.reading import read_events


def table_of(rows, *columns):
    return pl.DataFrame(rows, ["user", "item", *columns], orient="row")


def two_tastes(*own):
    """Twenty fans each of folk and of jazz, with `own[0]` as the third cell; and one more user."""
    rows = [
        (f"{kind} fan {n}", f"{kind}{(n + at) % 6}", own[0])
        for kind in ("folk", "jazz")
        for n in range(20)
        for at in range(4)
    ]
    return [*rows, *(("me", *each) for each in own[1:])]


def first_for(recommender, user="me"):
    return recommender.recommend(user, 1, diversity=0).row(0, named=True)


@pytest.mark.parametrize(("much", "little"), [("folk", "jazz"), ("jazz", "folk")])
def test_counts_weigh(much, little):
    own = [(f"{much}0", "1,200"), (f"{little}0", "2"), (f"{little}1", "1")]
    plays = table_of(two_tastes("30", *own), "Times Played")
    fitted = Recommender.fit(plays, count="times played")
    assert (
        first_for(fitted)["item"].startswith(much)
        and "counts for more" in fitted.summary["notes"][0]
    )
    found = Recommender.fit(plays.rename({"Times Played": "playCount"}))
    assert first_for(found) == first_for(fitted)
    ignored = Recommender.fit(plays.rename({"Times Played": "playCount"}), count="none")
    assert first_for(ignored)["item"].startswith(little)


@pytest.mark.parametrize(
    ("cells", "amounts"),
    [
        (["2", "1.200", "3-", "(4)", "５"], [2, 1200, -3, -4, 5]),
        (["2", "1.250", "0.5"], [2, 1.25, 0.5]),
        (["1.500", "2.250"], [1.5, 2.25]),
        (["2,5", "1 200", "1,200"], [2.5, 1200, 1200]),
    ],
)
def test_counts_are_read_as_ledgers_write_them(cells, amounts):
    table = table_of([("me", f"item {at}", cell) for at, cell in enumerate(cells)], "quantity")
    assert read_events(table, None, ())[0].table.sort("item")["amount"].to_list() == amounts


@pytest.mark.parametrize(
    ("column", "bought", "returned"), [("qty", "1", "-1"), ("action", "Purchase", "RETURNED")]
)
def test_a_return_takes_the_purchase_back(column, bought, returned):
    rows = two_tastes(bought, ("folk0", bought))
    rows += [(f"folk fan {n}", "dud", each) for n in range(20) for each in (bought, returned)]
    fitted = Recommender.fit(table_of(rows, column))
    assert "dud" not in fitted.recommend("me", 5, diversity=0)["item"]
    assert "dud" not in fitted.recommend("nobody", 12, diversity=0)["item"]


def test_part_of_a_purchase_can_be_returned_and_a_later_look_undoes_nothing():
    amounts = table_of([("u", "a", 3), ("u", "a", -1), ("u", "b", 2), ("u", "b", -2)], "quantity")
    assert read_events(amounts, None, ())[0].histories.values.round(1).tolist() == [0, 1]
    kinds = "purchase", "view", "thumbs_down", "view", "addtocart"
    events = table_of(list(zip("uuuuu", "aabbc", kinds, strict=True)), "event")
    assert np.sign(read_events(events, None, ())[0].histories.values - 0.5).tolist() == [0, -1, 1]


def test_a_dislike_repels_and_is_never_a_reason():
    own = [("folk0", "view"), ("jazz0", "dislike"), ("jazz1", "dislike")]
    found = Recommender.fit(table_of(two_tastes("like", *own), "event_type")).recommend("me", 9)
    assert found["item"][:5].str.starts_with("folk").all()
    assert not found["reason"].str.contains("jazz").any()


def test_a_column_that_holds_something_else_is_passed_over_or_refused():
    table = table_of(two_tastes("album"), "type").with_columns(weight=pl.lit("light"))
    assert Recommender.fit(table).summary["notes"] == []
    for option, cause in ({"event": "type"}, "knows none"), ({"count": "weight"}, "no counts"):
        with pytest.raises(tenor.InputError, match=cause):
            Recommender.fit(table, **option)


@pytest.fixture(scope="module")
def baskets():
    """Each shopper buys one staple every week, and everyone buys one kettle, once."""
    random, rows = np.random.default_rng(0), []
    for user in range(60):
        rows.append((str(user), "kettle", "2026-01-01"))
        for week in range(8):
            day = str(np.datetime64("2026-01-02") + 7 * week)
            rows += [
                (str(user), each, day) for each in (f"staple{user % 9}", f"x{random.integers(99)}")
            ]
    return table_of(rows, "date")


def test_where_people_buy_again_lists_can_hold_it_and_evaluate_scores_that(baskets, tmp_path):
    fitted = Recommender.fit(baskets, tmp_path)
    first = first_for(tenor.load(tmp_path), "0")
    assert (first["item"], first["reason"]) == ("staple0", "you have chosen it 8 times")
    assert "kettle" not in fitted.recommend("0", 200)["item"]
    assert "staple0" not in Recommender.fit(baskets, repeats=False).recommend("0", 200)["item"]
    assert "staple0" not in fitted.recommend(liked="staple0")["item"]
    methods = Recommender.evaluate(baskets)["methods"]
    assert methods["blend"]["ndcg_low"] > methods["popular"]["ndcg_high"]


def test_a_split_at_one_date_sees_nothing_later(baskets):
    events = read_events(baskets, None, ())[0]
    rest, held_out = events.split_at(day := np.datetime64("2026-02-01").item(), 0)
    assert rest.table["day"].max() < day <= held_out["day"].min() == held_out["day"].max()
    assert Recommender.evaluate(baskets, split="2026-02")["scored_users"] == 60
    with pytest.raises(tenor.InputError, match="from 2026-01-01 to 2026-02-20"):
        Recommender.evaluate(baskets, split="2027")


def test_a_shops_export_is_read_with_no_options_and_items_get_their_names():
    table = pl.DataFrame(
        two_tastes(2, ("folk0", 1)), ["CustomerID", "StockCode", "Quantity"], orient="row"
    )
    table = table.with_columns(Description="WOOL BLANKET IN STYLE " + pl.col("StockCode"))
    assert "WOOL BLANKET IN STYLE folk0" in first_for(Recommender.fit(table))["reason"]


def test_a_need_is_said_to_be_met_only_where_a_sentence_bears_it_out():
    about = {
        "folk0": "Super comfy, and worth the splurge.",
        "folk1": "It is not waterproof at all.",
        "folk2": "Completely waterproof in a storm.",
    }
    items = pl.DataFrame({"item": list(about), "about": list(about.values())})
    fitted = Recommender.fit(table_of(two_tastes(1), "x"), items=items)
    first, *others = fitted.recommend(want="waterproof")["reason"]
    assert first == "fits what you want: “Completely waterproof in a storm.”"
    assert all(each.startswith("nothing was found to bear out “waterproof”") for each in others)
    reason = fitted.recommend(want="waterproof, cheap", k=1)["reason"][0]
    assert reason.startswith("fits part") and reason.endswith("bear out “cheap”")


def test_a_visitor_gets_what_is_like_their_one_like_before_the_other_hits():
    """Everyone takes the hits in a row, whatever else they like."""
    hits, draw = ["cartoon 0", "thriller 0", "drama 0"], np.random.default_rng(0)
    kinds = [each.split()[0] for each in hits]
    rows = [
        (user, item)
        for user in range(150)
        for item in [*hits, *(f"{kinds[user % 3]} {at}" for at in draw.permutation(9)[:3] + 1)]
    ]
    events = pl.DataFrame(rows, ["user", "item"], orient="row")
    items = events.select("item").unique().with_columns(genre=pl.col("item").str.extract(r"(\w+)"))
    first = tenor.Recommender.fit(events, items=items).recommend(liked=hits[0], k=5)
    assert first["item"].str.starts_with("cartoon").sum() >= 3
    assert set(first["reason"]) == {"because you chose cartoon 0"}
