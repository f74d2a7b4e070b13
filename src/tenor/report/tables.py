"""Write one table to a file, in the format that its extension names."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import polars as pl

from tenor import storage
from tenor.errors import InputError, TenorError
from tenor.report.spreadsheets import write_csv, write_workbook

FORMATS = (".parquet", ".csv", ".jsonl", ".xlsx")


def check_destination(
    path: Path | None, inputs: Iterable[object] = (), formats: tuple[str, ...] = FORMATS
) -> None:
    """Before the work starts, so that none is wasted."""
    if path is None:
        return
    if path.suffix.lower() not in formats or path.is_dir():
        raise InputError(f"{path} names no format. End the name of -o in {', '.join(formats)}.")
    for each in inputs if path.exists() else ():
        if isinstance(each, str | os.PathLike) and _is_read(path, Path(each)):
            raise InputError(
                f"{path} is part of the input, so tenor will not replace it. Choose another -o."
            )


def _is_read(path: Path, source: Path) -> bool:
    if source.exists():
        return path.samefile(source) or (
            source.is_dir() and source.resolve() in path.resolve().parents
        )
    return path.absolute().match(str(source))


def write_table(table: pl.DataFrame, path: Path) -> None:
    writers: dict[str, storage.Writer] = {
        ".parquet": storage.parquet_writer(table),
        ".csv": partial(write_csv, table),
        ".jsonl": table.write_ndjson,
        ".xlsx": partial(write_workbook, {"results": table}),
    }
    write_file(path, writers[path.suffix.lower()])


def write_file(path: Path, write: storage.Writer) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        storage.write_whole(path, write)
    except OSError as error:
        raise TenorError(
            f"Could not write {path}: {error.strerror or error}.\nAny earlier file there is"
            " unchanged."
        ) from error
