"""The model-written, model-labelled sentences in `data/sentences`, and emoji added to them."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from tenor.opinions.heads import FLAGS
from training.people import filled
from training.splits import checksum

DATA = Path(__file__).parent / "data"
SIGNS = {"+": "positive", "-": "negative", "0": "neutral", "?": None}
LETTERS = {flag[0]: flag for flag in FLAGS}
# Every seventh line of these files is kept for measuring.
LEND_A_TEST = ("complaints", "places")
_BETWEEN = " || "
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


def written_lines(*, held_out: bool = False) -> Iterator[list[str]]:
    """Each one's sign, the letters of its flags, and its text with marks."""
    for path in sorted((DATA / "sentences").glob("*.tsv")):
        for at, line in enumerate(path.read_text("utf-8").splitlines()[1:]):
            if held_out == (path.stem in LEND_A_TEST and at % 7 == 0):
                yield line.split("\t")


def written_rows(*, held_out: bool = False) -> Iterator[dict]:
    """Rows with `text`, `sentiment`, `flags`, `aspects` and `implicit`."""
    choose = random.Random(0)
    for sign, letters, marked in written_lines(held_out=held_out):
        yield from (as_row(sign, letters, each) for each in filled(marked, choose))


def native_rows() -> Iterator[dict]:
    """As `written_rows` gives them, for the lines that were written in other languages."""
    return (row | {"language": name} for name, row in _rows_in("other-languages"))


def look_alike_rows() -> Iterator[dict]:
    """The same, for lines that only the student learns from. Each is easily taken for another."""
    return (row for _, row in _rows_in("look-alikes"))


def _rows_in(folder: str) -> Iterator[tuple[str, dict]]:
    for path in sorted((DATA / folder).glob("*.tsv")):
        for line in path.read_text("utf-8").splitlines()[1:]:
            yield path.stem, as_row(*line.split("\t"))


def translations() -> Iterator[tuple[str, str, str]]:
    """The language, the checksum of an English line's marked text, and that text translated."""
    for path in sorted((DATA / "translations").glob("*.tsv")):
        for line in path.read_text("utf-8").splitlines():
            yield path.stem, *line.split("\t")


def translated_rows() -> Iterator[dict]:
    """As `written_rows` gives them, with the `language` and the `english` text."""
    lines = {checksum(line[2]): line for line in written_lines()}
    for language, source, marked in translations():
        if line := lines.get(source):
            yield as_row(*line[:2], marked) | {
                "language": language,
                "english": as_row(*line)["text"],
            }


def as_row(sign: str, letters: str, marked: str) -> dict:
    """A pair is two sentences that are judged together."""
    flags = {flag: letter in letters for letter, flag in LETTERS.items()}
    row = _unmark(marked.replace(_BETWEEN, " "), SIGNS[sign])
    return row | {"sentiment": SIGNS[sign], "flags": flags, "is_pair": _BETWEEN in marked}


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
        if row["sentiment"] == "neutral" and not any(row["flags"].values())
    ]
    for _ in range(count):
        [sentiment] = choose.choices(list(_SYMBOLS), [2, 2, 1])
        symbols = " ".join(choose.sample(_SYMBOLS[sentiment], choose.choice([1, 1, 1, 2])))
        words = choose.choice(plain).split()[: choose.choice([0, 2, 4, 30, 30])]
        flags = dict.fromkeys(LETTERS.values(), False) | {"subjective": sentiment != "neutral"}
        yield {"text": " ".join([*words, symbols]), "sentiment": sentiment, "flags": flags}
