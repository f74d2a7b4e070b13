"""Name each point by the cleanest wording among those nearest to its centre."""

import re
from collections import Counter
from collections.abc import Sequence
from math import log

import numpy as np
import polars as pl

from tenor.analysis.points.grouping import Group
from tenor.analysis.points.particulars import WORD, Particulars, proper_nouns
from tenor.languages.english.grammar import (
    BEFORE_A_DETAIL,
    DROPPED_FROM_A_NAME,
    PERSONAL,
    UNFINISHED,
)
from tenor.languages.english.words import content_words, stems
from tenor.languages.names import UNSPACED
from tenor.opinions.decoding import sigmoid
from tenor.privacy import masked
from tenor.segmentation.cleaning import EMOJI, clean
from tenor.statements.model import Read

MOST_WORDS, _LEAST_WORDS = 10, 3
_COUNTS_AS_A_WORD = re.compile(rf"[{UNSPACED}]{{1,3}}|[^\s{UNSPACED}]+")
_MEMBERS_READ, _CANDIDATES = 150, 24
# Beside a wording's cosine to the centre: how cleanly it reads, and how usual its words are.
_CLEAN_WEIGHT, _USUAL_WEIGHT = 0.5, 0.07
_OWN_NAME_COST = 0.2


def showable(members: pl.DataFrame) -> pl.DataFrame:
    """Those without a personal detail or bad language, and in one language: English if any are."""
    fit = members.filter(~pl.col("private"), ~pl.col("offensive"))
    return fit.filter(pl.col("language_rank") == pl.col("language_rank").min())


def is_in_english(shown: pl.DataFrame) -> bool:
    return (shown["language_rank"] == 0).any()


def wordings(members: pl.DataFrame) -> list[str]:
    """The cores of those that may be shown, as plain text."""
    fit = showable(members).head(_MEMBERS_READ)
    cores = fit.select("quote", "start", "core_start", "core_end").iter_rows()
    return [
        text for quote, at, start, end in cores if (text := _plain(quote[start - at : end - at]))
    ]


def _plain(core: str) -> str:
    words = EMOJI.sub(" ", clean(core).text).split()
    # Indian and Thai words may end in a vowel sign, which is no letter.
    text = re.sub(r"^[^\w$£€]+|[^\w%\u0900-\u0963\u0970-\u109f]+$", "", " ".join(words))
    text = re.sub(r"[!?.]{2,}|!", ",", text) if text.count('"') % 2 == 0 else text.replace('"', "")
    return text if text.count("(") == text.count(")") else re.sub("[()]", "", text)


def point_names(
    groups: Sequence[Group], sample: pl.DataFrame, taken: set[str], read: Read
) -> list[str | None]:
    """None for a group without a wording that may be shown. No name is given twice."""
    proper = proper_nouns(sample["quote"])
    candidates = [_candidates(group, proper) for group in groups]
    phrases = read([text for own in candidates for text in own])
    cleanness, taken = sigmoid(phrases.as_name), {each.casefold() for each in taken}
    names: list[str | None] = []
    end = 0
    for group, own in zip(groups, candidates, strict=True):
        place = slice(end, end := end + len(own))
        merit = phrases.vectors[place] @ group.centre + _CLEAN_WEIGHT * cleanness[place]
        merit = (merit + list(own.values())).round(4)
        texts = list(own)
        free = (
            texts[at]
            for at in np.argsort(-merit, kind="stable")
            if texts[at].casefold() not in taken
        )
        names.append(name := next(free, None))
        taken.add((name or "").casefold())
    return names


def _candidates(group: Group, proper: set[str]) -> dict[str, float]:
    """Each with the merit that its words give it. A brand, a name or a typo is an unusual word."""
    said, is_english = wordings(group.members), is_in_english(showable(group.members))
    writers = Counter(word for text in said for word in stems(content_words(text)))
    spelling, particulars = _spellings(said), Particulars(writers, len(said), proper)
    merits: dict[str, float] = {}
    times = Counter[str]()
    for rank, text in enumerate(said):
        spelled = WORD.sub(lambda word: spelling[word[0].lower()], text)
        forms = _as_headlines(particulars.without_subject(spelled)) if is_english else [spelled]
        for name in dict.fromkeys(as_name(each, group.code) for each in forms):
            times[name] += 1
            if name not in merits:
                shares = [max(writers[word], 1) for word in stems(content_words(name))] or [1]
                usual = sum(map(log, sorted(shares))) / len(shares) - log(len(said))
                odd = _oddness(name, group)
                odd += _OWN_NAME_COST * (is_english and particulars.are_in(name))
                merits[name] = _USUAL_WEIGHT * usual - odd - 0.1 * rank / len(said)
    merits = {name: merit + 0.03 * log(times[name]) for name, merit in merits.items()}
    return dict(Counter(merits).most_common(_CANDIDATES))


def _as_headlines(text: str) -> list[str]:
    """One writer's "Room smelled awful after the rain" may name the point without its detail."""
    starts = (text[: each.start()] for each in BEFORE_A_DETAIL.finditer(text))
    whole = (each for each in starts if not UNFINISHED.search(each))
    forms = text, *(each for each in whole if len(each.split()) >= _LEAST_WORDS)
    return [DROPPED_FROM_A_NAME.sub("", each) or each for each in forms]


def _oddness(name: str, group: Group) -> float:
    length = len(_words(name))
    odd = 0.5 * name.endswith("…") + 0.3 * (length == 1) + 0.02 * max(length - 7, 0)
    # An amount or a date is one writer's own.
    odd += 0.1 * (not group.code and any(map(str.isdigit, name)))
    return odd + 0.04 * bool(PERSONAL.search(name))


def _words(text: str) -> list[re.Match[str]]:
    return list(_COUNTS_AS_A_WORD.finditer(text))


def _spellings(texts: list[str]) -> dict[str, str]:
    """Each word in the case that it mostly has inside a sentence, so that no name shouts."""
    inside = (
        word
        for text in texts
        if not (text.isupper() or text.istitle())
        for word in WORD.findall(text)[1:]
    )
    spelling = {word.lower(): word.lower() for text in texts for word in WORD.findall(text)}
    counts = Counter(inside)
    for word, count in counts.items():
        is_shouted = word.isupper() and len(word) > 4
        if count > counts[word.lower()] and not is_shouted:
            spelling[word.lower()] = word
    return spelling | {"i": "I"}


def as_name(text: str, code: str | None = None) -> str:
    name = " ".join(text.split())
    if len(words := _words(name)) > MOST_WORDS:
        name = name[: words[MOST_WORDS - 1].end()] + "…"
    if code:
        spelled = rf"(?i)\b{'[-_ ]?'.join(code)}\b"
        name, found = re.subn(spelled, lambda match: match[0].upper(), name)
        name += "" if found else f" ({code.upper()})"
    is_lower = name.split()[0].islower()
    return masked(name[0].upper() + name[1:] if is_lower else name)
