"""Tell a near miss: passages on the right subject that lack what the question turns on."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tenor.languages.english.questions import SAYS_NO_SUBJECT
from tenor.languages.english.words import content_words, stems, without_accents
from tenor.models.embedder import EMBEDDER, MINILM
from tenor.models.hardware import Hardware
from tenor.models.tokens import open_tokenizer

# The cosines from which two words mean the same, and from which they are on one subject.
_SAME, _AKIN = 0.8, 0.55
# The tokenizer's whole words begin here, the commonest first.
_FIRST_WORD, _WORDS = 1995, 30_000


@dataclass(frozen=True)
class Coverage:
    strangeness: float
    """From 0 to 1, of the rarest word that the index lacks and the passages have nothing like."""
    lacks_a_name: bool
    """Whether the passages lack a word that the question writes as a name."""


def coverage(
    question: str, texts: Sequence[str], is_indexed: Callable[[str], bool], hardware: Hardware
) -> Coverage:
    likeness = _likeness(_words(question), " ".join(texts), hardware)
    lacking = {word: 1 - each for word, each in likeness.items() if each < 1}
    names = {
        each.lower() for each in re.findall(r"(?<=[\w,] )(?:\w*[A-Z_]\w*|[a-z]+\d\w*)", question)
    }
    return Coverage(
        max((gap * _rarity(w) ** 3 for w, gap in lacking.items() if not is_indexed(w)), default=0),
        any(likeness.get(name, 1) < _SAME for name in names),
    )


def is_on_the_subject(question: str, text: str, hardware: Hardware) -> bool:
    """Whether the text has any word that says what the question is about."""
    telling = [word for word in _words(question) if word not in SAYS_NO_SUBJECT]
    if not telling or stems(telling) & stems(_words(text)):
        return True
    return max(_likeness(telling, text, hardware).values()) >= _AKIN


def _words(text: str) -> list[str]:
    """With the parts of names such as keepAlive."""
    text = without_accents(text)
    parted = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", text)
    return [word for word in dict.fromkeys(content_words(f"{text} {parted}")) if "'" not in word]


def _likeness(words: list[str], text: str, hardware: Hardware) -> dict[str, float]:
    """Of each word to the one most like it in the text."""
    held = _words(text)
    held_stems, likeness = stems(held), dict.fromkeys(words, 1.0)
    if absent := [word for word in words if not stems([word]) <= held_stems]:
        vectors = EMBEDDER([*absent, *held], hardware)
        best = (vectors[: len(absent)] @ vectors[len(absent) :].T).max(1, initial=0)
        likeness.update(zip(absent, best.clip(max=0.99).tolist(), strict=True))
    return likeness


def _rarity(word: str) -> float:
    """In English at large, from 0 to 1."""
    ids = open_tokenizer(MINILM).encode(word, add_special_tokens=False).ids
    return math.log(max(ids[0] - _FIRST_WORD, 1), _WORDS) if len(ids) == 1 else 1
