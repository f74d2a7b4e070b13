"""Which statements are about a subject: a theme's, or those with its words or their points."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from tenor.analysis.catalogue import OVERALL
from tenor.analysis.queries import Subject, run
from tenor.analysis.state import State
from tenor.errors import InputError
from tenor.languages.english.cues import THE_THING
from tenor.languages.english.words import (
    LETTERS,
    PARTICLES,
    STOP_WORDS,
    are_opposites,
    content_words,
    inflections,
    stemmed,
    stems,
)
from tenor.models.embedder import EMBEDDER, Vectors
from tenor.models.hardware import Hardware
from tenor.statements.heads import COMPLAINT, KINDS, PRAISE
from tenor.statements.model import read_phrases

# "Check-in" is not about checks, nor "C++" about "C".
_WORD = re.compile(rf"\w+-(?:{'|'.join(PARTICLES)})\b|{LETTERS}\+*")
_SAMPLED_REVIEWS = 20_000
# A point is about a subject if so many of its statements hold the words, or its name is so like it.
_MOST_OF_A_POINT, _LIKE_A_NAME = 0.7, 0.75
# Less likeness is enough if the general encoder sees it too, since the two models err differently.
_LIKE_A_NAME_TO_BOTH = 0.58
# A longer or shorter form of a word counts if it is so like it: "crowded" for "overcrowding".
_LIKE_A_WORD, _LIKE_WITH_A_PREFIX, _SHORTEST_ROOT = 0.75, 0.6, 4
# Other words count if so many statements have them, and they are so like the subject.
_IN_USE, _LIKE_A_PHRASE, _MOST_OF_A_PHRASE = 3, 0.8, 0.715
_LIKE_SUBJECTS, _MUCH_OF_A_THEME = 0.55, 0.4
# What is under review is named in so many reviews, and no theme has more of its statements.
_EVERYWHERE, _IN_ONE_THEME = 0.2, 0.3


class Subjects:
    """Learns the file's own words from a sample of it."""

    def __init__(self, state: State) -> None:
        self._catalogue, self._hardware = state.catalogue, Hardware()
        found = state.unedited.catalogue.themes if state.has_found_themes else {}
        self._named_by_people = state.catalogue.themes.keys() - found.keys()
        queries, records = state.queries, state.summary["counts"]["records"]
        sampled = pl.col("row") % -(-max(records, 1) // _SAMPLED_REVIEWS) == 0
        self.sample = run(
            queries.mentions().filter(sampled).select("row", "start", "quote", "point", "theme")
        )
        self._known: dict[str, Subject] = {}
        self._about: dict[str, Subject] = {}
        self._wordings: dict[str, list[str]] = {}

    def about(self, name: str) -> Subject:
        """The theme of that name, which the report counts; or else its words and their points."""
        if name not in self._about:
            self._about[name] = self._find(name)
        return self._about[name]

    def _find(self, name: str) -> Subject:
        worded = self.worded(name)
        if (theme := self.theme_named(name)) and self._keeps_to_its_name(theme, worded):
            return Subject(theme=theme)
        shares = self.sample.drop_nulls("point").group_by("point").agg(held=worded.matches.mean())
        points = set(shares.filter(pl.col("held") >= _MOST_OF_A_POINT)["point"])
        if self._catalogue.points and "+" not in name:
            wanted = self._vectors(list(map(" ".join, _alternatives(name))))
            own, general = (names @ each.T for names, each in zip(self._names, wanted, strict=True))
            is_like = (own >= _LIKE_A_NAME) | (np.minimum(own, general) >= _LIKE_A_NAME_TO_BOTH)
            points |= {self._catalogue.ids[at] for at in np.flatnonzero(is_like.any(1))}
        return Subject(worded.words, tuple(sorted(points)))

    def theme_named(self, name: str) -> str | None:
        own, themes = _stems(name), self._catalogue.themes
        return next((each for each in themes if each != OVERALL and _stems(each) == own), None)

    def worded(self, name: str) -> Subject:
        """By its words alone, in any of their forms, and by its `other_wordings`."""
        return self.literal(" or ".join([name, *self.other_wordings(name)]))

    def literal(self, name: str) -> Subject:
        """ "Or" parts alternatives."""
        if name not in self._known:
            if not (words := tuple(tuple(map(self._forms, each)) for each in _alternatives(name))):
                raise InputError(f"{name!r} has no word to look for. Name a subject.")
            self._known[name] = Subject(words)
        return self._known[name]

    def other_wordings(self, name: str) -> list[str]:
        """What the file's writers call a thing of two words: "customer service" for "support"."""
        if name not in self._wordings:
            pairs = (each for each in _alternatives(name) if len(each) == 2)
            self._wordings[name] = [other for each in pairs for other in self._like(*each)]
        return self._wordings[name]

    def _like(self, first: str, last: str) -> list[str]:
        # The first word stays, since its opposite would look much alike.
        pattern, quotes = rf"\b{pl.escape_regex(first)} \w+", self.sample["quote"]
        uses = quotes.str.to_lowercase().str.extract_all(pattern).explode().drop_nulls()
        common = uses.value_counts().filter(pl.col("count") >= _IN_USE).sort("quote")["quote"]
        own = self._forms(last)
        others = [e for e in common if len(w := content_words(e)) == 2 and w[1] not in own]
        phrase, head, *vectors = EMBEDDER([f"{first} {last}", last, *others], self._hardware)
        like = [
            e for e, each in zip(others, vectors, strict=True) if each @ phrase >= _LIKE_A_PHRASE
        ]
        # "Office politics" is called "politics" too, but "long hours" are not just "hours".
        is_enough = head @ phrase >= _MOST_OF_A_PHRASE and not self.side_of(f"{first} {last}")
        return [*like, last] if is_enough else like

    def in_use(self, words: set[str]) -> list[str]:
        return self._vocabulary.filter(pl.col("word").is_in(list(words)))["word"].to_list()

    def reviews_with(self, words: Sequence[str]) -> int:
        """In the sample."""
        return self._holding(words)["row"].n_unique()

    def is_the_thing(self, word: str) -> bool:
        """Whether it names what is under review, as "app" does in the reviews of an app."""
        if stems([word]) <= THE_THING:
            return True
        held = self._holding([word])
        themes = held["theme"].drop_nulls()
        largest = max(themes.filter(themes != OVERALL).unique_counts(), default=0)
        is_everywhere = held["row"].n_unique() >= _EVERYWHERE * self.sample["row"].n_unique()
        return is_everywhere and len(themes) * _IN_ONE_THEME > largest

    def go_together(self, first: str, second: str) -> float:
        """How many times as often as by chance one statement holds both words."""
        one, other, both = (
            len(self._holding(each)) for each in ([first], [second], [first, second])
        )
        return both * len(self.sample) / max(one * other, 1)

    def are_alike(self, first: str, second: str) -> bool:
        one, other = EMBEDDER([first, second], self._hardware)
        return bool(one @ other >= _LIKE_SUBJECTS)

    def most_like(self, whole: str, parts: Sequence[str]) -> str:
        vectors = EMBEDDER([whole, *parts], self._hardware)
        return parts[int((vectors[1:] @ vectors[0]).argmax())]

    def side_of(self, words: str) -> str | None:
        """ "Rude" is a complaint and "reliable" is praise, where "halal" is neither."""
        read = read_phrases([words], self._hardware, in_any_language=False)
        return KINDS[kind] if (kind := read.as_kind[0].argmax()) in (COMPLAINT, PRAISE) else None

    def _keeps_to_its_name(self, theme: str, worded: Subject) -> bool:
        """A theme that tenor found may hold much else. One that a person named does not."""
        if theme in self._named_by_people:
            return True
        held, own = worded.matches, pl.col("theme").eq_missing(theme)
        shared = self.sample.select((held & own).sum() / pl.max_horizontal(held.sum(), own.sum()))
        return shared.item() >= _MUCH_OF_A_THEME

    def _holding(self, words: Sequence[str]) -> pl.DataFrame:
        return self.sample.filter(self.literal(" ".join(words)).matches)

    def _forms(self, word: str) -> tuple[str, ...]:
        """A stem alone would make "customer" a form of "custom", so the meaning has to agree."""
        verb, _, particle = word.partition("-")
        if particle:
            [root] = stemmed([verb])
            verbs = {root, *inflections(root)}
            return (word, f"{word}s", *sorted(f"{each}-{particle}" for each in verbs - {verb}))
        if word.endswith("+"):
            return (word,)
        [stem], own = stemmed([word]), pl.col("stem")
        is_akin = own.str.contains(stem, literal=True) | pl.lit(stem).str.contains(
            own, literal=True
        )
        is_long = own.str.len_chars() >= _SHORTEST_ROOT if len(stem) >= _SHORTEST_ROOT else False
        akin = self._vocabulary.filter((own == stem) | (is_akin & is_long))["word"].to_list()
        akin = [each for each in akin if not are_opposites(word, each)]
        vectors = EMBEDDER([word, *akin], self._hardware)
        forms = {
            each
            for each, likeness in zip(akin, vectors[1:] @ vectors[0], strict=True)
            if likeness >= (_LIKE_A_WORD if each[:3] == word[:3] else _LIKE_WITH_A_PREFIX)
            or each in inflections(word)
            or word in inflections(each)
        }
        return (word, *sorted({*forms, f"{word}s"} - {word}))

    @cached_property
    def _vocabulary(self) -> pl.DataFrame:
        words = self.sample["quote"].str.to_lowercase().str.extract_all(r"\w+(?:-\w+)?").explode()
        distinct = words.drop_nulls().unique().sort()
        joined = distinct.str.replace("-", "").to_list()
        return pl.DataFrame({"word": distinct, "stem": pl.Series(stemmed(joined), dtype=pl.String)})

    @cached_property
    def _names(self) -> tuple[Vectors, Vectors]:
        return self._vectors([point.name for point in self._catalogue.points])

    def _vectors(self, texts: Sequence[str]) -> tuple[Vectors, Vectors]:
        """By the meaning model, and by the general encoder."""
        own = read_phrases(texts, self._hardware, in_any_language=False).vectors
        return own, EMBEDDER(texts, self._hardware)


def _stems(name: str) -> set[str]:
    return stems([word for each in _alternatives(name) for word in each])


def _alternatives(name: str) -> list[list[str]]:
    parts = (_WORD.findall(each) for each in re.split(r"\bor\b", name.lower().replace("’", "'")))
    return list(filter(None, ([word for word in each if word not in STOP_WORDS] for each in parts)))
