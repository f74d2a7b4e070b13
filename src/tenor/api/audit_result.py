"""The result of `audit`, and how it is saved and opened."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from tenor import storage
from tenor.report.page import framed, render_summary

KIND = "audit"
FILES = ("scores.parquet", "summary.json", "report.html")


@dataclass(frozen=True, repr=False)
class Audit:
    scores: pl.DataFrame
    summary: dict[str, Any]

    @property
    def verdict(self) -> str:
        return self.summary["verdict"]

    def report(self) -> str:
        return render_summary("audit.html", self.summary)

    def save(self, folder: str | os.PathLike[str]) -> None:
        with storage.claim(Path(folder), KIND) as output:
            self.save_to(output)

    def save_to(self, output: storage.Output) -> None:
        writers = (
            storage.parquet_writer(self.scores),
            storage.json_writer(self.summary),
            storage.text_writer(self.report()),
        )
        about = {key: self.summary[key] for key in ("models", "settings")}
        output.save(dict(zip(FILES, writers, strict=True)), about)

    def __repr__(self) -> str:
        return f"<Audit of {len(self.scores):,} texts: {self.verdict}>"

    def _repr_html_(self) -> str:
        return framed(self.report())


def load_audit(folder: Path) -> Audit:
    with storage.opened(folder, KIND):
        summary = json.loads((folder / "summary.json").read_bytes())
        return Audit(pl.read_parquet(folder / "scores.parquet", glob=False), summary)
