from collections import Counter

import numpy as np
import polars as pl
import pytest

import tenor
from tenor.analysis.findings.quotes import plain
from tenor.analysis.points.merit import in_letters, merit_as_quote
from tenor.analysis.points.particulars import Particulars, proper_nouns
from tenor.cli.findings import findings

PEOPLE = """Priya Tomas Aisha Callum Noor Freya Marcus Yuki Olga Declan Imran Bethan Kofi Lucia
Gareth Sunita Ravi Elena Connor Mei Hamish Zara Dmitri Nadia""".split()


def best_of(name, *quotes):
    """Where the model finds them equally like the name."""
    table = pl.DataFrame({"quote": quotes}).with_columns(
        clarity=1.0, private=False, offensive=False
    )
    lengths = pl.select(in_letters(pl.repeat(name, len(quotes)))).to_series()
    merits = table.select(merit_as_quote(np.full(len(quotes), 0.8, np.float32), lengths))
    return quotes[merits.to_series().arg_max()]


@pytest.mark.parametrize(
    ("name", "worse", "better"),
    [
        (
            "Parcel came late",
            "to my office came late and so the parcel sat outside in the rain all",
            "The parcel came four days late, and sat outside in the rain.",
        ),
        (
            "配送が遅い",
            "注文した商品が予定より四日も遅れて届きましたが箱も",
            "注文した商品が予定より四日も遅れて届きました。",
        ),
    ],
)
def test_a_whole_sentence_is_quoted_before_a_piece_of_one(name, worse, better):
    assert best_of(name, worse, better) == better


def test_a_japanese_quote_is_as_short_as_an_english_one_that_says_as_much():
    short = "注文した商品が予定より四日も遅れて届き、誕生日に間に合いませんでした。"
    long = short + "配送会社に何度も電話しましたが繋がらず、お店からの連絡も一切ありませんでした。"
    assert best_of("配送が遅い", long, short) == short


def test_a_quote_that_repeats_the_name_comes_after_one_that_adds_to_it():
    name = "Subscription renewed without any warning or reminder"
    story = (
        "My subscription renewed overnight with no e-mail first, and by the time that I saw "
        "the charge on my statement the window for a refund had closed, so I am out ninety pounds."
    )
    assert best_of(name, f"My {name.lower()}.", story) == story


def test_the_quote_under_a_name_bears_it_out_and_says_more(example):
    large = [each for each in example.summary["points"] if each["reviews"] >= 8]
    quotes = {each["name"]: plain(each["quotes"][0]) for each in large}
    assert len(quotes) > 10 and all(len(quote) > len(name) + 5 for name, quote in quotes.items())
    # This point also holds complaints of a noisy kettle, which lie nearer to its centre.
    [of_the_bass] = [quote for name, quote in quotes.items() if "bass" in name.lower().split()[:1]]
    assert "bass" in of_the_bass.lower()


def test_the_terminal_gives_the_reports_quote_whole(example):
    printed = findings(example.summary)
    first = next(each for each in example.summary["points"] if f"  {each['name']}:" in printed)
    assert f"“{plain(first['quotes'][0])}”" in " ".join(printed.split())
    assert max(map(len, printed.splitlines())) <= 100


def test_praise_of_many_people_is_not_named_after_one_of_them():
    praise = "very patient", "so patient with me", "patient and kind", "really patient"
    texts = [f"{who} was {praise[at % len(praise)]}." for at, who in enumerate(PEOPLE)]
    names = tenor.analyze(texts).points["name"]
    assert names.str.contains("(?i)patient").any()
    assert not names.str.contains_any(PEOPLE).any()


def test_a_subject_that_the_members_share_stays_in_the_name():
    particulars = Particulars(Counter(priya=1, breakfast=12), 20, {"priya"})
    assert particulars.without_subject("Breakfast was cold") == "Breakfast was cold"
    assert particulars.without_subject("Nobody was helpful") == "Nobody was helpful"
    assert particulars.without_subject("Priya was very patient") == "very patient"
    assert particulars.without_subject("She explained the plans") == "explained the plans"
    assert particulars.are_in("Priya explained the plans")
    assert not particulars.are_in("Explained the plans")


def test_a_proper_noun_is_told_by_its_capital_inside_sentences():
    texts = ["Bill came late.", "The bill was wrong, and Priya fixed it.", "Thanks, Priya", ""]
    assert proper_nouns(pl.Series(texts)) == {"priya"}
    assert proper_nouns(pl.Series([], dtype=pl.String)) == set()
