"""The result of an audit, and its folder."""

import json
import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from tenor import storage
from tenor.membership.summary import Summary

KIND = "audit"
FILES = ("scores.parquet", "summary.json", "report.html")
UPGRADES: storage.Upgrades = {}


@dataclass(frozen=True, repr=False)
class Result(ABC):
    scores: pl.DataFrame
    summary: Summary

    @classmethod
    def open(cls, folder: Path) -> Self:
        with storage.opened(folder, KIND) as manifest:
            summary = json.loads((folder / "summary.json").read_bytes())
            scores = pl.read_parquet(folder / "scores.parquet", glob=False)
            return cls(*storage.upgraded((scores, summary), manifest, UPGRADES))

    @property
    def verdict(self) -> str:
        return self.summary["verdict"]

    @abstractmethod
    def report(self) -> str:
        """The report, as one HTML page that needs no other file."""

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Save it in `folder`, with its report."""
        with storage.claim(Path(folder), KIND) as output:
            self.save_to(output)

    def save_to(self, output: storage.Output) -> None:
        writers = (
            storage.parquet_writer(self.scores),
            storage.json_writer(self.summary),
            storage.text_writer(self.report()),
        )
        about = {"models": self.summary["models"], "settings": self.summary["settings"]}
        output.save(dict(zip(FILES, writers, strict=True)), about)

    def __repr__(self) -> str:
        return f"<Audit of {len(self.scores):,} texts: {self.verdict}>"
