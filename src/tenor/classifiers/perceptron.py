"""Mean word vectors into a linear layer or a perceptron, trained in NumPy alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy import sparse

from tenor.classifiers.calibration import accuracy, log_loss, probabilities
from tenor.classifiers.examples import Examples
from tenor.classifiers.inputs import Floats, Rows, Texts
from tenor.classifiers.settings import Epoch, Outcome, Run, Settings
from tenor.classifiers.word_vectors import Vocabulary, starting_table

_RATE, _DECAY, _DROPOUT, _WEIGHT_DECAY, _EPOCHS, _PATIENCE = 3e-3, 0.92, 0.1, 0.01, 40, 4
_LEAST_STEPS = 30  # in an epoch
_TABLE_RATE = 5  # times the layers' rate, since each row is seldom seen


@dataclass(frozen=True, eq=False)
class Perceptron:
    vocabulary: Vocabulary
    table: Floats
    centre: Floats
    layers: list[Floats]  # each with its biases in the last row

    def scores(self, texts: Texts) -> Floats:
        rows = self.vocabulary.rows_of(texts.words.vocabulary, len(self.table))
        used, places = np.unique(rows.indices, return_inverse=True)
        rows = sparse.csr_array((rows.data, places, rows.indptr), (rows.shape[0], len(used)))
        sums = texts.counts @ (rows @ self.table[used].astype(np.float32))
        means = sums / (texts.counts @ rows.sum(1)).clip(1)[:, None]
        return self.forward(np.split(means.astype(float), texts.sides))[-1]

    def forward(
        self, sides: list[Floats], drop: Callable[[Floats], Floats] = np.asarray
    ) -> list[Floats]:
        """Each layer's input, then the scores."""
        first, *rest = (side - self.centre for side in sides)
        values = [np.hstack([first, *rest, abs(first - rest[0])]) if rest else first]
        for at, layer in enumerate(self.layers):
            values[-1] = drop(values[-1].clip(0) if at else values[-1])
            values.append(values[-1] @ layer[:-1] + layer[-1])
        return values


class _Adam:
    """With decoupled weight decay. It touches only the rows that it is given."""

    def __init__(self, weights: Floats, weight_decay: float) -> None:
        self.weights, self.weight_decay, self.steps = weights, weight_decay, 0
        self.mean, self.square = np.zeros_like(weights), np.zeros_like(weights)

    def step(self, slope: Floats, rate: float, rows: Rows | slice = slice(None)) -> None:
        self.steps += 1
        self.mean[rows] = mean = 0.9 * self.mean[rows] + 0.1 * slope
        self.square[rows] = square = 0.999 * self.square[rows] + 0.001 * slope**2
        size = rate * (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        shrunk = self.weights[rows] * (1 - rate * self.weight_decay)
        self.weights[rows] = shrunk - size * mean / (np.sqrt(square) + 1e-8)


class _Training:
    def __init__(self, examples: Examples, settings: Settings) -> None:
        self.examples, self.settings = examples, settings
        self.train, self.held_out = examples.folds(10)[0]
        texts = examples.texts
        self.vocabulary, table = starting_table(
            settings.vectors, settings.model, texts[self.train], examples.seed
        )
        shares = self.vocabulary.shares(texts, len(table))
        self.sides = [shares[at * len(texts) : (at + 1) * len(texts)] for at in range(texts.sides)]
        means = self.sides[0][self.train] @ table
        # Rescaled so that one learning rate suits vectors from anywhere.
        spread = float(means.std(0).mean()) or 1.0
        self.table, self.centre = table / spread, means.mean(0) / spread

    def run(
        self, frozen: bool, progress: Callable[[int, int], object]
    ) -> tuple[Perceptron, list[Epoch]]:
        """The model at its lowest validation loss, and the curves up to where it stopped."""
        epochs, curve = self.settings.epochs or _EPOCHS, list[Epoch]()
        for model, train_loss in self._epochs(frozen):
            scores = model.forward([side[self.held_out] @ model.table for side in self.sides])[-1]
            against = self.examples.targets[self.held_out], self.examples.multi
            loss = log_loss(scores, *against)
            curve.append(
                {
                    "train_loss": train_loss,
                    "validation_loss": loss,
                    "accuracy": accuracy(scores, *against),
                }
            )
            best_at = int(np.argmin([each["validation_loss"] for each in curve]))
            if best_at == len(curve) - 1:
                layers = [each.copy() for each in model.layers]
                best = replace(model, table=model.table.astype(np.float16), layers=layers)
            progress(len(curve), epochs)
            if len(curve) == epochs or len(curve) - best_at > (self.settings.patience or _PATIENCE):
                break
        return best, curve

    def _epochs(self, frozen: bool) -> Iterator[tuple[Perceptron, float]]:
        settings, random = self.settings, np.random.default_rng(self.examples.seed)
        width = self.table.shape[1] * (1 if len(self.sides) == 1 else 3)
        sizes = [width, *[settings.hidden or 0] * bool(settings.hidden), len(self.examples.names)]
        layers = [
            random.normal(0, 0.5 / a**0.5, (a + 1, b)).astype(np.float32)
            for a, b in pairwise(sizes)
        ]
        model = Perceptron(self.vocabulary, self.table.copy(), self.centre, layers)
        decay = _WEIGHT_DECAY if settings.weight_decay is None else settings.weight_decay
        optimizers = [_Adam(each, decay) for each in [*layers, *[model.table] * (not frozen)]]
        fixed = [side @ model.table for side in self.sides] if frozen else None
        size = settings.batch_size or int(np.clip(len(self.train) // _LEAST_STEPS, 1, 128))
        rate = settings.learning_rate or _RATE
        while True:
            batches = np.array_split(random.permutation(self.train), -(-len(self.train) // size))
            losses = [self._step(model, rows, fixed, optimizers, rate, random) for rows in batches]
            yield model, float(np.mean(losses))
            rate *= settings.decay or _DECAY

    def _step(
        self,
        model: Perceptron,
        rows: Rows,
        fixed: list[Floats] | None,
        optimizers: list[_Adam],
        rate: float,
        random: np.random.Generator,
    ) -> float:
        keep = 1 - (_DROPOUT if self.settings.dropout is None else self.settings.dropout)
        shares = [] if fixed else [side[rows] for side in self.sides]
        sides = [each[rows] for each in fixed] if fixed else [each @ model.table for each in shares]
        *inputs, scores = model.forward(
            sides, lambda x: x * (random.random(x.shape, "f4") < keep) / keep
        )
        targets, multi = self.examples.targets[rows], self.examples.multi
        slope = (probabilities(scores, multi) - targets) / len(rows)
        for at, values in reversed(list(enumerate(inputs))):
            own = np.vstack([values.T @ slope, slope.sum(0)])
            # An input is zero just where dropout or the rectifier stopped it.
            slope = slope @ model.layers[at][:-1].T * (values != 0) / keep
            optimizers[at].step(own, rate)
        if shares:
            if len(sides) == 2:
                first, second, apart = np.hsplit(slope, 3)
                apart *= np.sign(sides[0] - sides[1])
                slope = np.vstack([first + apart, second - apart])
            by_row = sparse.vstack(shares).T.tocsr()
            used = np.flatnonzero(np.diff(by_row.indptr))
            optimizers[-1].step(by_row[used] @ slope, rate * _TABLE_RATE, used)
        return log_loss(scores, targets, multi)


def fit_perceptron(examples: Examples, settings: Settings, run: Run) -> Outcome:
    training = _Training(examples, settings)
    frozen = settings.vectors != "random" if settings.freeze is None else settings.freeze
    models, curves = {}, {}
    for each in (True, False) if settings.compare_freezing else (frozen,):
        name = "frozen" if each else "unfrozen"
        models[name], curves[name] = training.run(each, run.progress)
    bests = {name: min(c, key=lambda epoch: epoch["validation_loss"]) for name, c in curves.items()}
    chosen = min(bests, key=lambda name: bests[name]["validation_loss"])
    tried = [
        {
            "name": name,
            "accuracy": best["accuracy"],
            "loss": best["validation_loss"],
            "chosen": name == chosen,
        }
        for name, best in bests.items()
    ]
    scores = models[chosen].scores(examples.texts[training.held_out])
    return Outcome(models[chosen], training.held_out, scores, training.train, tried, curves)
