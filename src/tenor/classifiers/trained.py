"""A trained classifier with the account of its training."""

from dataclasses import dataclass
from time import monotonic

from tenor import storage
from tenor.classifiers.examples import Examples
from tenor.classifiers.model import Model
from tenor.classifiers.settings import Run, Settings
from tenor.classifiers.summary import Reading, Summary


@dataclass(frozen=True)
class Trained:
    model: Model
    summary: Summary

    @classmethod
    def fit(cls, examples: Examples, settings: Settings, run: Run, reading: Reading) -> "Trained":
        from tenor.classifiers.diagnosis import account

        started = monotonic()
        model, outcome = Model.fit(examples, settings, run)
        summary: Summary = {
            **reading,
            "method": settings.method,
            "settings": settings.given() | {"seed": examples.seed},
            "labels": model.labels,
            "multi_label": model.multi,
            "pair": model.pair,
            "has_dev": bool(examples.is_dev.any()),
            **account(model, outcome, examples, settings.method),
            "seconds": round(monotonic() - started, 1),
        }
        return cls(model, storage.as_json(summary))
