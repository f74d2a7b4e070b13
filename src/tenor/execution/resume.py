"""Save each batch's results, so that a stopped run can go on."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import polars as pl

from tenor import __version__, storage

# Told the records done, the records in all, and whether the latest ones were found saved.
Progress = Callable[[int, int, bool], None]


class SavedBatches:
    """Results filed under a digest of all that they depend on, so stale ones are never found."""

    def __init__(self, folder: Path, model: str) -> None:
        self._folder, self._model = folder, _digest(f"{__version__} {model}")[:8]
        folder.mkdir(parents=True, exist_ok=True)

    def get(self, batch: pl.DataFrame) -> pl.DataFrame | None:
        with suppress(FileNotFoundError, pl.exceptions.ComputeError):
            return pl.read_parquet(self._path(batch).read_bytes())
        return None

    def put(self, batch: pl.DataFrame, results: pl.DataFrame) -> None:
        storage.write_whole(self._path(batch), storage.parquet_writer(results))

    def discard(self) -> None:
        """Once the whole result is in hand."""
        for path in self._folder.glob(f"*{'[0-9a-f]' * 8}-{'[0-9a-f]' * 32}*.parquet"):
            path.unlink(missing_ok=True)
        with suppress(OSError):
            self._folder.rmdir()

    def _path(self, batch: pl.DataFrame) -> Path:
        return self._folder / f"{self._model}-{_digest(batch.write_json())}.parquet"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
