"""Mask personal details, in a way that leaves offsets valid until the text is shown.

`blanked` fills each detail with a character that stands for its kind. Whatever is then cut, quoted
or highlighted holds no part of it. When it is shown, each run of those becomes a label: [phone].
"""

import re
from collections.abc import Sequence
from typing import TypeVar

import polars as pl

from tenor.languages.names import UNSPACED
from tenor.privacy.addresses import EMAIL, STREET, email_addresses, street_addresses
from tenor.privacy.numbers import ACCOUNT, CARD, IDENTITY, PHONE, personal_numbers

Value = TypeVar("Value")

# Unicode sets these code points aside for a program's own use, so no real text holds them.
_BLANKS = {
    kind: chr(0xFDD0 + at)
    for at, kind in enumerate([EMAIL, STREET, PHONE, CARD, ACCOUNT, IDENTITY])
}
_LABELS = {blank: f"[{kind}]" for kind, blank in _BLANKS.items()}
_RUN = re.compile(f"([{''.join(_LABELS)}])\\1*")
# Every detail has one of these, and most texts have none. Python and Polars both read it.
_MAY_HOLD_DETAILS = (
    r"(?i)[@＠]|[\[(]at[\])]| at \w+( dot |\.)com|\d{3}|\d\d\D{1,3}\d\d\D{1,3}\d\d"
    r"|\d[a-z]? ?\d[a-z]{2}\b|box \d"
    r"|\d[a-z]?,? (?:\S+ ){1,3}(?:st|r[od]|ave|b[ol]|l[an]|c[rlito]|t[er]|p[akl]|dr|wa|sq"
    r"|g[ar]|h[iw]|mews|view|rise|loop)|\d,? (?:bis,? )?(?:rue|ave|bou|imp|all|che|quai)"
    r"|(?:str\S*|weg|gasse|allee|platz|laan|gracht|gatan|vej) ?\d"
    r"|\b(?:calle|av|rua|via|piazza|paseo|ul|corso|plaza)\S* \D{1,50}\d"
    r"|(?:ул|пр|пер)\D{1,50}\d|\d(?:号|號|丁目|番)|[区市町]\D{0,12}\d"
)
_MAY_HOLD = re.compile(_MAY_HOLD_DETAILS)
# In these scripts, and in Korean, no space sets a number or an address apart from the words.
_RUNS_ON = re.compile(f"[{UNSPACED}\uac00-\ud7a3]")
_TELEPHONE = re.compile("手机|手機|电话|電話|携帯|전화")
_NARROWER = {wide: wide - 0xFEE0 for wide in range(ord("！"), ord("～") + 1)}


def _spaced(text: str) -> str:
    """At the same length, with only what the search for numbers and e-mail addresses knows."""
    return _RUNS_ON.sub(" ", _TELEPHONE.sub("☎ ", text.translate(_NARROWER)))


def _blanked(text: str) -> str:
    spaced = text if text.isascii() else _spaced(text)
    found = [*email_addresses(spaced), *personal_numbers(spaced), *street_addresses(text)]
    found.sort(key=lambda each: each[0] - each[1])
    characters: list[str] = []
    # Where two overlap, the longer has the last word, and then the one that was found first.
    for start, end, kind in reversed(found):
        characters = characters or list(text)
        characters[start:end] = _BLANKS[kind] * (end - start)
    return "".join(characters) or text


def blanked(texts: pl.Series) -> pl.Series:
    """The texts at their own lengths, with no character left of any personal detail."""
    rows = texts.str.contains(_MAY_HOLD_DETAILS).arg_true()
    candidates = texts.gather(rows)
    changed = {text: new for text in candidates.unique() if (new := _blanked(text)) != text}
    return texts.clone().scatter(rows, candidates.replace(changed)) if changed else texts


def _labelled(text: str) -> str:
    return _RUN.sub(lambda run: _LABELS[run[1]], text)


def masked(text: str) -> str:
    """The text with a label in place of each personal detail."""
    return _labelled(_blanked(text) if _MAY_HOLD.search(text) else text)


def masked_column(texts: pl.Series) -> pl.Series:
    texts = blanked(texts)
    for blank, label in _LABELS.items():
        texts = texts.str.replace_all(f"{blank}+", label)
    return texts


def masked_pieces(pieces: Sequence[tuple[str, Value]]) -> list[tuple[str, Value]]:
    """The pieces of one text, masked as a whole. A label goes where its detail starts."""
    text, start, shown = _blanked("".join(piece for piece, _ in pieces)), 0, []
    for piece, value in pieces:
        end = start + len(piece)
        goes_on = text[start - 1] if start and text[start - 1] in _LABELS else ""
        if own := text[start:end].lstrip(goes_on):
            shown.append((_labelled(own), value))
        start = end
    return shown
