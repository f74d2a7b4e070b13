"""How far a coding can be trusted: corrected shares, precision, recall and confusions."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.analysis.catalogue import OVERALL
from tenor.analysis.coding import sample
from tenor.analysis.coding.codes import Codes
from tenor.analysis.coding.said import Flags, Scores
from tenor.analysis.summary import Confusion, Frame, FramedTheme
from tenor.stats.corrected import corrected_share

# A precision or a recall rests on at least so many records.
_LEAST = 5
# Two themes are confused if so many records are, and this share of the smaller theme's.
_CONFUSED_RECORDS, _CONFUSED_SHARE, _MOST_CONFUSIONS = 3, 0.2, 5


class Merger:
    """From the themes of the frame to those that people's merges have left."""

    def __init__(self, themes: list[str], names: dict[str, str]) -> None:
        now = np.array([names[each] for each in themes], object)
        self.themes = [each for each in dict.fromkeys(now) if each != OVERALL]
        self._columns = [np.flatnonzero(now == each) for each in self.themes]

    def __call__(self, values: NDArray[np.generic]) -> Scores:
        """The highest of each theme's parts."""
        merged = [values[:, columns].max(1) for columns in self._columns]
        return np.array(merged, np.float64).reshape(len(merged), len(values)).T


class Checks:
    """Gathers what the model says of all reviews, and beside the codes of the coded ones."""

    def __init__(self, codes: Codes, checked: sample.Checked, merger: Merger, reviews: int) -> None:
        self._codes, self._checked, self._merger, self._reviews = codes, checked, merger, reviews
        self._given: Flags = merger(codes.given) > 0
        self._offered: Flags = merger(~codes.offered) == 0
        self._chances, self._unaided = np.zeros(self._given.shape), np.zeros_like(self._given)
        self._total = np.zeros(len(merger.themes))

    def add(self, rows: pl.Series, chances: Scores, unaided: Flags) -> None:
        chances, places = self._merger(chances), self._codes.places(rows)
        # Whole numbers add up to the same in any order.
        self._total += (1e6 * chances).round().sum(0)
        self._chances[places[places >= 0]] = chances[places >= 0]
        self._unaided[places[places >= 0]] = self._merger(unaided[places >= 0]) > 0

    def frame(self, counts: dict[str, int]) -> Frame:
        """`counts` are each theme's reviews."""
        themes = [self._theme(at, counts[name]) for at, name in enumerate(self._merger.themes)]
        return Frame(
            themes=sorted(themes, key=lambda each: -each["share"]),
            coded=len(self._given),
            gaps=self._checked.gaps,
            confusions=self._confusions(),
        )

    def _theme(self, at: int, reviews: int) -> FramedTheme:
        offered, given, said = self._offered[:, at], self._given[:, at], self._unaided[:, at]
        right, claimed, true = (int((each & offered).sum()) for each in (given & said, said, given))
        theme = FramedTheme(
            theme=self._merger.themes[at],
            reviews=reviews,
            share=reviews / self._reviews,
            share_low=None,
            share_high=None,
            is_corrected=False,
            checked=0,
            precision=right / claimed if claimed >= _LEAST else None,
            recall=right / true if true >= _LEAST else None,
            examples=true,
        )
        own = self._checked.places[offered[self._checked.places]]
        if len(own) >= min(sample.LEAST, self._reviews):
            mean = self._total[at] / 1e6 / self._reviews
            found = corrected_share(given[own], self._chances[own, at], mean, self._reviews)
            theme["share"], theme["share_low"], theme["share_high"] = found
            theme["is_corrected"], theme["checked"] = True, len(own)
        return theme

    def _confusions(self) -> list[Confusion]:
        missed = (self._given & ~self._unaided & self._offered).astype(np.float32)
        wrong = (self._unaided & ~self._given & self._offered).astype(np.float32)
        both_ways = np.triu(missed.T @ wrong + wrong.T @ missed, 1).astype(int)
        sizes = self._given.sum(0)
        # With several themes to a record, a miss and a wrong guess often just happen to meet.
        by_chance = np.outer(missed.sum(0), wrong.sum(0)) / max(len(missed), 1)
        bar = np.maximum(_CONFUSED_SHARE * np.minimum.outer(sizes, sizes), _CONFUSED_RECORDS)
        pairs = np.argwhere(both_ways >= np.maximum(bar, 2 * (by_chance + by_chance.T))).tolist()
        pairs.sort(key=lambda pair: -both_ways[*pair])
        return [
            Confusion(
                themes=[self._merger.themes[at] for at in pair], records=int(both_ways[*pair])
            )
            for pair in pairs[:_MOST_CONFUSIONS]
        ]
