"""Find the person, product or place in an English wording that few of a point's members speak of.

In the point's name it would seem to be what all of them are about.
"""

import re
from collections import Counter
from dataclasses import dataclass

import polars as pl

from tenor.languages.english.grammar import HE_OR_SHE, SAID_TO_BE
from tenor.languages.english.words import content_words, is_negation, stems

WORD = re.compile(r"[^\W\d_]+")
# The shares of a point's members that must use a proper noun, or any subject, for it to be theirs.
_OF_A_PROPER_NOUN, _OF_A_SUBJECT = 1 / 3, 1 / 10


def proper_nouns(texts: pl.Series) -> set[str]:
    """In lower case, the words that more often than not have a capital inside a sentence."""

    def counts(pattern: str) -> Counter[str]:
        found = texts.str.extract_all(pattern).explode().drop_nulls()
        words = found.str.extract(r"(\p{L}+)$").str.to_lowercase()
        return Counter(dict(words.value_counts().iter_rows()))

    return set(counts(r"[\p{Ll},] \p{Lu}\p{Ll}+") - counts(r"\b\p{Ll}+"))


@dataclass(frozen=True)
class Particulars:
    writers: Counter[str]
    """How many of the members use each stem."""
    members: int
    proper_nouns: set[str]
    """Those of the whole file, since a name's first word has a capital whatever it is."""

    def without_subject(self, wording: str) -> str:
        """From "Priya was very patient", or "She was very patient", just "very patient"."""
        subject = SAID_TO_BE.match(wording)
        if subject and self._can_go(subject[1]):
            return wording[subject.end() :]
        return HE_OR_SHE.sub("", wording)

    def are_in(self, name: str) -> bool:
        words = WORD.findall(name)
        proper = [word for word in words[:1] if word.lower() in self.proper_nouns]
        proper += filter(str.istitle, words[1:])
        return any(self._is_rarer(word, _OF_A_PROPER_NOUN) for word in proper)

    def _can_go(self, subject: str) -> bool:
        """Without its subject, "Nobody was helpful" would say the opposite."""
        return not is_negation(subject.lower()) and self._is_rarer(subject, _OF_A_SUBJECT)

    def _is_rarer(self, word: str, share: float) -> bool:
        return any(self.writers[each] < share * self.members for each in stems(content_words(word)))
