"""The result of `analyze`, and how it is saved and opened."""

import json
import os
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from tenor import storage
from tenor.report.page import framed, render
from tenor.report.spreadsheets import write_csv, write_workbook

KIND = "analysis"
THEMES_FILE, WORKBOOK = "themes.csv", "tables.xlsx"
_TABLES = "themes", "comparison", "trends", "suspects", "reviews", "opinions", "sentences"


@dataclass(frozen=True, repr=False)
class Analysis:
    """Tables that join to the input on `row`, and the findings in `summary`."""

    reviews: pl.DataFrame
    sentences: pl.DataFrame
    opinions: pl.DataFrame
    themes: pl.DataFrame
    suspects: pl.DataFrame
    theme_terms: pl.DataFrame
    """What defines each theme. Pass it as `themes` to keep a later analysis comparable."""
    summary: dict[str, Any]
    about: dict[str, Any]
    """The models and settings that were used."""
    trends: pl.DataFrame | None = None
    comparison: pl.DataFrame | None = None

    def role(self, name: str) -> pl.Series:
        """The column of `reviews` that played a role, such as "item"."""
        column = self.summary["columns"][name]
        return self.reviews[f"input_{column}" if f"input_{column}" in self.reviews else column]

    def report(self) -> str:
        """The report, as one HTML page that needs no other file."""
        return render(self.summary, self.trends)

    def save(self, folder: str | os.PathLike[str], *, xlsx: bool = False) -> None:
        with storage.claim(Path(folder), KIND) as output:
            self.save_to(output, xlsx=xlsx)

    def save_to(self, output: storage.Output, *, xlsx: bool, keep: Collection[str] = ()) -> None:
        tables = {name: each for name in _TABLES if (each := getattr(self, name)) is not None}
        files = {f"{name}.parquet": storage.parquet_writer(each) for name, each in tables.items()}
        writers: dict[str, storage.Writer] = {
            **files,
            "summary.json": storage.json_writer(self.summary),
            "report.html": storage.text_writer(self.report()),
            THEMES_FILE: partial(write_csv, self.theme_terms),
        }
        if xlsx:
            writers[WORKBOOK] = partial(write_workbook, tables)
        about = self.about | {"themes": dict(self.theme_terms.iter_rows())}
        output.save({name: writers[name] for name in writers if name not in keep}, about, keep)

    def __repr__(self) -> str:
        counts = self.summary["counts"]
        return f"<Analysis of {counts['records']:,} records: {counts['opinions']:,} opinions>"

    def _repr_html_(self) -> str:
        return framed(self.report())


def file_names(xlsx: bool) -> list[str]:
    names = [*(f"{name}.parquet" for name in _TABLES), "summary.json", "report.html", THEMES_FILE]
    return [*names, WORKBOOK] if xlsx else names


def load_analysis(folder: Path) -> Analysis:
    with storage.opened(folder, KIND) as manifest:
        summary = json.loads((folder / "summary.json").read_bytes())
        tables = {
            name: pl.read_parquet(folder / f"{name}.parquet", glob=False)
            for name in _TABLES
            if f"{name}.parquet" in manifest["files"]
        }
    terms = pl.DataFrame(list(manifest["themes"].items()), ["theme", "terms"], orient="row")
    about = {key: manifest[key] for key in ("models", "settings")}
    return Analysis(**tables, theme_terms=terms, summary=summary, about=about)
