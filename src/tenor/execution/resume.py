"""Run batches in order, one ahead of the next, saving each so that a stopped run can go on."""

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


class SavedBatches:
    """Results filed under a digest of all that they depend on, so stale ones are never found."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._used: set[Path] = set()
        folder.mkdir(exist_ok=True)

    def get(self, key: str) -> Tables | None:
        self._used.add(path := self._folder / f"{key}.parquet")
        with suppress(FileNotFoundError, pl.exceptions.ComputeError):
            packed = pl.read_parquet(path.read_bytes())
            return {column.name: column[0].struct.unnest() for column in packed}
        return None

    def put(self, key: str, tables: Tables) -> None:
        packed = pl.DataFrame({name: each.to_struct().implode() for name, each in tables.items()})
        packed.write_parquet(content := BytesIO())
        write_whole(self._folder / f"{key}.parquet", lambda to: to.write_bytes(content.getvalue()))

    def drop_unused(self) -> None:
        for path in set(self._folder.glob("*.parquet")) - self._used:
            path.unlink()


def run_batches(
    jobs: Iterable[tuple[str, Job]], saved: SavedBatches | None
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
            yield from finish_all_but(1)
    yield from finish_all_but(0)
