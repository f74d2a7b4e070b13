"""Run batches in order, with a few in flight, saving each so that a stopped run can go on."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import polars as pl

from tenor.storage import write_whole

Tables = dict[str, pl.DataFrame]
# Starts a batch in the background, and returns the function that waits for its tables.
Job = Callable[[], Callable[[], Tables]]
# Told the records done, the records in all, and whether the latest ones were found saved.
Progress = Callable[[int, int, bool], None]


class SavedBatches:
    """Results filed under a digest of all that they depend on, so stale ones are never found."""

    def __init__(self, folder: Path, model: str = "") -> None:
        self._folder, self._model = folder, hashlib.sha256(model.encode()).hexdigest()[:8]
        self._used: set[Path] = set()
        folder.mkdir(parents=True, exist_ok=True)

    def get(self, key: str) -> Tables | None:
        self._used.add(path := self._folder / f"{self._model}-{key}.parquet")
        with suppress(FileNotFoundError, pl.exceptions.ComputeError):
            packed = pl.read_parquet(path.read_bytes())
            return {column.name: column[0].struct.unnest() for column in packed}
        return None

    def put(self, key: str, tables: Tables) -> None:
        packed = pl.DataFrame({name: each.to_struct().implode() for name, each in tables.items()})
        packed.write_parquet(content := BytesIO())
        write_whole(
            self._folder / f"{self._model}-{key}.parquet",
            lambda to: to.write_bytes(content.getvalue()),
        )

    def discard(self) -> None:
        """Once the whole result is in hand."""
        for path in self._folder.glob(f"*{'[0-9a-f]' * 8}-{'[0-9a-f]' * 32}*.parquet"):
            path.unlink(missing_ok=True)
        with suppress(OSError):
            self._folder.rmdir()

    def drop_unused(self) -> None:
        for path in set(self._folder.glob("*.parquet")) - self._used:
            path.unlink()


def run_batches(
    jobs: Iterable[tuple[str, Job]], saved: SavedBatches | None, ahead: int
) -> Iterator[tuple[Tables, bool]]:
    """Each batch's tables, and whether they were found saved."""
    running: deque[tuple[str, Callable[[], Tables]]] = deque()

    def finish_all_but(count: int) -> Iterator[tuple[Tables, bool]]:
        while len(running) > count:
            key, wait = running.popleft()
            tables = wait()
            if saved:
                saved.put(key, tables)
            yield tables, False

    for key, start in jobs:
        if saved and (tables := saved.get(key)):
            yield from finish_all_but(0)
            yield tables, True
        else:
            running.append((key, start()))
            yield from finish_all_but(ahead)
    yield from finish_all_but(0)
