"""Write one table to a file, in the format that its extension names, and never over users' work."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from tenor import home, storage
from tenor.errors import InputError, TenorError
from tenor.spreadsheets import write_csv, write_workbook

FORMATS = (".parquet", ".csv", ".jsonl", ".xlsx")
_WRITTEN = "written"


@dataclass(frozen=True)
class Destination:
    """A file that may be written. Get one from `destination`."""

    path: Path
    force: bool

    def check(self) -> None:
        if self.force or not self.path.exists() or not self.path.stat().st_size:
            return
        written = home.recall(_WRITTEN, str(self.path.resolve()))
        if written is None or written != storage.digest(self.path):
            cause = "has changed since tenor wrote it" if written else "is not known as tenor's own"
            raise InputError(
                f"{self.path} {cause}, so tenor will not replace it.\n"
                "Choose another name, or give --force to replace it."
            )

    def write(self, write: storage.Writer) -> None:
        # Someone may have saved to it while the work went on.
        self.check()
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            storage.write_whole(self.path, write)
            home.remember(_WRITTEN, str(self.path.resolve()), storage.digest(self.path))
        except OSError as error:
            raise TenorError(
                f"Could not write {self.path}: {error.strerror or error}.\n"
                "Any earlier file there is unchanged."
            ) from error

    def write_table(self, table: pl.DataFrame) -> None:
        writers: dict[str, storage.Writer] = {
            ".parquet": storage.parquet_writer(table),
            ".csv": partial(write_csv, table),
            ".jsonl": table.write_ndjson,
            ".xlsx": partial(write_workbook, {"results": table}),
        }
        self.write(writers[self.path.suffix.lower()])


def destination(
    path: Path | None,
    force: bool,
    inputs: Iterable[object] = (),
    formats: tuple[str, ...] = FORMATS,
) -> Destination | None:
    """Check a file before the work starts, so that none is wasted. No `force` replaces an input."""
    if path is None:
        return None
    if path.suffix.lower() not in formats or path.is_dir():
        raise InputError(f"{path} names no format. End the name of -o in {', '.join(formats)}.")
    for each in inputs if path.exists() else ():
        if isinstance(each, str | os.PathLike) and _is_read(path, Path(each)):
            raise InputError(
                f"{path} is part of the input, so tenor will not replace it. Choose another -o."
            )
    (checked := Destination(path, force)).check()
    return checked


def _is_read(path: Path, source: Path) -> bool:
    if source.exists():
        return path.samefile(source) or (
            source.is_dir() and source.resolve() in path.resolve().parents
        )
    return path.absolute().match(str(source))
