"""A classifier as a scikit-learn estimator."""

from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from tenor.classifiers import format
from tenor.classifiers.calibration import decisions
from tenor.classifiers.examples import Examples
from tenor.classifiers.inputs import Texts
from tenor.classifiers.settings import Run
from tenor.classifiers.summary import Reading, Summary
from tenor.classifiers.trained import Trained
from tenor.classifiers.training import settings_of
from tenor.errors import InputError
from tenor.models.hardware import Hardware


class Estimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`X` holds texts, or pairs of them. `y` holds labels, or a row of 0s and 1s for each text.

    Args:
        method: "auto", "lexicon", "tfidf", "bayes", "knn", "vectors", "encoder" or "finetune".
        budget: The seconds that "auto" may spend.
        model: The encoder, by its hub name or its folder.
        lexicon: Words with scores, as a file, a table or a dict.
        neighbours: How many vote in "knn".
        vectors: A GloVe, word2vec or fastText file, or "random".
        hidden: The size of a hidden layer in "vectors".
        freeze: Whether the vectors stay as they were given.
        compare_freezing: Train both ways, and keep the better.
        decay: The share of the learning rate that is kept each epoch.
        patience: The epochs without gain before training stops.
        epochs: Passes over the texts.
        learning_rate: For "vectors" and "finetune", as are the next three.
        weight_decay: AdamW's.
        dropout: A share between 0 and 1.
        batch_size: Texts in each step.
        adapt: Unlabelled texts that "finetune" adapts to first.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        budget: float | None = None,
        model: str | None = None,
        lexicon: Any = None,
        neighbours: int | None = None,
        vectors: str | None = None,
        hidden: int | None = None,
        freeze: bool | None = None,
        compare_freezing: bool | None = None,
        decay: float | None = None,
        patience: int | None = None,
        epochs: int | None = None,
        learning_rate: float | None = None,
        weight_decay: float | None = None,
        dropout: float | None = None,
        batch_size: int | None = None,
        adapt: Any = None,
    ) -> None:
        options = {name: value for name, value in locals().items() if name != "self"}
        self.__dict__.update(options)

    @classmethod
    def of(cls, trained: Trained, options: dict[str, Any]) -> Self:
        classifier = cls(**options)
        classifier.trained_, classifier.classes_ = trained, np.array(trained.summary["classes"])
        return classifier

    @classmethod
    def open(cls, folder: Path) -> Self:
        settings = (trained := format.opened(folder)).summary["settings"]
        # Of these last two, the summary keeps only the sizes.
        options = settings.keys() - {"seed", "lexicon", "adapt"}
        return cls.of(trained, {name: settings[name] for name in options})

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the labels `y` of the texts `X`."""
        answers, texts = np.asarray(y), _texts(X)
        if len(answers) != len(texts):
            raise InputError(f"There are {len(texts):,} texts and {len(answers):,} labels.")
        if answers.ndim == 1:
            [labelled] = np.nonzero([each is not None and each == each for each in answers])
            answers, texts = np.array(answers[labelled].tolist()), texts[labelled]
        multi = answers.ndim == 2 and answers.shape[1] > 1
        classes = np.arange(answers.shape[1]) if multi else np.unique(answers)
        if len(classes) < 2:
            raise InputError("Training needs texts with two or more different labels.")
        targets = answers.astype(bool) if multi else answers.reshape(-1, 1) == classes
        rows = np.arange(len(texts))
        examples = Examples(texts, targets, list(map(str, classes)), multi, rows, rows < 0)
        options = {name: each for name, each in self.get_params().items() if each is not None}
        reading: Reading = {
            "source": "texts",
            "columns": {"text": texts.table.columns, "label": "label"},
            "separator": None,
            "classes": classes.tolist(),
        }
        run = Run(lambda _: None, lambda *_: None)
        self.trained_ = Trained.fit(examples, settings_of(options), run, reading)
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> NDArray[Any]:
        """A row for each text of `X`, and a column for each of `classes_`."""
        check_is_fitted(self)
        model, texts = self.trained_.model, _texts(X)
        if not len(texts):
            return np.zeros((0, len(self.classes_)))
        if (texts.sides == 2) != model.pair:
            raise InputError(f"The model reads {'pairs of' if model.pair else 'single'} texts.")
        return model.chances(texts)

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each text of `X`, or its row of 0s and 1s."""
        chances = self.predict_proba(X)
        if self.trained_.model.multi:
            return decisions(chances, True).astype(int)
        return self.classes_[chances.argmax(1)]

    @property
    def summary(self) -> Summary:
        """What was tried, the held-out figures, the diagnosis and likely label errors."""
        return self.trained_.summary


def _texts(given: Any) -> Texts:
    cells = np.asarray(given.to_numpy() if hasattr(given, "to_numpy") else given, dtype=object)
    if cells.ndim not in (1, 2) or cells.shape[1:] not in ((), (1,), (2,)):
        raise InputError(
            "Pass a list of texts, or of pairs of texts. For a file, use tenor.predict."
        )
    sides = [cells] if cells.ndim == 1 else cells.T
    columns = (
        [
            each if isinstance(each, str) else "" if each is None or each != each else str(each)
            for each in side
        ]
        for side in sides
    )
    return Texts(
        pl.DataFrame(
            [pl.Series(n, c, pl.String) for n, c in zip(("text", "second"), columns, strict=False)]
        ),
        Hardware(),
    )
