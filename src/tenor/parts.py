"""A table in parts that each fit in memory, which goes to Parquet files once it is large."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import polars as pl

from tenor.errors import TenorError

PART_BYTES, PART_ROWS = 8 * 2**20, 100_000
HELD_BYTES = 32 * 2**20


@dataclass(frozen=True)
class Parts:
    """Polars does the work, on one part at a time or on all of them as one lazy table."""

    frames: Sequence[pl.LazyFrame]
    heights: Sequence[int]
    folders: Sequence["TemporaryDirectory[str]"] = ()
    """Each is deleted when nothing refers to it any more."""

    @classmethod
    def held(cls, table: pl.DataFrame) -> "Parts":
        """For a table that is in memory anyway."""
        slices = list(in_slices(table))
        return cls([each.lazy() for each in slices], list(map(len, slices)))

    @classmethod
    def of(cls, tables: Iterable[pl.DataFrame]) -> "Parts":
        """From at least one table. No more than a few are in memory at once."""
        writer = PartsWriter()
        for table in one_ahead(tables):
            writer.add(table)
        return writer.finish()

    @classmethod
    def of_each(cls, tables: Iterable[pl.DataFrame]) -> "Parts":
        """With a part for each table, however small."""
        writer = PartsWriter()
        for table in tables:
            writer.add(table)
            writer.close_part()
        return writer.finish()

    @classmethod
    def joined(cls, tables: Sequence["Parts"]) -> "Parts":
        return cls(
            [frame for each in tables for frame in each.frames],
            [height for each in tables for height in each.heights],
            [folder for each in tables for folder in each.folders],
        )

    def __len__(self) -> int:
        return sum(self.heights)

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return (frame.collect() for frame in self.frames)

    def with_places(self) -> Iterator[tuple[slice, pl.DataFrame]]:
        """Each part, and where its rows lie in the whole."""
        start = 0
        for part in self:
            yield slice(start, start := start + len(part)), part

    @property
    def columns(self) -> list[str]:
        return self.frames[0].collect_schema().names()

    def lazily(self, change: Callable[[pl.LazyFrame], pl.LazyFrame]) -> "Parts":
        """For a change that keeps every row."""
        return replace(self, frames=list(map(change, self.frames)))

    def select(self, *columns: str | pl.Expr) -> "Parts":
        return self.lazily(lambda frame: frame.select(*columns))

    def filter(self, keep: pl.Series) -> "Parts":
        if keep.all():
            return self
        return Parts.of(part.filter(keep[place]) for place, part in self.with_places())

    def scan(self) -> pl.LazyFrame:
        """It can be used only while this object lives."""
        return pl.concat(self.frames, parallel=False)

    def collect(self) -> pl.DataFrame:
        return pl.concat(self, rechunk=False)

    def column(self, column: str | pl.Expr) -> pl.Series:
        return self.select(column).collect().to_series()

    def sample(self, rows: int) -> pl.DataFrame:
        """All of a table that is in memory, or else about so many rows from all over it."""
        step = max(len(self) // rows, 1) if self.folders else 1
        return pl.concat([frame.gather_every(step).collect() for frame in self.frames])


class PartsWriter:
    """Joins small tables where their columns agree, and never cuts one."""

    def __init__(self) -> None:
        self._waiting: list[pl.DataFrame] = []
        self._frames: list[pl.LazyFrame] = []
        self._heights: list[int] = []
        self._folders: list[TemporaryDirectory[str]] = []
        self._waiting_bytes = self._held_bytes = 0.0
        self._written = 0

    def add(self, table: pl.DataFrame) -> None:
        if self._waiting and table.schema != self._waiting[0].schema:
            self.close_part()
        self._waiting.append(table)
        self._waiting_bytes += table.estimated_size()
        if self._waiting_bytes >= PART_BYTES or sum(map(len, self._waiting)) >= PART_ROWS:
            self.close_part()

    def finish(self) -> Parts:
        self.close_part()
        return Parts(self._frames, self._heights, self._folders)

    def close_part(self) -> None:
        if not self._waiting:
            return
        self._frames.append((part := pl.concat(self._waiting)).lazy())
        self._heights.append(len(part))
        self._held_bytes += self._waiting_bytes
        self._waiting, self._waiting_bytes = [], 0
        if self._held_bytes > HELD_BYTES:
            self._folders = self._folders or [TemporaryDirectory(prefix="tenor-")]
            for at in range(self._written, len(self._frames)):
                self._frames[at] = _spilled(self._frames[at], Path(self._folders[0].name, str(at)))
            self._written = len(self._frames)


def one_ahead(tables: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Each is made on another core while the one before it is being used."""
    stream = iter(tables)
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(lambda: next(stream, None))
        while (table := coming.result()) is not None:
            coming = thread.submit(lambda: next(stream, None))
            yield table


def detached(rows: pl.DataFrame) -> pl.DataFrame:
    """A copy of a few rows, whose texts would otherwise keep all those of their part in memory."""
    return pl.read_ipc(rows.write_ipc(None, compat_level=pl.CompatLevel.oldest()).getvalue())


def in_slices(table: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Of about a part each."""
    parts = max(table.estimated_size() / PART_BYTES, len(table) / PART_ROWS)
    return iter([table]) if parts < 2 else table.iter_slices(max(int(len(table) / parts), 1))


def _spilled(frame: pl.LazyFrame, path: Path) -> pl.LazyFrame:
    frame.collect().write_parquet(content := io.BytesIO(), compression="lz4", statistics=False)
    with needs_room():
        path.write_bytes(content.getbuffer())
    return pl.scan_parquet(path, glob=False)


@contextmanager
def needs_room() -> Iterator[None]:
    """Around writing to the temporary folder."""
    try:
        yield
    except OSError as error:
        raise TenorError(
            f"Could not write to {gettempdir()}: {error.strerror}.\n"
            "A large input needs room there. Free some, or name another folder in TMPDIR."
        ) from error
