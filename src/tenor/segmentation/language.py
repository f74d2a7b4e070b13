"""Tell text in another language from English."""

import re
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from tenor.languages.english.words import STOP_WORDS, TELLING_WORDS, vader_lexicon
from tenor.segmentation.cleaning import EMOJI

_SAMPLE = 2000
_WORD = re.compile(r"[^\W\d_]{2,}")
_WHOLE_WORD = re.compile(r"(?<![\w'])[^\W\d_]+(?:'[^\W\d_]+|(?<=[^\W\d_]{2}))(?!\w)")
_LATIN = re.compile(r"[a-zA-Z\u00c0-\u024f\u1e00-\u1eff]")
# Some telling words are also Dutch or Polish, or borrowed everywhere; one or two prove nothing.
_ENGLISH_SHARE = 0.25
# For short texts. Chosen on English reviews and the training splits of five other languages.
_SHORT, _SURE, _LEAST_ODDS = 8, 3, 0.3


def other_language(text: str) -> bool:
    sample = EMOJI.sub(" ", text[:_SAMPLE])
    words = _WORD.findall(sample.lower())
    if len(words) <= _SHORT and _has_foreign_words(sample):
        return True
    if sum(word in TELLING_WORDS for word in words) >= _ENGLISH_SHARE * len(words):
        return False
    letters = "".join(words)
    if 2 * len(_LATIN.findall(letters)) < len(letters):
        return True
    if len(set(words)) < 3:
        return False
    # The top label alone calls one short English review in six foreign.
    return _chances(words)["en"] < 0.001


def _has_foreign_words(text: str) -> bool:
    """A few words are too few for a model of letters alone, so they are also looked up."""
    words = _WHOLE_WORD.findall(text.lower())
    evidence = [_evidence(word) for word in words]
    if min(evidence, default=0) >= 0 or sum(evidence) >= _SURE:
        return False
    chances = _chances(words)
    return chances["en"] / max(chances.values()) * 10 ** sum(evidence) < _LEAST_ODDS


@lru_cache(maxsize=100_000)
def _evidence(word: str) -> float:
    """How many powers of ten a word adds to the odds of English."""
    if len(word) > 2 and (word in TELLING_WORDS or word in STOP_WORDS or word.endswith("n't")):
        return 1.5
    if len(word) > 3 and word in _opinion_words().get(word[0], []):
        return 1.5
    if not _is_english(word):
        return -0.5
    # Any language has short words that are English by chance, as in "die Ware war".
    return 0.5 if len(word) > 3 else 0.15


def _is_english(word: str) -> bool:
    from simplemma import is_known

    stem = word.partition("'")[0]
    alike = _opinion_words().get(word[0], [])
    if stem in STOP_WORDS or word in alike or is_known(stem, lang="en"):
        return True
    # With one slip of spelling, as in "awsome".
    return len(word) > 5 and bool(get_close_matches(word, alike, 1, 0.9))


@cache
def _opinion_words() -> dict[str, list[str]]:
    """VADER's by first letter, which has the slang that a dictionary lacks."""
    words = sorted(word for word, _ in vader_lexicon())
    return {letter: list(group) for letter, group in groupby(words, key=lambda word: word[0])}


def _chances(words: list[str]) -> dict[str, float]:
    return dict(_identifier().rank(" ".join(words)))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
