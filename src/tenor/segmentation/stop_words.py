"""The English words that say little by themselves, and the stems of those that say more."""

import re

import Stemmer

from tenor.segmentation.words import LETTERS

_WORD = re.compile(LETTERS)
# Negations are not among them.
STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being both but by
    can could did do does doing during each for from had has have having he her here hers herself
    him himself his how i if in into is it its itself just me might must my myself of on or other
    our ours ourselves own shall she should so some such than that the their theirs them themselves
    then there these they this those through to until us very was we were what when where which
    while who whom whose why will with would you your yours yourself
    i'm i've i'll i'd it's he's she's that's there's what's we're we've they're they've you're
    """.split()
)


def content_words(text: str) -> list[str]:
    return [
        word for word in _WORD.findall(text.lower().replace("’", "'")) if word not in STOP_WORDS
    ]


def stems(words: list[str]) -> set[str]:
    return set(Stemmer.Stemmer("english").stemWords(words))
