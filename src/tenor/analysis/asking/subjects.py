"""Which statements are about a subject: a theme's, or those with its words or their points."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.analysis.asking.wordings import Wordings, alternatives, phrases, side_of, telling_words
from tenor.analysis.catalogue import OVERALL
from tenor.analysis.queries import Subject, run
from tenor.analysis.state import State
from tenor.languages.english.cues import THE_THING
from tenor.languages.english.words import is_negation, stems
from tenor.models.embedder import EMBEDDER, Vectors
from tenor.models.hardware import Hardware
from tenor.statements.model import read_phrases

_SAMPLED_REVIEWS = 20_000
# A point is about a subject if so many of its statements hold the words, or its name is so like it.
_MOST_OF_A_POINT, _LIKE_A_NAME = 0.7, 0.75
# Less likeness is enough if the general encoder sees it too, since the two models err differently.
_LIKE_A_NAME_TO_BOTH = 0.58
# How much more like a whole subject a name is than like any one of its words, by the two models.
# Under the first it only shares that word. From the second it says the same in other words.
_SHARES_A_WORD, _SAYS_THE_SAME = -0.03, 0.15
_LIKE_IN_OTHER_WORDS = 0.53, 0.44
_LIKE_A_COMPLAINT = 0.6, 0.43
_MUCH_OF_A_THEME = 0.4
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
        self.wordings = Wordings(self.sample)
        self._about: dict[str, Subject] = {}
        self._is_the_thing: dict[str, bool] = {}

    def about(self, name: str) -> Subject:
        """The theme of that name, which the report counts; or else its words and their points."""
        if name not in self._about:
            self._about[name] = self._find(name)
        return self._about[name]

    def points_with(self, subject: Subject, share: float) -> set[str]:
        """Those in which it has at least that share of the statements."""
        shares = self.sample.drop_nulls("point").group_by("point").agg(held=subject.matches.mean())
        return set(shares.filter(pl.col("held") >= share)["point"])

    def theme_named(self, name: str) -> str | None:
        own, themes = _stems(name), self._catalogue.themes
        return next((each for each in themes if each != OVERALL and _stems(each) == own), None)

    def is_the_thing(self, word: str) -> bool:
        """Whether it names what is under review, as "app" does in the reviews of an app."""
        if word not in self._is_the_thing:
            self._is_the_thing[word] = stems([word]) <= THE_THING or self._is_everywhere(word)
        return self._is_the_thing[word]

    def _find(self, name: str) -> Subject:
        worded = self.wordings.worded(name)
        if (theme := self.theme_named(name)) and self._keeps_to_its_name(theme, worded):
            return Subject(theme=theme)
        points = self.points_with(worded, _MOST_OF_A_POINT)
        # The models read "C++" as "C".
        if self._catalogue.points and "+" not in name:
            is_like = np.any([self._named_like(each) for each in phrases(name)], 0)
            points |= {self._catalogue.ids[at] for at in np.flatnonzero(is_like)}
        return Subject(worded.patterns, tuple(sorted(points)))

    def _named_like(self, phrase: str) -> NDArray[np.bool_]:
        """For each point. "Free shipping" is like "express shipping" for one word's sake alone."""
        words = telling_words(phrase)
        parts = [each for each in words if not (is_negation(each) or stems([each]) <= THE_THING)]
        if len(parts) == 1 and not any(map(is_negation, words)):
            parts = []
        wanted = self._vectors([phrase.replace("-", " "), *parts])
        likeness = np.stack([names @ e.T for names, e in zip(self._names, wanted, strict=True)], 1)
        whole = likeness[:, :, 0]
        is_like = (whole[:, 0] >= _LIKE_A_NAME) | (whole.min(1) >= _LIKE_A_NAME_TO_BOTH)
        if not parts:
            # One word can be a whole complaint, as "underpaid" is.
            is_one = side_of(phrase) == "complaint"
            return is_like | (is_one & (whole >= _LIKE_A_COMPLAINT).all(1))
        lead = (whole - likeness[:, :, 1:].max(2)).mean(1)
        says_the_same = (whole >= _LIKE_IN_OTHER_WORDS).all(1) & (lead >= _SAYS_THE_SAME)
        return (is_like & (lead >= _SHARES_A_WORD)) | says_the_same

    def _is_everywhere(self, word: str) -> bool:
        held = self.wordings.holding([word])
        themes = held["theme"].drop_nulls()
        largest = max(themes.filter(themes != OVERALL).unique_counts(), default=0)
        is_common = held["row"].n_unique() >= _EVERYWHERE * self.sample["row"].n_unique()
        return is_common and len(themes) * _IN_ONE_THEME > largest

    def _keeps_to_its_name(self, theme: str, worded: Subject) -> bool:
        """A theme that tenor found may hold much else. One that a person named does not."""
        if theme in self._named_by_people:
            return True
        held, own = worded.matches, pl.col("theme").eq_missing(theme)
        shared = self.sample.select((held & own).sum() / pl.max_horizontal(held.sum(), own.sum()))
        return shared.item() >= _MUCH_OF_A_THEME

    @cached_property
    def _names(self) -> tuple[Vectors, Vectors]:
        return self._vectors([point.name for point in self._catalogue.points])

    def _vectors(self, texts: Sequence[str]) -> tuple[Vectors, Vectors]:
        """By the meaning model, and by the general encoder."""
        own = read_phrases(texts, self._hardware, in_any_language=False).vectors
        return own, EMBEDDER(texts, self._hardware)


def _stems(name: str) -> set[str]:
    return stems([word for each in alternatives(name) for word in each])
