"""Give each statement its themes: by their names, or as coded records teach."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import special

from tenor.analysis.coding.by_example import FOLDS, Learner
from tenor.analysis.coding.by_name import Judged, Namer
from tenor.analysis.coding.codes import Codes
from tenor.analysis.coding.cues import Cues
from tenor.analysis.coding.said import Flags, Measures, Said, Scores

# With fewer coded records than this, each speaks only for statements much like its own.
ENOUGH_TO_LEARN, _MUCH_ALIKE = 40, 0.6
# A theme is learned once this share of the coded records were coded with it in the frame.
_OFFERED = 0.8
# What makes a chance of a lead, and the log-odds from which a statement shares its record's theme.
_LEAD_SCALE, _SHARES_IT = 6.0, -0.5


@dataclass(frozen=True)
class Coded:
    themes: Flags
    """Statements by themes."""
    evidence: Scores
    chances: Scores
    """Records by themes. That of a coded record is what the model says without its codes."""
    unaided: Flags
    """The themes that go with those chances."""


class Coder:
    """`sample` is a random part of the statements, and `taught` are those of the coded records."""

    def __init__(
        self, cues: Cues, codes: Codes, sample: pl.DataFrame, taught: pl.DataFrame, points: int
    ) -> None:
        self._codes, self._measures = codes, Measures.of(pl.concat([sample, taught]), cues, points)
        drawn = self._measures(sample)
        self._namer = Namer(cues, codes.themes, self._measures, drawn)
        self._learner: Learner | None = None
        self._examples: tuple[Scores, Flags] | None = None
        if taught.is_empty():
            return
        said = self._measures(taught)
        judged, self._rows = self._namer(said), taught["row"].gather(said.starts)
        places = codes.places(self._rows)
        given, folds = codes.given[places], codes.digests[places] % FOLDS
        if len(np.unique(codes.digests[places])) >= ENOUGH_TO_LEARN and given.any():
            self._is_learned = codes.offered[places].mean(0) >= _OFFERED
            given = np.where(self._is_learned, given, False)
            self._learner = Learner(
                (said, judged), given, folds.astype(np.intp), (drawn, self._namer(drawn))
            )
        else:
            of_records = np.where(codes.offered[places], given, said.most(judged.leads > 0))
            self._examples = (
                said.whitened,
                _shared_out(said, of_records, _LEAD_SCALE * judged.leads),
            )

    def __call__(self, statements: pl.DataFrame) -> Coded:
        said = self._measures(statements)
        judged, rows = self._namer(said), statements["row"].gather(said.starts)
        evidence = _LEAD_SCALE * judged.leads
        chances, unaided = special.expit(said.most(evidence)), said.most(evidence > 0)
        if self._learner:
            chances, unaided, evidence = self._learned(said, judged, rows, (chances, unaided))
        elif self._examples:
            evidence = _like_examples(said, evidence, *self._examples)
        of_records = unaided.copy() if self._learner else said.most(evidence > 0)

        places = self._codes.places(rows)
        is_coded, own = places >= 0, places[places >= 0]
        given, offered = self._codes.given[own], self._codes.offered[own]
        of_records[is_coded] = np.where(offered, given, of_records[is_coded])
        themes = _shared_out(said, of_records, evidence)
        if not self._learner:
            themes &= (evidence > 0) | is_coded[said.owner, None]
        return Coded(themes, evidence, chances, unaided)

    def _learned(
        self, said: Said, judged: Judged, rows: pl.Series, by_name: tuple[Scores, Flags]
    ) -> tuple[Scores, Flags, Scores]:
        assert self._learner
        chances = self._learner.chances(said, judged)
        places = rows.replace_strict(self._rows, range(len(self._rows)), default=None)
        chances[places.is_not_null().to_numpy()] = self._learner.held_out[places.drop_nulls()]
        return (
            np.where(self._is_learned, chances, by_name[0]),
            np.where(self._is_learned, self._learner.decided(chances), by_name[1]),
            np.where(
                self._is_learned, self._learner.evidence(said, judged), _LEAD_SCALE * judged.leads
            ),
        )


def _like_examples(said: Said, evidence: Scores, examples: Scores, themes: Flags) -> Scores:
    likeness = (said.whitened @ examples.T).round(6)
    taught = np.where(themes[likeness.argmax(1)], evidence.clip(1), evidence.clip(max=-1))
    return np.where(likeness.max(1, keepdims=True) >= _MUCH_ALIKE, taught, evidence)


def _shared_out(said: Said, of_records: Flags, evidence: Scores) -> Flags:
    """Each of a record's themes goes to its likeliest statement, and to others that suit it."""
    own = np.where(of_records[said.owner], evidence, -np.inf)
    is_likeliest = own == said.most(own)[said.owner]
    suits = (own == own.max(1, keepdims=True)) & (own > _SHARES_IT)
    return of_records[said.owner] & (is_likeliest | suits | (own > 0))
