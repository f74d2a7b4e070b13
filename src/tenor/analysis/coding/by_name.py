"""Judge statements by the themes' cues alone.

A name seldom has its writers' words. So the statements that are most like a theme's cues stand in
for it, and the rest are compared with those.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import special

from tenor.analysis.coding.cues import Cues
from tenor.analysis.coding.said import Flags, Measures, Said, Scores, texts_of
from tenor.analysis.themes.matching import Terms
from tenor.stats.vectors import unit

# A statement's likeness to a cue: the weights of their topics' cosine, less what any two topics
# have, and of the cue's words that it holds. That of their vectors' cosine is 1.
_TOPIC, _ANY_TOPIC, _WORDS = 1.3, 0.4, 0.6
# How much of that is taken from its point, and then from its record.
_OF_POINT, _OF_RECORD = 0.8, 0.4
# The likeness from which it stands in for a theme, and how sharply.
_STANDS_IN, _SOFTNESS, _ROUNDS = 0.42, 0.025, 2
# Its closeness to those that stand in: the weights of their vectors, words and topics.
_CLOSENESS, _CLOSENESS_OF_POINT = (1.5, 2.25, 2.25), 0.4
# A few that stand in are trusted less. What is few goes by the number of statements.
_STATEMENTS, _FEW = (1_000, 3_000), (1.5, 5)
# A theme whose cues are near to much of the file gives up this much of its lead.
_HANDICAP = 0.35
# The score at which a statement is of a theme, and what is added for all but a record's highest.
_ENOUGH, _FOR_ANOTHER = 0.75, 0.04
# Its own match has to reach this too: its likeness and its point's, so much of its closeness, and
# less so much of the theme's best matches, since some names are nearer to their statements' words.
_MATCH, _CLOSENESS_HELP, _OF_PEAK = 0.28, 0.2, 0.5
_BEST_SHARE, _BEST_LEAST = 1 / 600, 5
# A frame that plainly covers much of a file is meant for all of it. Between these shares of the
# statements, the match that is needed falls by so much.
_COVERING, _LENIENCE, _LEAST_TO_COVER = (0.25, 0.5), 0.26, 100
# Requests that differ in a word are for other things. Between these shares of requests and
# questions in the file, the match that is needed rises by so much, unless the frame covers it.
_ASKING, _STRICTNESS = (0.25, 0.55), 0.45
_NEVER, _SURELY = -1.0, 3.0


@dataclass(frozen=True)
class Judged:
    """Statements by themes."""

    scores: Scores
    leads: Scores
    """Above 0 for the theme that it is of, if any."""


class Namer:
    def __init__(self, cues: Cues, themes: list[str], measures: Measures, sample: Said) -> None:
        self._cues, self._measures, self._themes = cues, measures, themes
        self._owners = np.array([themes.index(cue.theme) for cue in cues.cues], np.intp)
        self._is_term = np.array([cue.is_term for cue in cues.cues], bool)
        self._terms = Terms(texts_of(cues).filter(self._is_term).to_list())
        weights = measures.held(texts_of(cues)).toarray() * (measures.rarity - 1 + 1e-3)
        self._words = weights / weights.sum(1, keepdims=True).clip(1e-9)
        self._mean_topic = sample.topics.mean(0)

        own = self._likeness(sample)
        self._likeness_of_points = _means(sample, own)
        likeness = self._in_context(sample, own)
        self._peaks = _peaks(_blended(sample, own, self._likeness_of_points, 0.5))
        self._handicaps = _HANDICAP * (self._peaks - np.median(self._peaks))
        scores, few = likeness, np.interp(len(likeness), _STATEMENTS, _FEW)
        for _ in range(_ROUNDS):
            shares = special.softmax((scores - self._handicaps) / _SOFTNESS, axis=1)
            shares *= special.expit((likeness - _STANDS_IN) / _SOFTNESS)
            trust = shares.sum(0) / (shares.sum(0) + few)
            self._centres = [
                weight * trust * unit((block.T @ shares).T).T
                for weight, block in zip(_CLOSENESS, self._blocks(sample), strict=True)
            ]
            close = self._own_closeness(sample)
            self._closeness_of_points = _means(sample, close)
            scores = likeness + self._closeness(sample, close)
        asks = sample.table["kind"].is_in(["request", "question"]).to_numpy().mean()
        strictness = np.interp(asks, _ASKING, (0, _STRICTNESS))
        self._needed = _MATCH + _OF_PEAK * self._peaks + strictness
        covered = (self(sample).leads > 0).any(1).sum() / max(len(scores), _LEAST_TO_COVER)
        self._needed -= np.interp(covered, _COVERING, (0, _LENIENCE + strictness))

    def __call__(self, said: Said) -> Judged:
        own = self._likeness(said)
        closeness = self._closeness(said, self._own_closeness(said))
        scores = self._in_context(said, own) + closeness
        scores[self._ruled_out(said)] = _NEVER
        best = scores.max(1)
        bar = _ENOUGH + _FOR_ANOTHER * (best < said.most(best)[said.owner])
        matched = _blended(said, own, self._likeness_of_points, 0.5) + _CLOSENESS_HELP * closeness
        margins = np.minimum(scores - bar[:, None], 2 * (matched - self._needed))
        scores -= self._handicaps
        leads = np.minimum(margins, _over_the_others(scores))

        # What is in a point that the frame lists has its theme already.
        [filed] = np.nonzero(said.table["theme"].is_not_null().to_numpy())
        leads[filed] = _NEVER
        cells = filed, said.table["theme"].drop_nulls().to_numpy()
        scores[cells] = leads[cells] = _SURELY
        holders, terms = self._terms.held_by(said.table["quote"])
        cells = holders, self._owners[self._is_term][terms]
        leads[cells] = leads[cells].clip(0.1)
        return Judged(scores.round(6), leads.round(6))

    def _likeness(self, said: Said) -> Scores:
        """To the nearest of each theme's cues."""
        topics = said.topics @ self._measures.topics(self._cues.vectors).T - _ANY_TOPIC
        to_cues = said.vectors @ self._cues.vectors.T + _TOPIC * topics
        to_cues = (to_cues + _WORDS * (said.holds @ self._words.T)) / (1 + _TOPIC)
        likeness = np.full((len(to_cues), len(self._themes)), _NEVER)
        for theme in np.unique(self._owners):
            likeness[:, theme] = to_cues[:, self._owners == theme].max(1)
        return np.where(self._ruled_out(said), likeness.clip(max=0), likeness)

    def _ruled_out(self, said: Said) -> Flags:
        ruled_out = np.zeros((len(said.table), len(self._themes)), bool)
        for cue, theme in zip(self._cues.cues, self._owners, strict=True):
            if cue.never:
                ruled_out[:, theme] = said.table.select(pl.col("kind") == cue.never).to_series()
        return ruled_out

    def _in_context(self, said: Said, own: Scores) -> Scores:
        likeness = _blended(said, own, self._likeness_of_points, _OF_POINT)
        of_records = said.records @ likeness / said.records.sum(1)[:, None]
        return (1 - _OF_RECORD) * likeness + _OF_RECORD * of_records[said.owner]

    def _blocks(self, said: Said) -> tuple[Scores, ...]:
        return said.whitened, said.words, said.topics - self._mean_topic

    def _own_closeness(self, said: Said) -> Scores:
        pairs = zip(self._blocks(said), self._centres, strict=True)
        return np.sum([block @ centres for block, centres in pairs], 0)

    def _closeness(self, said: Said, own: Scores) -> Scores:
        return _blended(said, own, self._closeness_of_points, _CLOSENESS_OF_POINT)


def _means(sample: Said, values: Scores) -> Scores:
    """For each point. NaN for one that the sample lacks."""
    sizes = sample.points.sum(0)
    return sample.points.T @ values / np.where(sizes, sizes, np.nan)[:, None]


def _blended(said: Said, own: Scores, of_points: Scores, share: float) -> Scores:
    weights = share * (said.points @ ~np.isnan(of_points[:, :1]))
    return (1 - weights) * own + weights * (said.points @ np.nan_to_num(of_points))


def _peaks(values: Scores) -> Scores:
    """The mean of each theme's best matches."""
    count = min(max(int(_BEST_SHARE * len(values)), _BEST_LEAST), len(values))
    return np.partition(values, -count, axis=0)[-count:].mean(0)


def _over_the_others(scores: Scores) -> Scores:
    """Each score less the highest of the others in its row. Of equals, the first wins."""
    rows, first = np.arange(len(scores)), scores.argmax(1)
    leads = scores - scores[rows, first, None]
    leads[rows, first] = -np.inf
    leads[rows, first] = (1e-5 - leads.max(1)).clip(max=_SURELY)
    return leads
