"""What a server was given to serve. Nothing in a request can add to it or name a file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
from starlette.exceptions import HTTPException

from tenor import storage
from tenor.api.index import Index
from tenor.api.recommender import Recommender
from tenor.classifiers.labelling import label_inputs, opened
from tenor.errors import InputError, TenorError
from tenor.execution.runner import Tables
from tenor.models.chat import open_chat
from tenor.models.hardware import Hardware
from tenor.opinions.model import OpinionModel, OpinionModels
from tenor.opinions.running import opinions_in


@dataclass
class Served:
    hardware: Hardware
    chat: dict[str, Any]  # `llm` and `llm_url`, if they were given
    analyses: list[Path] = field(default_factory=list)
    opened: dict[str, Any] = field(default_factory=dict)  # one of each other kind
    opinion_folder: Path | None = None

    @classmethod
    def of(
        cls,
        folders: Sequence[Path],
        hardware: Hardware,
        chat: dict[str, Any],
        embedder_url: str | None,
    ) -> "Served":
        served = cls(hardware, chat)
        # So that a wrong --llm is told now, and not to whoever asks first.
        open_chat(chat.get("llm"), chat.get("llm_url"), hardware)
        for folder in folders:
            served._open(folder, storage.read_manifest(folder)["kind"], embedder_url)
        served.opened.setdefault("opinion model", OpinionModels())
        return served

    def _open(self, folder: Path, kind: str, embedder_url: str | None) -> None:
        if kind == "analysis":
            self.analyses.append(folder)
        elif kind in self.opened:
            raise InputError(
                f"{folder} is a second {kind}. Serve one of each kind, or start another server."
            )
        elif kind == "index":
            workers, device = self.hardware.asked_workers, self.hardware.asked_device
            self.opened[kind] = Index(
                folder, workers=workers, device=device, embedder_url=embedder_url
            )
            self.opened[kind].check()
        elif kind == "opinion model":
            self.opened[kind] = OpinionModels(OpinionModel.load(folder))
            self.opinion_folder = folder
        elif kind in ("classifier", "recommender"):
            self.opened[kind] = (opened if kind == "classifier" else Recommender.open)(folder)
        else:
            raise InputError(
                f"{folder} holds an {kind}, which is not served. Open its report.html."
            )

    def the(self, kind: str) -> Any:
        if kind not in self.opened:
            raise HTTPException(404, f"This server was started with no {kind}.")
        return self.opened[kind]

    def analyze(self, texts: list[str]) -> Tables:
        return opinions_in(texts, self.the("opinion model"), self.hardware)

    def warm_up(self) -> None:
        """Load the model before the first request, which is told if that cannot be done."""
        with suppress(TenorError):
            self.analyze(["The first request need not wait for this."])

    def predict(self, records: list[tuple[str, ...]]) -> Tables:
        inputs = pl.DataFrame(records, ["text", "second"][: len(records[0])], orient="row")
        return {"predictions": label_inputs(self.the("classifier"), inputs, self.hardware)}
