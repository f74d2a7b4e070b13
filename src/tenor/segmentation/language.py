"""Tell text in another language from English, erring toward English."""

import re
from functools import cache
from typing import Any

from tenor.segmentation.cleaning import EMOJI

_SAMPLE = 2000
_WORD = re.compile(r"[^\W\d_]{2,}")
_LATIN = re.compile(r"[a-zA-Z\u00c0-\u024f\u1e00-\u1eff]")
# Common in English reviews, and not everyday words of other languages in the Latin alphabet.
_ENGLISH = frozenset(
    """the and this that with for it you not but very have they them are my of to is these what
    when from would just good great love nice works work bad best well too our were had does
    like easy excellent perfect awesome thanks thank quality product price
    """.split()
)
# Some of those words are also Dutch or Polish, or borrowed everywhere; one or two prove nothing.
_ENGLISH_SHARE = 0.25


def other_language(text: str) -> bool:
    words = _WORD.findall(EMOJI.sub(" ", text[:_SAMPLE]).lower())
    if sum(word in _ENGLISH for word in words) >= _ENGLISH_SHARE * len(words):
        return False
    letters = "".join(words)
    if 2 * len(_LATIN.findall(letters)) < len(letters):
        return True
    if len(set(words)) < 3:
        return False
    # The top label alone calls one short English review in six foreign.
    return dict(_identifier().rank(" ".join(words)))["en"] < 0.001


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
