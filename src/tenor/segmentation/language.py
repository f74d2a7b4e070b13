"""Tell which language a text is in."""

import re
from functools import cache, lru_cache
from math import inf
from typing import Any, NamedTuple

from tenor.languages.english.words import (
    STOP_WORDS,
    TELLING_WORDS,
    is_in_a_dictionary,
    vader_lexicon,
)
from tenor.languages.names import ENGLISH
from tenor.segmentation.cleaning import EMOJI

_SAMPLE, _IDENTIFIED, _LOOKED_UP = 2000, 500, 30
# A language is likely if it has this much of the likeliest one's chance.
_LIKELY, _MOST_LIKELY = 0.01, 12
_WRITTEN_AS = {"nb": "no", "nn": "no"}
_LETTERS = re.compile(r"[^\s\d!-&(-@]+")
_HAN = re.compile("[\u4e00-\u9fff]")
_WORD = re.compile(r"[^\W\d_]{2,}")
_WHOLE_WORD = re.compile(r"(?<![\w'])[^\W\d_]+(?:'[^\W\d_]+|(?<=[^\W\d_]{2}))(?!\w)")
_LATIN = re.compile(r"[a-zA-Z\u00c0-\u024f\u1e00-\u1eff]")
# Some telling words are also Dutch or Polish, or borrowed everywhere; one or two prove nothing.
_ENGLISH_SHARE = 0.25
# Chosen on English reviews and the training splits of five other languages.
_SHORT, _SURE, _LEAST_ODDS = 8, 3, 0.3


class Guess(NamedTuple):
    code: str
    chance: float


_SURELY_ENGLISH = (Guess(ENGLISH, 1.0),)


def guesses(text: str) -> tuple[Guess, ...]:
    """The languages that it may be in, the likeliest first."""
    sample = EMOJI.sub(" ", text[:_SAMPLE])
    english = _odds_of_english(sample)
    if english == inf:
        return _SURELY_ENGLISH
    chances = _chances(sample)
    others = [Guess(_WRITTEN_AS.get(code, code), p) for code, p in chances if code != ENGLISH]
    likely = [each for each in others[:_MOST_LIKELY] if each.chance >= _LIKELY * others[0].chance]
    if english < 1:
        return tuple(likely)
    return Guess(ENGLISH, english * likely[0].chance), *likely


def other_language(text: str) -> bool:
    return _odds_of_english(EMOJI.sub(" ", text[:_SAMPLE])) < 1


def has_only_english_words(text: str) -> bool:
    """For a phrase, which is too short to tell more of."""
    words = _WHOLE_WORD.findall(text.lower())
    return not _is_in_another_script(text) and all(_evidence(word) > 0 for word in words)


def _odds_of_english(text: str) -> float:
    """Against the likeliest other language, by a model of letters and by looking the words up.

    The model alone calls one short English review in six foreign.
    """
    if not text.isascii() and _is_in_another_script(text):
        return 0
    words = _WORD.findall(text.lower())
    telling = sum(word in TELLING_WORDS for word in words)
    if len(words) > _SHORT and telling >= _ENGLISH_SHARE * len(words):
        return inf
    evidence = [_evidence(word) for word in _WHOLE_WORD.findall(text.lower())[:_LOOKED_UP]]
    if min(evidence, default=0) >= 0:
        return inf
    # Any long text has English words, by chance or borrowed.
    weight = sum(evidence) * _SHORT / max(len(evidence), _SHORT)
    if weight >= _SURE:
        return inf
    chances = dict(_chances(text))
    return chances[ENGLISH] / max(chances.values()) * 10**weight / _LEAST_ODDS


def _is_in_another_script(text: str) -> bool:
    """One Chinese character can be a review. One letter among marks is a face: "¯\\_(ツ)_/¯"."""
    letters = "".join(_WORD.findall(text) or _HAN.findall(text))
    return 2 * len(_LATIN.findall(letters)) < len(letters)


@lru_cache(maxsize=100_000)
def _evidence(word: str) -> float:
    """How many powers of ten a word adds to the odds of English."""
    if len(word) > 2 and (word in TELLING_WORDS or word in STOP_WORDS or word.endswith("n't")):
        return 1.5
    if len(word) > 3 and word in _opinion_words():
        return 1.5
    if not _is_english(word):
        return -0.5
    # Any language has short words that are English by chance, as in "die Ware war".
    return 0.5 if len(word) > 3 else 0.15


def _is_english(word: str) -> bool:
    stem = word.partition("'")[0]
    if stem in STOP_WORDS or word in _opinion_words() or is_in_a_dictionary(stem):
        return True
    # With a letter too few or too many, as in "awsome".
    return len(word) > 5 and (
        word in _short_of_a_letter() or not _opinion_words().isdisjoint(_shortened(word))
    )


@cache
def _opinion_words() -> frozenset[str]:
    """VADER's, which has the slang that a dictionary lacks."""
    return frozenset(word for word, _ in vader_lexicon())


@cache
def _short_of_a_letter() -> frozenset[str]:
    return frozenset(each for word in _opinion_words() for each in _shortened(word))


def _shortened(word: str) -> list[str]:
    """Few people miss the first letter."""
    return [word[:at] + word[at + 1 :] for at in range(1, len(word))]


@lru_cache(maxsize=1)
def _chances(text: str) -> list[tuple[str, float]]:
    """The likeliest first. The last is kept, since `guesses` asks twice of one text."""
    return _identifier().rank(" ".join(_LETTERS.findall(text.lower()))[:_IDENTIFIED])


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
