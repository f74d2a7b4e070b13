"""Words that say little, that deny, or that mark a text as English; and the stems of the rest."""

import re
import unicodedata
from importlib.resources import files

import Stemmer

LETTERS = r"\w+(?:['’]\w+)*"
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
# The small words that change what a verb means: "check in", "turn up".
PARTICLES = ("in", "on", "up", "out", "off")
# "Ease of use" is a heading, and "app is slow" is not.
JOINS_A_HEADING = frozenset("of to for and".split())
# Common in English reviews, and not everyday words of other languages in the Latin alphabet.
TELLING_WORDS = frozenset(
    """the and this that with for it you not but very have they them are my of to is these what
    when from would just good great love nice works work bad best well too our were had does
    like easy excellent perfect awesome thanks thank quality product price
    """.split()
)
NEGATION = (
    r"^(?:not|no|never|none|nothing|nobody|nowhere|neither|nor|without|cannot|hardly|barely|"
    r"\w*n['’]t|(?:do|does|did|is|was|are|would|could|ca|wo)nt)$"
)
_DENIES = re.compile(r"un|in|im|ir|dis|non|mis|.*less$")
ENDS_A_NEGATION = r"^(?:[.,;:!?]|but|however)$"


def vader_lexicon() -> list[list[str]]:
    """English words that carry an opinion, each with its score."""
    lines = (files("vaderSentiment") / "vader_lexicon.txt").read_text("utf-8").splitlines()
    return [line.split("\t")[:2] for line in lines]


def is_negation(word: str) -> bool:
    return bool(re.match(NEGATION, word))


def is_in_a_dictionary(word: str) -> bool:
    from simplemma import is_known

    return is_known(word, lang="en")


def content_words(text: str) -> list[str]:
    return [
        word for word in _WORD.findall(text.lower().replace("’", "'")) if word not in STOP_WORDS
    ]


def blank(found: re.Match[str]) -> str:
    """Spaces to put in its place, so that the rest of the text stays where it is."""
    return " " * len(found[0])


def without_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def inflections(word: str) -> set[str]:
    """Its regular plurals and tenses, among some spellings that are no words."""
    roots = word, word.removesuffix("e"), word + word[-1:], re.sub("y$", "i", word)
    return {root + ending for root in roots for ending in ("s", "es", "ed", "ing")}


def are_opposites(first: str, second: str) -> bool:
    """Of two words with one root, whether only one of them denies it."""
    return bool(_DENIES.match(first)) != bool(_DENIES.match(second))


def stems(words: list[str]) -> set[str]:
    return set(stemmed(words))


def stemmed(words: list[str]) -> list[str]:
    return list(Stemmer.Stemmer("english").stemWords(words))


def places_of(people: str) -> list[str]:
    """What the place might be called that they are from: "canada" is among those of "canadians"."""
    found = re.fullmatch(r"(\w{4,}?)(?:i?ans?|ese|ish|is?|ers?)", people)
    endings = "", "a", "ia", "y", "any", "o", "e", "an"
    return [found[1] + ending for ending in endings] if found else []
