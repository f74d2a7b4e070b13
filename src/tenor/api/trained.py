"""A trained classifier with the account of its training, and how the two are saved."""

import json
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

from tenor import packing, storage
from tenor.classifiers.examples import Examples
from tenor.classifiers.model import KIND, Model
from tenor.classifiers.settings import Run, Settings

FILES = (packing.STRUCTURE, packing.ARRAYS, "summary.json", "report.html")


@dataclass(frozen=True)
class Trained:
    model: Model
    summary: dict[str, Any]

    @classmethod
    def fit(
        cls, examples: Examples, settings: Settings, run: Run, reading: dict[str, Any]
    ) -> "Trained":
        from tenor.classifiers.diagnosis import account

        started = monotonic()
        model, outcome = Model.fit(examples, settings, run)
        summary = {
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

    @classmethod
    def load(cls, folder: Path) -> "Trained":
        with storage.opened(folder, KIND):
            return cls(Model.load(folder), json.loads((folder / "summary.json").read_bytes()))

    def report(self) -> str:
        from tenor.report.page import render_summary

        return render_summary("training.html", self.summary)

    def save_to(self, output: storage.Output) -> None:
        files = packing.packed(self.model) | {
            "summary.json": storage.json_writer(self.summary),
            "report.html": storage.text_writer(self.report()),
        }
        about = {"models": packing.models_in(self.model), "settings": self.summary["settings"]}
        output.save(files, about)
