"""The model-written, model-labelled sentences in `data/`, and emoji added to them."""

import csv
import random
import re
from collections.abc import Iterator
from pathlib import Path

SIGNS = {"+": "positive", "-": "negative", "0": "neutral", "?": None}
LETTERS = {"s": "subjective", "i": "ironic", "o": "offensive", "r": "request", "h": "harm"}
# Every seventh line of these files is kept for measuring.
LEND_A_TEST = ("complaints", "places")
_MARK = re.compile(r"\[(?:(\d) )?([^\]]+)\]|\{(?:(\d)([-+0]) )?([^}]+)\}")
_SYMBOLS = {
    "positive": [
        *"😍🥰😊😀😃😁🙂🤩😎😋😘👍👌👏🙌💯🔥✨🎉🥳💪❤💕💖💗💓💙💚💜🤗😻🌟🏆",
        *(":)", ":-)", ":D", "<3", "=)", "^_^", ";)"),
    ],
    "negative": [
        *"😡😠🤬😤😞😔😢😩😫😒🙄😕🙁☹😣😖🤮🤢👎💩💔❌🤦😑😟🗑",
        ":(",
        ":-(",
        ":/",
        ":'(",
        "-_-",
    ],
    "neutral": [*"📦📱🏠🚗☕🎸🐶📅🍕🔋🎧✈👕🔧📷🤔"],
}


def written_rows(*, held_out: bool = False) -> Iterator[dict]:
    """Rows with `text`, `sentiment`, `flags`, `aspects` and `implicit`."""
    for path in sorted((Path(__file__).parent / "data").glob("*.tsv")):
        with path.open(encoding="utf-8", newline="") as lines:
            for at, line in enumerate(
                csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
            ):
                if held_out != (path.stem in LEND_A_TEST and at % 7 == 0):
                    continue
                sentiment = SIGNS[line["sentiment"]]
                flags = {flag: letter in line["flags"] for letter, flag in LETTERS.items()}
                yield _unmark(line["text"], sentiment) | {"sentiment": sentiment, "flags": flags}


def _unmark(marked: str, sentiment: str | None) -> dict:
    text, done, aspects, opinions = "", 0, [], []
    for mark in _MARK.finditer(marked):
        text += marked[done : mark.start()]
        words = mark[2] or mark[5]
        span = {"start": len(text), "end": len(text) + len(words), "tie": mark[1] or mark[3]}
        if mark[2]:
            aspects.append(span)
        else:
            opinions.append(span | {"polarity": SIGNS[mark[4]] if mark[4] else sentiment})
        text, done = text + words, mark.end()
    for aspect in aspects:
        aspect["opinions"] = [each for each in opinions if each["tie"] == aspect["tie"]]
        signs = {each["polarity"] for each in aspect["opinions"]}
        # Tie 0 marks a plain mention in a sentence that takes a side on something else.
        unmarked = "neutral" if aspect["tie"] == "0" else sentiment
        aspect["polarity"] = signs.pop() if len(signs) == 1 else unmarked
    ties = {aspect["tie"] for aspect in aspects}
    implicit = [
        {"polarity": each["polarity"], "opinions": [each]}
        for each in opinions
        if each["tie"] not in ties
    ]
    return {"text": text + marked[done:], "aspects": aspects, "implicit": implicit}


def emoji_rows(count: int) -> Iterator[dict]:
    """Emoji and emoticons alone, or after a neutral sentence, whose sentiment they then set."""
    choose = random.Random(0)
    plain = [
        row["text"].rstrip(".")
        for row in written_rows()
        if row["sentiment"] == "neutral" and not row["flags"]["subjective"]
    ]
    for _ in range(count):
        [sentiment] = choose.choices(list(_SYMBOLS), [2, 2, 1])
        symbols = " ".join(choose.sample(_SYMBOLS[sentiment], choose.choice([1, 1, 1, 2])))
        words = choose.choice(plain).split()[: choose.choice([0, 2, 4, 30, 30])]
        flags = dict.fromkeys(LETTERS.values(), False) | {"subjective": sentiment != "neutral"}
        yield {"text": " ".join([*words, symbols]), "sentiment": sentiment, "flags": flags}
