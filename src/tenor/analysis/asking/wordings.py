"""The forms and other wordings that a file's writers use for a subject's words."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

import polars as pl

from tenor.analysis.queries import Subject
from tenor.errors import InputError
from tenor.languages.english.words import (
    LETTERS,
    NEGATION,
    PARTICLES,
    STOP_WORDS,
    are_opposites,
    content_words,
    inflections,
    is_negation,
    stemmed,
)
from tenor.models.embedder import EMBEDDER
from tenor.models.hardware import Hardware
from tenor.statements.heads import COMPLAINT, KINDS, PRAISE
from tenor.statements.model import read_phrases

# "Check-in" is not about checks, nor "C++" about "C".
_WORD = re.compile(rf"\w+-(?:{'|'.join(PARTICLES)})(?=s?\b)s?|{LETTERS}\+*")
# Any negation will do, up to two words before: "has not yet been shipped".
_DENIED = rf"\b{NEGATION.strip('^$')} (?:\w+ ){{0,2}}"
# A longer or shorter form of a word counts if it is so like it: "crowded" for "overcrowding".
_LIKE_A_WORD, _LIKE_WITH_A_PREFIX, _SHORTEST_ROOT = 0.75, 0.6, 4
# Other words count if so many statements have them, and they are so like the subject.
_IN_USE, _LIKE_A_PHRASE, _MOST_OF_A_PHRASE = 3, 0.8, 0.715
_A_TERM, _OF_ITS_USES = 10, 0.15


def phrases(name: str) -> list[str]:
    """ "Or" parts them."""
    parts = re.split(r"\bor\b", name.lower().replace("’", "'"))
    return [each.strip() for each in parts if telling_words(each)]


def telling_words(phrase: str) -> list[str]:
    return [word for word in _WORD.findall(phrase) if word not in STOP_WORDS]


def alternatives(name: str) -> list[list[str]]:
    return list(map(telling_words, phrases(name)))


@lru_cache(maxsize=1000)
def side_of(words: str) -> str | None:
    """ "Rude" is a complaint and "reliable" is praise, where "halal" is neither."""
    read = read_phrases([words], Hardware(), in_any_language=False)
    return KINDS[kind] if (kind := read.as_kind[0].argmax()) in (COMPLAINT, PRAISE) else None


class Wordings:
    """Learned from a sample of the statements, with `row` and `quote`."""

    def __init__(self, sample: pl.DataFrame) -> None:
        self._sample = sample
        self._forms: dict[str, tuple[str, ...]] = {}
        self._others: dict[str, list[str]] = {}

    def worded(self, name: str) -> Subject:
        """By its words alone, in any of their forms, and by its `others`."""
        return self.literal(" or ".join([name, *self.others(name)]))

    def literal(self, name: str) -> Subject:
        if not (patterns := tuple(map(self._patterns, alternatives(name)))):
            raise InputError(f"{name!r} has no word to look for. Name a subject.")
        return Subject(patterns)

    def others(self, name: str) -> list[str]:
        """What the writers call a thing of two words: "customer service" for "customer support"."""
        if name not in self._others:
            pairs = (e for e in alternatives(name) if len(e) == 2 and not is_negation(e[0]))
            self._others[name] = [other for each in pairs for other in self._like(*each)]
        return self._others[name]

    def other_forms(self, name: str) -> list[str]:
        """Those that the writers use, the commonest first."""
        typed = {word for each in alternatives(name) for word in each if not is_negation(word)}
        forms = {form for word in typed for form in self._forms_of(word)} - typed
        used = self._vocabulary.filter(pl.col("word").is_in(list(forms)))
        return used.sort("count", descending=True, maintain_order=True)["word"].to_list()

    def holding(self, words: Sequence[str]) -> pl.DataFrame:
        return self._sample.filter(self.literal(" ".join(words)).matches)

    def reviews_with(self, subject: Subject) -> int:
        return self._sample.filter(subject.matches)["row"].n_unique()

    def go_together(self, first: str, second: str) -> float:
        """How many times as often as by chance one statement holds both words."""
        one, other, both = (
            len(self.holding(each)) for each in ([first], [second], [first, second])
        )
        return both * len(self._sample) / max(one * other, 1)

    def are_a_term(self, first: str, second: str) -> bool:
        """Whether the second word often comes right after the first."""
        both, alone = (
            int(self._lowered.str.contains(rf"\b{pl.escape_regex(each)}\b").sum())
            for each in (f"{first} {second}", second)
        )
        return both >= max(_A_TERM, _OF_ITS_USES * alone)

    def _patterns(self, words: list[str]) -> tuple[str, ...]:
        """A negation is a part of the word after it."""
        return tuple(
            (_DENIED if is_negation(before) else r"\b") + _any_of(self._forms_of(word))
            for (before, word), after in zip(pairwise(["", *words]), [*words[1:], ""], strict=True)
            if not (is_negation(word) and after)
        )

    def _like(self, first: str, last: str) -> list[str]:
        # The first word stays, since its opposite would look much alike.
        own, used = self._forms_of(last), self._uses(rf"\b{pl.escape_regex(first)} \w+")
        others = [e for e in used if len(w := content_words(e)) == 2 and w[1] not in own]
        phrase, head, *vectors = EMBEDDER([f"{first} {last}", last, *others])
        like = [
            e for e, each in zip(others, vectors, strict=True) if each @ phrase >= _LIKE_A_PHRASE
        ]
        # "Office politics" is called "politics" too, but "long hours" are not just "hours".
        is_enough = head @ phrase >= _MOST_OF_A_PHRASE and not side_of(f"{first} {last}")
        return [*like, last] if is_enough and not self._has_other_kinds(first, last) else like

    def _has_other_kinds(self, first: str, last: str) -> bool:
        """Whether writers also speak of another kind of it: "free shipping" beside "express"."""
        before = self._uses(rf"\b\w+ {_any_of(self._forms_of(last))}")
        counts = {each.split()[0]: count for each, count in before.items()}
        least = counts.pop(first, 0)
        return any(
            count >= least and content_words(word) and not (is_negation(word) or side_of(word))
            for word, count in counts.items()
        )

    def _uses(self, pattern: str) -> dict[str, int]:
        """Whatever the pattern finds in several statements, and how often."""
        uses = self._lowered.str.extract_all(pattern).explode().drop_nulls().value_counts()
        return dict(uses.filter(pl.col("count") >= _IN_USE).sort("quote").rows())

    def _forms_of(self, word: str) -> tuple[str, ...]:
        if word not in self._forms:
            self._forms[word] = (word, *sorted(self._akin(word) - {word}))
        return self._forms[word]

    def _akin(self, word: str) -> set[str]:
        """A stem alone would make "customer" a form of "custom", so the meaning has to agree."""
        verb, _, particle = word.partition("-")
        if particle:
            [root], particle = stemmed([verb]), particle.removesuffix("s")
            verbs = {verb, root, *inflections(root)}
            return {f"{verb}-{particle}s", *(f"{each}-{particle}" for each in verbs)}
        if word.endswith("+"):
            return set()
        [stem], own = stemmed([word]), pl.col("stem")
        is_akin = own.str.contains(stem, literal=True) | pl.lit(stem).str.contains(
            own, literal=True
        )
        is_long = own.str.len_chars() >= _SHORTEST_ROOT if len(stem) >= _SHORTEST_ROOT else False
        akin = self._vocabulary.filter((own == stem) | (is_akin & is_long))["word"].to_list()
        akin = [each for each in akin if not are_opposites(word, each)]
        vectors = EMBEDDER([word, *akin])
        return {f"{word}s"} | {
            each
            for each, likeness in zip(akin, vectors[1:] @ vectors[0], strict=True)
            if likeness >= (_LIKE_A_WORD if each[:3] == word[:3] else _LIKE_WITH_A_PREFIX)
            or each in inflections(word)
            or word in inflections(each)
        }

    @cached_property
    def _lowered(self) -> pl.Series:
        return self._sample["quote"].str.to_lowercase()

    @cached_property
    def _vocabulary(self) -> pl.DataFrame:
        words = self._lowered.str.extract_all(r"\w+(?:-\w+)?").explode().drop_nulls()
        counts = words.alias("word").value_counts().sort("word")
        joined = counts["word"].str.replace("-", "").to_list()
        return counts.with_columns(stem=pl.Series(stemmed(joined), dtype=pl.String))


def _any_of(forms: Sequence[str]) -> str:
    spelled = "|".join(pl.escape_regex(each).replace(r"\-", "[- ]?") for each in forms)
    return f"(?:{spelled})" + (r"\b" if forms[0][-1].isalnum() else "")
