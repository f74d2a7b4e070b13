"""The model's results for each record, filed under its content and never under its row."""

import hashlib
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from tenor import storage
from tenor.parts import HELD_BYTES, needs_room


class Store:
    """A Parquet file for each batch, or without a folder a table in memory."""

    def __init__(self, folder: Path | None, version: str) -> None:
        self._folder, self._version = folder, hashlib.sha256(version.encode()).hexdigest()[:12]
        self._batches: list[tuple[Path | pl.DataFrame, pl.Series]] = []
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            for path in sorted(folder.glob(f"{self._version}-*.parquet")):
                try:
                    self._batches.append((path, _read(path, ["key"])["key"]))
                except pl.exceptions.ComputeError:
                    path.unlink()

    def holds(self, keys: pl.Series) -> pl.Series:
        known = pl.concat([keys.clear(), *(own for _, own in self._batches)])
        return keys.is_in(known.implode())

    def columns(self, names: list[str], keys: pl.Series) -> pl.DataFrame:
        """A row for each key."""
        wanted = ["key", *names]
        held = pl.concat(_read(batch, wanted)[wanted] for batch, _ in self._batches).unique("key")
        return keys.to_frame().join(held, "key", "left", maintain_order="left").drop("key")

    def put(self, results: pl.DataFrame) -> None:
        path = self._folder and self._folder / f"{self._version}-{uuid.uuid4().hex}.parquet"
        if path:
            storage.write_whole(path, storage.parquet_writer(results))
        self._batches.append((path or results, results["key"]))

    def results(self, keys: pl.Series, heights: Sequence[int]) -> Iterator[pl.DataFrame]:
        """A row for each key, in tables of these heights."""
        wanted = keys.to_frame().with_columns(
            part=np.repeat(np.arange(len(heights), dtype=np.uint32), heights)
        )
        wanted = wanted.unique()
        pieces = self._gathered(wanted, len(heights)) or self._dealt(wanted, len(heights))
        for end, height, piece in zip(np.cumsum(heights).tolist(), heights, pieces, strict=True):
            own = keys[end - height : end].to_frame()
            yield own.join(piece.unique("key"), on="key", how="left", maintain_order="left")

    def _gathered(self, wanted: pl.DataFrame, parts: int) -> Iterator[pl.DataFrame] | None:
        """Each part's results from its own batches; None if many parts would read the same ones."""
        held = pl.concat(
            own.to_frame().with_columns(batch=at) for at, (_, own) in enumerate(self._batches)
        )
        needs = wanted.join(held, on="key").select("part", "batch").unique()
        if len(needs) > 3 * len(self._batches):
            return None

        def gathered(part: int) -> pl.DataFrame:
            own = wanted.filter(part=part)
            batches = (_read(self._batches[at][0]) for at in needs.filter(part=part)["batch"])
            return pl.concat(each.join(own, on="key", how="semi") for each in batches)

        return map(gathered, range(parts))

    def _dealt(self, wanted: pl.DataFrame, parts: int) -> Iterator[pl.DataFrame]:
        """For a shuffled export: each batch is read once, and dealt out to the parts on disk."""
        with TemporaryDirectory(prefix="tenor-") as folder:
            for number, table in enumerate(self._tables()):
                needed = wanted.filter(pl.col("key").is_in(table["key"].implode()))
                for (part,), piece in table.join(needed, on="key").group_by("part"):
                    with needs_room(), Path(folder, f"{part}-{number}").open("wb") as file:
                        piece.drop("part").write_ipc(file)
            for part in range(parts):
                paths = list(Path(folder).glob(f"{part}-*"))
                yield pl.concat(pl.read_ipc(path.read_bytes()) for path in paths)
                for path in paths:
                    path.unlink()

    def _tables(self) -> Iterator[pl.DataFrame]:
        """The batches, as many at a time as are easily held."""
        waiting, size = list[pl.DataFrame](), 0.0
        for batch, _ in self._batches:
            waiting.append(_read(batch))
            if (size := size + waiting[-1].estimated_size()) > HELD_BYTES:
                yield pl.concat(waiting)
                waiting, size = [], 0
        if waiting:
            yield pl.concat(waiting)

    def keep_only(self, keys: pl.Series) -> None:
        """Results hold words of their records, so those of records that are gone go too."""
        if self._folder is None:
            return
        for path in self._folder.glob("*.parquet"):
            if not path.name.startswith(self._version):
                path.unlink()
        known = pl.concat(own for _, own in self._batches)
        is_used, start = known.is_in(keys.implode()), 0
        for batch, own in self._batches:
            used = is_used[start : (start := start + len(own))]
            if isinstance(batch, Path) and not used.any():
                batch.unlink()
            elif isinstance(batch, Path) and not used.all():
                storage.write_whole(batch, storage.parquet_writer(_read(batch).filter(used)))


def _read(batch: Path | pl.DataFrame, columns: list[str] | None = None) -> pl.DataFrame:
    return pl.read_parquet(batch, columns=columns, glob=False) if isinstance(batch, Path) else batch
