"""An n-gram model of any order: its transitions, text drawn from it, and smoothed perplexity."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from tenor.errors import InputError, check_at_least
from tenor.segmentation.words import WordIds, split_words
from tenor.stats import Numbers

START, END, UNKNOWN = "<s>", "</s>", "<unk>"


@dataclass(frozen=True)
class _Level:
    """The counts after contexts of one length. A gram's key joins its context's number and word."""

    grams: Numbers  # sorted
    counts: Numbers

    @cached_property
    def running(self) -> Numbers:
        return np.r_[0, self.counts.cumsum()]


class Markov:
    """Each lower-cased word follows from the `order` words before it. A record is one sequence."""

    def __init__(self, texts: pl.Series, order: int) -> None:
        check_at_least(0, order=order)
        words = WordIds.of(split_words(texts))
        if not len(words.ids):
            raise InputError("The texts hold no words to count.")
        self.order = order
        self.vocabulary = pl.concat([words.vocabulary, pl.Series([END, UNKNOWN, START])]).alias(
            "next"
        )
        self._size = len(self.vocabulary)
        self._ids, self._places = self._padded(words.ids, words.starts)
        # For each length, the sorted keys of its contexts: a shorter one and the word before.
        self._keys: list[Numbers] = []
        self._contexts = [np.zeros(len(self._places), np.int32)]
        for back in range(1, order + 1):
            keys = self._key(self._contexts[-1], self._ids[self._places - back])
            numbers = pl.Series(keys).rank("dense").to_numpy().astype(np.int32) - 1
            self._keys.append(known := np.empty(numbers.max() + 1, np.int64))
            known[numbers] = keys
            self._contexts.append(numbers)
        self._levels: dict[int, _Level] = {}

    def transitions(self) -> pl.DataFrame:
        """`context, next, count, probability`, without smoothing."""
        level, names = self._level(self.order), pl.Series([""])
        for keys in self._keys:
            shorter, word = np.divmod(keys, self._size)
            names = self.vocabulary.gather(word) + (
                " " + names.gather(shorter) if len(names) > 1 or names[0] else ""
            )
        contexts, following = np.divmod(level.grams, self._size)
        shares = level.counts / np.bincount(contexts, level.counts)[contexts]
        return pl.DataFrame(
            {
                "context": names.gather(contexts),
                "next": self.vocabulary.gather(following),
                "count": level.counts,
                "probability": shares,
            }
        )

    def generate(
        self, count: int = 1, *, seed: int = 0, start: str = "", most_words: int = 100
    ) -> list[str]:
        """After a context that was never seen, the longest one that was is used."""
        random, opening = np.random.default_rng(seed), split_words(pl.Series([start]))[0]
        texts = []
        for _ in range(count):
            ids = [self._size - 1] * self.order + self._known(opening).tolist()
            made = opening.to_list()
            while len(made) < most_words:
                ids.append(self._drawn(ids, random))
                if (word := self.vocabulary[ids[-1]]) == END:
                    break
                made.append(word)
            texts.append(re.sub(r" (?=[.,!?;:)%](?: |$))|(?<=[($]) ", "", " ".join(made)))
        return texts

    def probabilities(self, context: str) -> pl.DataFrame:
        """The smoothed chance of every word, </s> and <unk> after a text's opening words."""
        before = [self._size - 1] * self.order + self._known(
            split_words(pl.Series([context]))[0]
        ).tolist()
        grid = np.column_stack(
            [
                np.tile(before[len(before) - self.order :], (self._size - 1, 1)),
                np.arange(self._size - 1),
            ]
        ).astype(np.int64)
        chances = self._smoothed(grid.ravel(), np.arange(self.order, grid.size, self.order + 1))
        return self.vocabulary[:-1].to_frame().with_columns(probability=chances)

    def perplexity(self, texts: Sequence[str] | pl.Series) -> float:
        words = WordIds.of(split_words(pl.Series(texts, dtype=pl.String)))
        if not len(words.ids):
            raise InputError("The held-out texts hold no words.")
        chances = self._smoothed(
            *self._padded(self._known(words.vocabulary)[words.ids], words.starts)
        )
        return float(np.exp(-np.log(chances).mean()))

    def _drawn(self, ids: list[int], random: np.random.Generator) -> int:
        steps = self._walk(np.array([*ids, 0]), np.array([len(ids)]))
        level, first, last, _ = [step for step in steps if step[2] > step[1]][-1]
        occurrence = random.integers(level.running[first[0]], level.running[last[0]])
        return int(level.grams[level.running.searchsorted(occurrence, "right") - 1] % self._size)

    def _smoothed(self, ids: Numbers, places: Numbers) -> Numbers:
        """Witten-Bell: a context leans on the shorter one the more, the more words followed it."""
        chances = np.full(len(places), 1 / (self._size - 1))
        for level, first, last, contexts in self._walk(ids, places):
            at = _found(level.grams, self._key(contexts, ids[places]))
            own, kinds = np.where(at >= 0, level.counts[at], 0), last - first
            total = level.running[last] - level.running[first]
            chances = np.where(
                kinds > 0, (own + kinds * chances) / np.maximum(total + kinds, 1), chances
            )
        return chances

    def _walk(
        self, ids: Numbers, places: Numbers
    ) -> Iterator[tuple[_Level, Numbers, Numbers, Numbers]]:
        """For each place's ever longer contexts: the bounds of their grams, and their numbers."""
        contexts = np.zeros(len(places), np.int64)
        for back in range(self.order + 1):
            if back:
                contexts = _found(self._keys[back - 1], self._key(contexts, ids[places - back]))
            level = self._level(back)
            first, last = (
                level.grams.searchsorted((contexts + step) * self._size) for step in (0, 1)
            )
            yield level, first, last, contexts

    def _level(self, length: int) -> _Level:
        if length not in self._levels:
            keys = self._key(self._contexts[length], self._ids[self._places])
            self._levels[length] = _Level(*np.unique(keys, return_counts=True))
        return self._levels[length]

    def _key(self, contexts: Numbers, words: Numbers) -> Numbers:
        return contexts.astype(np.int64) * self._size + words

    def _known(self, words: pl.Series) -> Numbers:
        places = words.cast(pl.Enum(self.vocabulary), strict=False).to_physical().cast(pl.Int32)
        return places.fill_null(self._size - 2).to_numpy()

    def _padded(self, ids: Numbers, starts: Numbers) -> tuple[Numbers, Numbers]:
        """With start marks before each text and an end mark after it; and the places to predict."""
        starts = np.unique(starts)
        marks = np.tile([self._size - 3] + [self._size - 1] * self.order, len(starts))
        padded = np.insert(ids, np.repeat(starts, self.order + 1), marks)[1:]
        return padded, np.flatnonzero(padded != self._size - 1)

    def __repr__(self) -> str:
        return f"<Markov model of order {self.order} over {self._size - 3:,} words>"


def _found(known: Numbers, keys: Numbers) -> Numbers:
    at = known.searchsorted(keys).clip(max=len(known) - 1)
    return np.where(known[at] == keys, at, -1)
