"""Learn the themes from coded records, with the linear classifier that `train` uses."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from tenor.analysis.coding.by_name import Judged
from tenor.analysis.coding.said import Flags, Said, Scores
from tenor.classifiers.calibration import calibrate, decisions, probabilities
from tenor.classifiers.inputs import Matrix, side_by_side
from tenor.classifiers.linear import svm
from tenor.stats.matrices import unit_rows
from tenor.stats.vectors import unit

FOLDS = 5
# Beside a record's vector: its words, its points, its kinds of statement, and their number.
_WORDS, _POINTS, _KINDS, _LENGTH = 0.8, 0.5, 0.3, 0.2
# What brings the names' scores, and the cosine to a theme's likely records, to about log-odds.
_NAMES_SCALE, _NAMES_MIDDLE, _CENTRES_SCALE = 3.0, 1.5, 8.0
# The chance from which a record has a theme. Under a half, since themes are rarer than not.
_LIKELY = 0.35
# The least familiar share of the coded records, against which the file's own share is measured.
_UNUSUAL, _COMPARED = 0.2, 2_000


class Learner:
    """`codes` and `folds` go with the records of `coded`. `sample` is a random part of the file."""

    held_out: Scores
    """The chances of the coded records, each from a model that did not see it."""

    def __init__(
        self,
        coded: tuple[Said, Judged],
        codes: Flags,
        folds: NDArray[np.intp],
        sample: tuple[Said, Judged],
    ) -> None:
        self._multi, self._always = bool((codes.sum(1) != 1).any()), bool(codes.any(1).all())
        self._mean = _vectors(sample[0]).mean(0)
        # Records with one theme each are coded with fewer slips, and can be fitted more closely.
        values, cost = _joined(self._blocks(coded[0])), 1 if self._multi else 3
        self._weights, self._bias = svm(values, codes, True, cost)
        held_out = np.zeros(codes.shape)
        for fold in np.unique(folds):
            weights, bias = svm(values[folds != fold], codes[folds != fold], True, cost)
            held_out[folds == fold] = values[folds == fold] @ weights + bias
        scores = [held_out, *_of_names(*coded)]
        self._shares, self._offsets = calibrate(scores, codes, self._multi)

        self._centres = np.zeros_like(self._weights)
        if not self._multi:
            # The records that nobody coded show where a theme with few examples has its middle.
            chances = probabilities(self._logits(*sample), self._multi)
            sums = np.vstack([block.T @ chances for block in self._blocks(sample[0])])
            self._centres = _CENTRES_SCALE * unit(sums.T).T
            self._shares, self._offsets = calibrate([*scores, values @ self._centres], codes, False)
        self._known = _vectors(coded[0])[:_COMPARED]
        self._least_familiar = self._bar(folds[:_COMPARED], sample[0]) if self._always else None
        logits = self._stacked([*scores, values @ self._centres])
        self.held_out = probabilities(logits, self._multi)

    def chances(self, said: Said, judged: Judged) -> Scores:
        """Records by themes."""
        chances = probabilities(self._logits(said, judged), self._multi)
        if self._least_familiar is not None:
            chances[self._familiarity(said) < self._least_familiar] = 0
        return chances.round(6)

    def decided(self, chances: Scores) -> Flags:
        is_first = decisions(chances, multi=False) & self._always & (chances > 0)
        return is_first | (chances >= _LIKELY) if self._multi else is_first

    def evidence(self, said: Said, judged: Judged) -> Scores:
        """The log-odds that each statement would have as a record by itself."""
        return self._logits(said.apart(), judged).round(6)

    def _logits(self, said: Said, judged: Judged) -> Scores:
        blocks = self._blocks(said)
        learned, near = (_product(blocks, each) for each in (self._weights, self._centres))
        return self._stacked([learned + self._bias, *_of_names(said, judged), near])

    def _stacked(self, scores: list[Scores]) -> Scores:
        return np.tensordot(self._shares, scores[: len(self._shares)], 1) + self._offsets

    def _blocks(self, said: Said) -> list[Matrix]:
        """The records' features."""
        kinds = (pl.col("kind") == kind for kind in ("complaint", "praise", "request"))
        marks = said.table.select(pl.concat_arr(*kinds, "is_verdict")).to_series().to_numpy()
        dense = [
            _vectors(said) - self._mean,
            _KINDS * said.most(marks),
            _LENGTH * np.log1p(said.records.sum(1))[:, None],
        ]
        return [
            np.hstack(dense),
            _WORDS * unit_rows(said.records @ said.words),
            _POINTS * unit_rows(said.records @ said.points),
        ]

    def _familiarity(self, said: Said) -> Scores:
        """Each record's cosine to the nearest coded one."""
        blocks = np.array_split(_vectors(said), len(said.starts) // _COMPARED + 1)
        return np.concatenate([(each @ self._known.T).max(1) for each in blocks]).round(6)

    def _bar(self, folds: NDArray[np.intp], sample: Said) -> float | None:
        """People code what fits their frame and pass over the rest, which must not be forced in.

        So as many records are left out as the file has more unfamiliar ones than chance gives.
        """
        among = np.where(folds[:, None] == folds, -1, self._known @ self._known.T).max(1)
        in_file = self._familiarity(sample)
        in_file = in_file[in_file < 0.9999]
        if not len(in_file):
            return None
        excess = ((in_file < np.quantile(among, _UNUSUAL)).mean() - _UNUSUAL) / (1 - _UNUSUAL)
        return float(np.quantile(in_file, excess)) if excess > 1 / len(folds) ** 0.5 else None


def _joined(blocks: list[Matrix]) -> sparse.csr_array:
    values = sparse.csr_array(side_by_side(blocks))
    # The SVM takes no wider indices.
    places = values.indices.astype(np.int32), values.indptr.astype(np.int32)
    return sparse.csr_array((values.data, *places), values.shape)


def _product(blocks: list[Matrix], weights: Scores) -> Scores:
    """Block by block, since joining a dense one to sparse ones takes longer than all the rest."""
    parts = np.split(weights, np.cumsum([block.shape[1] for block in blocks])[:-1])
    return np.sum([block @ part for block, part in zip(blocks, parts, strict=True)], 0)


def _vectors(said: Said) -> Scores:
    return unit(said.records @ said.vectors)


def _of_names(said: Said, judged: Judged) -> list[Scores]:
    scores, leads = said.most(judged.scores), said.most(judged.leads)
    return [_NAMES_SCALE * (scores - _NAMES_MIDDLE), _NAMES_SCALE * leads.clip(-1.5, 1)]
