"""Try linear models within a time budget, and stack those that help on held-out texts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np
from scipy import sparse

from tenor.classifiers.calibration import accuracy, calibrate, log_loss
from tenor.classifiers.embeddings import Embeddings
from tenor.classifiers.examples import Examples
from tenor.classifiers.inputs import Features, Floats, Matrix, Rows, Texts, by_record, side_by_side
from tenor.classifiers.lexicon import Lexicon
from tenor.classifiers.linear import Learner, Linear, bayes, bayes_weighted_svm, svm
from tenor.classifiers.ngrams import NGrams
from tenor.classifiers.settings import Outcome, Run, Settings
from tenor.errors import TenorError
from tenor.models.embedder import E5, EMBEDDER, Embedder
from tenor.models.language_choice import embedder_for
from tenor.stats.matrices import unit_rows, with_values

DEFAULT_BUDGET = 120
# Past this many characters, n-grams of characters cost much and add little.
_MUCH_TEXT = 5_000_000
# Up to this much work, in characters times classes, every text is validated once.
_CROSS_VALIDATED = 20_000_000
_FEW_CLASSES = 10
_LEAST_GAIN = 0.01
_TIMED_CHARACTERS = 20_000

Maker = Callable[[Texts], tuple[Features, Matrix]]


@dataclass(frozen=True)
class Candidate:
    name: str
    blocks: tuple[str, ...]
    learner: Learner


@dataclass(frozen=True)
class Trial:
    candidate: Candidate
    scores: Floats
    last_model: Linear
    refit_seconds: float


def search(examples: Examples, settings: Settings, run: Run) -> Outcome:
    return _Search(examples, settings, run).outcome()


class _Search:
    def __init__(self, examples: Examples, settings: Settings, run: Run) -> None:
        budget = (settings.budget or DEFAULT_BUDGET) if settings.method == "auto" else inf
        self.deadline = monotonic() + 0.9 * budget
        self.examples, self.settings, self.run = examples, settings, run
        self.training = examples.texts[examples.training]
        self.characters = int(examples.texts.all.str.len_chars().sum())
        self.classes = len(examples.names)
        work = (self.characters + 200 * len(examples.texts)) * max(self.classes - 1, 1)
        self.folds = examples.folds(5)[: 5 if work < _CROSS_VALIDATED else 1]
        self.held_out = np.concatenate([rows for _, rows in self.folds])
        self.embedders: dict[str, Embedder] = {}
        self.built: dict[str, tuple[Features, Matrix]] = {}

    def outcome(self) -> Outcome:
        trials: list[Trial] = []
        tried: list[dict[str, Any]] = []
        for candidate in self._candidates():
            started = monotonic()
            if trials and (obstacle := self._obstacle(candidate, trials)):
                tried.append({"name": candidate.name, "skipped": obstacle})
                self.run.say(f"{candidate.name}: left out, as it {obstacle}")
                continue
            trials.append(self._try(candidate))
            figures = self._figures([trials[-1]]) | {"seconds": round(monotonic() - started, 1)}
            tried.append({"name": candidate.name, **figures})
            self.run.say(f"{candidate.name}: {figures['accuracy']:.1%} in {figures['seconds']} s")
        chosen = self._stack(trials)
        for entry in tried:
            entry["chosen"] = entry["name"] in [each.candidate.name for each in chosen]
        shares, _ = self._weights(chosen)
        models = [
            each.last_model
            if self.examples.is_dev.any()
            else self._fit(each.candidate, self.examples.training)[0]
            for each in chosen
        ]
        scores = np.tensordot(shares, [each.scores for each in chosen], 1)
        scorer, trained_on = Linear.summed(models, shares), self.examples.training
        embedded = self._embedded(scorer)
        return Outcome(scorer, self.held_out, scores, trained_on, tried, embedded=embedded)

    def _embedded(self, scorer: Linear) -> tuple[Embeddings, Floats] | None:
        for features, values in self.built.values() if self.training.sides == 1 else ():
            if isinstance(features, Embeddings) and features in scorer.features:
                return features, np.asarray(values)
        return None

    def _candidates(self) -> list[Candidate]:
        """From the cheapest to the dearest."""
        method, named = self.settings.method, self.settings.model
        grams = ("words", "characters") if self.characters < _MUCH_TEXT else ("words",)
        tfidf = [Candidate("tfidf", grams, partial(svm, cost=0.5))]
        lexicon = [Candidate("lexicon", ("lexicon",), partial(svm, cost=1))]
        if self.classes <= _FEW_CLASSES:
            tfidf.append(Candidate("tfidf, weighted by naive Bayes", grams, bayes_weighted_svm))
        if method in ("lexicon", "tfidf", "bayes"):
            return {"lexicon": lexicon, "tfidf": tfidf}.get(
                method, [Candidate(method, grams, bayes)]
            )
        embedders = [embedder_for(self.examples.texts.all, named)]
        if embedders == [EMBEDDER] and not named and method == "auto":
            embedders.append(Embedder(E5, query_prefix="query: "))
        self.embedders = {Path(each.model.name).name: each for each in embedders}
        cost = 0.3 if self.classes <= _FEW_CLASSES else 1
        alone = [
            Candidate(f"encoder {name}", (name,), partial(svm, cost=cost))
            for name in self.embedders
        ]
        if method == "encoder":
            return alone
        return [*tfidf, *lexicon * (self.classes <= _FEW_CLASSES), *alone]

    def _maker(self, block: str) -> Maker:
        if block == "words":
            sizes = [1, 2] if self.characters < _MUCH_TEXT else [1, 2, 3]
            return partial(NGrams.fit, sizes=sizes, classes=self.classes)
        if block == "characters":
            return partial(NGrams.fit, sizes=[2, 3, 4, 5], classes=self.classes, of_characters=True)
        if block == "lexicon":
            own = self.settings.lexicon
            lexicon = Lexicon.vader() if own is None else Lexicon.of(own)
            return lambda texts: (lexicon, lexicon(texts))
        return partial(Embeddings.fit, embedder=self.embedders[block])

    def _block(self, name: str) -> tuple[Features, Matrix]:
        if name not in self.built:
            features, values = self._maker(name)(self.training)
            values = by_record(values, self.training.sides)
            if self.examples.is_dev.any():
                dev = by_record(features(self.examples.texts[self.held_out]), self.training.sides)
                values = side_by_side([values.T, dev.T]).T
            # Sorted once here, or the solver would sort them again for every fold.
            values = values if isinstance(values, np.ndarray) else values.tocsr().sorted_indices()
            self.built[name] = features, values
        return self.built[name]

    def _fit(self, candidate: Candidate, rows: Rows) -> tuple[Linear, list[Matrix]]:
        features, blocks = zip(*map(self._block, candidate.blocks), strict=True)
        values = side_by_side([each[rows] for each in blocks])
        weights, bias = candidate.learner(values, self.examples.targets[rows], self.examples.multi)
        parts = np.split(weights, np.cumsum([each.shape[1] for each in blocks])[:-1])
        return Linear(list(features), parts, bias), list(blocks)

    def _try(self, candidate: Candidate) -> Trial:
        scores = []
        for train, validate in self.folds:
            for name in candidate.blocks:
                self._block(name)
            started = monotonic()
            model, blocks = self._fit(candidate, train)
            parts = (
                _as_new(each, train, validate) @ w
                for each, w in zip(blocks, model.weights, strict=True)
            )
            scores.append(sum(parts) + model.bias)
        return Trial(candidate, np.concatenate(scores), model, 1.3 * (monotonic() - started))

    def _obstacle(self, candidate: Candidate, trials: Sequence[Trial]) -> str | None:
        try:
            return None if self._fits_the_budget(candidate, trials) else "would pass the budget"
        except TenorError as error:
            if self.settings.model:
                raise
            return f"could not be loaded. {error}"

    def _fits_the_budget(self, candidate: Candidate, trials: Sequence[Trial]) -> bool:
        """Time is kept in hand to fit every model so far again, on all the texts."""
        left = self.deadline - monotonic() - sum(each.refit_seconds for each in trials)
        left -= trials[0].refit_seconds * (len(self.folds) + 1)
        for name in (
            self.embedders.keys() & candidate.blocks - self.built.keys() if left > 0 else ()
        ):
            texts = self.training.all.shuffle(seed=0)
            sample = texts.filter(texts.str.len_chars().cum_sum() <= _TIMED_CHARACTERS).to_list()
            sample = sample or [texts[0][:_TIMED_CHARACTERS]]
            self.embedders[name](["Loading is not timed."], self.training.hardware)
            started = monotonic()
            self.embedders[name](sample, self.training.hardware)
            left -= (monotonic() - started) * self.characters / sum(map(len, sample))
        return left > 0

    def _weights(self, trials: Sequence[Trial]) -> tuple[Floats, Floats]:
        targets = self.examples.targets[self.held_out]
        return calibrate([each.scores for each in trials], targets, self.examples.multi)

    def _figures(self, trials: Sequence[Trial]) -> dict[str, float]:
        shares, bias = self._weights(trials)
        logits = np.tensordot(shares, [each.scores for each in trials], 1) + bias
        against = self.examples.targets[self.held_out], self.examples.multi
        return {"accuracy": accuracy(logits, *against), "loss": log_loss(logits, *against)}

    def _stack(self, trials: list[Trial]) -> list[Trial]:
        """Add the model that most lowers the loss, for as long as one lowers it clearly."""
        chosen: list[Trial] = []
        loss = inf
        while trials:
            losses = [self._figures([*chosen, each])["loss"] for each in trials]
            if min(losses) > loss * (1 - _LEAST_GAIN):
                break
            loss = min(losses)
            chosen.append(trials.pop(losses.index(loss)))
        return chosen


def _as_new(block: Matrix, train: Rows, validate: Rows) -> Matrix:
    """A new text's unknown n-grams are dropped before it is scaled. So must a held-out text's be,
    or its scores would be smaller than those that the calibration will meet."""
    if isinstance(block, np.ndarray):
        return block[validate]
    values = block[validate]
    is_known = np.bincount(block[train].indices, minlength=block.shape[1]) > 0
    kept = unit_rows(with_values(values, values.data * is_known[values.indices]))
    return sparse.diags_array(np.sqrt((values * values).sum(1))) @ kept
