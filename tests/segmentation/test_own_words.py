"""Words that are not the writer's are left out, and the writer's never are."""

import random

import polars as pl
import pytest

import tenor
from tenor.segmentation.language import other_language
from tenor.segmentation.records import Column, split_record

BODY = "The printer jams on every page."
LETTERS = [
    f"Dear Ms Okafor,\n\nI hope you are well. {BODY}\n\nYours sincerely,\nKim Park\nWe love ink!",
    f"Hello,\n{BODY}\nThanks\nKim",
    f"{BODY}\n\n-- \nKim Park | Happy Prints\nSimply the best",
    f"{BODY}\r\n\r\nSent from my Galaxy\r\n\r\nFrom: Help\r\nSent: Friday\r\nGreat news for you!",
    f"On 4 May 2026, at 10:02, Help <help@example.org>\nwrote:\n> Lovely to hear!\n\n{BODY}",
    f"<p>Hi there,</p><p>{BODY}</p>On 4 May 2026 Help wrote:<blockquote>Great!</blockquote>",
    f"Hi team, {BODY} Kind regards, Kim Park Head of Delight",
    f"{BODY}\n\nThis e-mail and its attachments are confidential. Misuse is a crime.",
    f"CAUTION: This email originated from outside. Beware!\n\n{BODY}",
    f"Agent: Wonderful to meet you!\nCustomer: {BODY}\nAgent: Perfect, thanks!",
    f"##- Please type your reply above this line -##\n{BODY}",
    f"----- Forwarded message -----\nFrom: Kim\nDate: Friday\nTo: Help\n\n{BODY}",
    f"{BODY} Response from the owner: We adore our guests!",
    f"[09:01] Kim: {BODY}\n[09:02] Sam (Support): Great question!",
    f"{BODY}\n\nKim Park\nOffice Manager\nHappy Prints",
    f"{BODY}\nCheers\nkim",
    f"@HappyPrints @great_help {BODY}",
]
OPINIONS = [
    "Hello Fresh is great and I mean it",
    "Hey this is awful, fix it",
    "Thanks\nGreat App\nBut it crashes",
    "> be me\n> buy the game\n> it crashes",
    "Pros:\n-- Good pay, nice people\n-- Free tea",
    "Slow and rude.\nSupport: useless\nCustomer care: none",
    "On Monday they wrote: your refund is late. It still is.",
    "Awful trip.\nFrom: Leeds\nTo: York\nThe train was filthy.",
    "With regards to the lid, it is awful.\nIt leaks.",
]
SAID = [
    f"The {thing} {verdict}."
    for thing in "lid cord base spout filter switch light handle box manual".split()
    for verdict in ("broke in a week", "is lovely", "feels cheap", "works well", "came scratched")
]


def read(text):
    found, *_ = split_record(text, [len(text)], [Column()])
    return [text[slice(*each.locate(0, len(each.text)))] for each in found]


def sentences_read(analysis):
    spans = analysis.sentences.join(analysis.reviews.select("row", "text"), on="row")
    return {text[start:end] for text, start, end in spans["text", "start", "end"].rows()}


@pytest.mark.parametrize("letter", LETTERS)
def test_only_the_body_of_a_letter_is_read(letter):
    assert read(letter) == [BODY]


def test_a_postscript_is_the_writers():
    assert read(f"{BODY}\nBest regards,\nKim\n\nPS the tray is bent") == [
        BODY,
        "PS the tray is bent",
    ]


@pytest.mark.parametrize("text", OPINIONS)
def test_what_only_looks_like_a_letter_is_read_whole(text):
    assert "".join("".join(read(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("template", "every"),
    [
        ("{} View full review", 4),
        ("{}Flag as inappropriate", 1),
        ("[Free sample from the maker] {}", 5),
        ("{}\nDate of visit: March {n}, 2024", 1),
        ("I was sent this product for free in return for my review. {}", 3),
        ("Posted by a happy member | {}", 2),
        ("{}\n{n} shoppers found this useful. Was it of use to you?", 1),
        ("{} Thank you for shopping with us, we adore every one of our customers!", 3),
    ],
)
def test_fixed_text_is_learned_from_the_file(template, every):
    texts = [text if n % every else template.format(text, n=n) for n, text in enumerate(SAID)]
    analysis = tenor.analyze(texts)
    assert sentences_read(analysis) == set(SAID)
    assert analysis.reviews["text"].to_list() == texts
    assert "Left out as template text" in analysis.report()


@pytest.mark.parametrize(
    "popular",
    [
        "The battery died.",
        "Highly recommended!",
        "Please call me.",
        "Please bring back the old version of this kettle.",
        "I would gladly recommend this to my friends and family.",
        "I will never buy from this awful company again as long as I live.",
    ],
)
def test_what_many_people_say_in_the_same_words_is_not_fixed_text(popular):
    texts = [text if n % 2 else f"{text} {popular}" for n, text in enumerate(SAID)]
    assert popular in sentences_read(tenor.analyze(texts))


def test_fixed_text_does_not_depend_on_the_order_of_rows():
    texts = [f"{text} See less" if n % 3 else text for n, text in enumerate(SAID)]
    shuffled = random.Random(0).sample(texts, len(texts))
    learned = [tenor.analyze(each).summary["fixed_text"] for each in (texts, shuffled)]
    assert learned == [[{"column": "text", "text": "See less", "opens": False}]] * 2


def test_a_shared_disclaimer_makes_no_copy():
    footer = (
        "This message is confidential and meant for its addressee, who "
        + "must not pass it on " * 5
    )
    texts = [f"{text}\n\n{footer}" for text in SAID]
    assert tenor.analyze(texts).suspects.is_empty()


def test_a_review_that_joins_the_pros_and_cons_is_not_read_twice():
    table = pl.DataFrame(
        {"review": "Free tea.\nLow pay.\nAsk us.", "pros": "Free tea.", "cons": "Low pay."}
    )
    assert len(tenor.analyze(table).sentences) == 3


@pytest.mark.parametrize(
    "text", ["Horrendo", "Nicht gut", "Très déçu", "Het is slecht", "Bekaar app", "Buruk sekali"]
)
def test_a_short_foreign_text_is_not_english(text):
    assert other_language(text)


@pytest.mark.parametrize(
    "text", ["Awsome", "Thanks Kieran", "Won't open on Pixel", "gr8", "Luv it"]
)
def test_names_slang_and_slips_are_english(text):
    assert not other_language(text)
