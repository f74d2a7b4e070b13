"""Real sentences from public reviews, with the marks that a language model gave them.

The list holds a checksum of each sentence and the places of its marks, not the text.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from training.splits import checksum, in_first_half, key, read_lines, sentences, split
from training.written import DATA, as_row

RATED = (
    *("rated-walmart-app", "rated-air-app", "rated-bank-apps", "rated-steam-game"),
    *("rated-vodafone", "rated-fanatics", "rated-rentals", "rated-lounges", "rated-employers"),
)
# So many in a hundred are kept for choosing settings.
_VALIDATION = 10


def rated_half(data: Path, name: str, *, held_out: bool = False) -> list[dict]:
    """Half of a file's reviews may be trained on. The other half only measures."""
    rows = read_lines(data / name / "all.jsonl.gz")
    return [row for row in rows if row["text"] and in_first_half(row["text"]) != held_out]


def _sentences_of_half(data: Path, *, held_out: bool) -> set[str]:
    rows = (row for name in RATED for row in rated_half(data, name, held_out=held_out))
    return {each for row in rows for each in sentences(row["text"])}


@cache
def tested_sentences(data: Path) -> frozenset[str]:
    """The keys of those in the halves that only measure."""
    return frozenset(map(key, _sentences_of_half(data, held_out=True)))


@cache
def _by_checksum(data: Path) -> dict[str, str]:
    films = (row["text"] for row in split(data, "imdb", "train") if len(row["text"]) < 750)
    own = _sentences_of_half(data, held_out=False)
    own |= {each for text in films for each in sentences(text)}
    return {checksum(each): each for each in sorted(own) if key(each) not in tested_sentences(data)}


def labelled_rows(data: Path, *, validation: bool = False) -> Iterator[dict]:
    """As `written.written_rows` gives them."""
    for line in (DATA / "public-marks.tsv").read_text().splitlines():
        own, sign, letters, *marks = line.split("\t")
        text = _by_checksum(data).get(own)
        if text and (int(own, 16) % 100 < _VALIDATION) == validation:
            for place, _, mark in (each.partition("=") for each in reversed(marks)):
                text = text[: int(place)] + mark + text[int(place) :]
            yield as_row(sign, letters, text)
