"""A classifier as a scikit-learn estimator."""

import os
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from tenor import storage
from tenor.api.train import settings_of
from tenor.api.trained import Trained
from tenor.classifiers.calibration import decisions
from tenor.classifiers.examples import Examples
from tenor.classifiers.inputs import Texts
from tenor.classifiers.model import KIND
from tenor.classifiers.settings import Run
from tenor.errors import InputError
from tenor.models.hardware import Hardware
from tenor.report.page import framed


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """`X` holds texts, or pairs of them. `y` holds labels, or a row of 0s and 1s for each text.

    The options are those of `tenor.train`.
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
    def of(cls, trained: Trained, options: dict[str, Any]) -> "Classifier":
        classifier = cls(**options)
        classifier.trained_, classifier.classes_ = trained, np.array(trained.summary["classes"])
        return classifier

    def fit(self, X: Any, y: Any) -> Self:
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
        reading = {
            "source": "texts",
            "columns": {"text": texts.table.columns, "label": "label"},
            "separator": None,
            "classes": classes.tolist(),
        }
        run = Run(lambda _: None, lambda *_: None)
        self.trained_, self.classes_ = (
            Trained.fit(examples, settings_of(options), run, reading),
            classes,
        )
        return self

    def predict_proba(self, X: Any) -> NDArray[Any]:
        """A column for each of `classes_`."""
        check_is_fitted(self)
        model, texts = self.trained_.model, _texts(X)
        if not len(texts):
            return np.zeros((0, len(self.classes_)))
        if (texts.sides == 2) != model.pair:
            raise InputError(f"The model reads {'pairs of' if model.pair else 'single'} texts.")
        return model.chances(texts)

    def predict(self, X: Any) -> NDArray[Any]:
        chances = self.predict_proba(X)
        if self.trained_.model.multi:
            return decisions(chances, True).astype(int)
        return self.classes_[chances.argmax(1)]

    @property
    def summary(self) -> dict[str, Any]:
        """What was tried, the held-out figures, the diagnosis and likely label errors."""
        return self.trained_.summary

    def report(self) -> str:
        return self.trained_.report()

    def save(self, folder: str | os.PathLike[str]) -> None:
        with storage.claim(Path(folder), KIND) as output:
            self.trained_.save_to(output)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if not hasattr(self, "trained_"):
            return super()._repr_mimebundle_(**options)
        return {"text/plain": repr(self), "text/html": framed(self.report())}


def load_classifier(folder: Path) -> Classifier:
    trained = Trained.load(folder)
    # Of these two, the summary keeps only the sizes.
    options = trained.summary["settings"].keys() - {"seed", "lexicon", "adapt"}
    return Classifier.of(trained, {name: trained.summary["settings"][name] for name in options})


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
