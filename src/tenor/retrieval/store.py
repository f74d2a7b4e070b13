"""The chunks in LanceDB. The manifest names the version that counts, so a change is atomic."""

import shutil
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

import lancedb
import polars as pl
import pyarrow as pa
from lancedb.index import FTS, IvfSq
from lancedb.query import MatchQuery

from tenor.errors import InputError, TenorError
from tenor.languages.english.words import STOP_WORDS
from tenor.models.embedder import Vectors
from tenor.retrieval.rows import SCHEMA

APPROXIMATE_FROM = 50_000
_PROBES = 48
_TABLE = "chunks"
_LISTS = {"tags": pa.list_(pa.string()), "lengths": pa.list_(pa.int64())}
_SHOWN = [name for name in SCHEMA if name not in _LISTS]


class StoreError(TenorError):
    """LanceDB could not read or write the table."""


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError, OSError) as error:
        raise StoreError(f"Could not use the index in {folder}: {str(error)[:300]}") from error


class Store:
    """One version of the table, for searching."""

    def __init__(self, folder: Path, version: int) -> None:
        self._folder = folder
        with _explained(folder):
            self._table: Any = lancedb.connect(folder.absolute()).open_table(_TABLE)
            self._table.checkout(_surviving(self._table, version))

    def by_words(self, query: str, count: int, where: str | None) -> dict[int, float]:
        # A match query is never parsed, so quotes, brackets and OR are words like any other.
        words = MatchQuery(query, "content")  # type: ignore[call-arg]
        return dict(self._found(self._table.search(words), "_score", count, where))

    def by_vector(self, vector: Vectors, count: int, where: str | None) -> dict[int, float]:
        query = (
            self._table.search(vector)
            .distance_type("dot")
            .minimum_nprobes(_PROBES)
            .maximum_nprobes(0)
        )
        return {at: 1 - distance for at, distance in self._found(query, "_distance", count, where)}

    def _found(
        self, query: Any, score: str, count: int, where: str | None
    ) -> Iterator[tuple[int, float]]:
        with _explained(self._folder):
            query = query.where(where, prefilter=True) if where else query
            found = query.select([score]).with_row_id(True).limit(count).to_arrow()
        return zip(found["_rowid"].to_pylist(), found[score].to_pylist(), strict=True)

    def take(self, ids: Sequence[int], with_vectors: bool) -> list[dict[str, Any]]:
        columns = _SHOWN + ["vector"] * with_vectors
        with _explained(self._folder):
            rows = (
                self._table.take_row_ids(list(ids)).select(columns).with_row_id().to_list()
                if ids
                else []
            )
        by_id = {row.pop("_rowid"): row for row in rows}
        return [_with_text(by_id[at]) for at in ids]

    def around(self, hit: Mapping[str, Any], reach: int) -> list[dict[str, Any]]:
        """The chunks of its document or record that lie within so many characters, in order."""
        row = "IS NULL" if hit["row"] is None else f"= {hit['row']:d}"
        near = f"`end` > {hit['start'] - reach:d} AND `start` < {hit['end'] + reach:d}"
        with _explained(self._folder):
            query = self._table.search().where(
                f"{_any_of([hit['key']])} AND `row` {row} AND {near}"
            )
            rows = query.select(_SHOWN).limit(None).to_list()
        return sorted(map(_with_text, rows), key=lambda each: each["start"])

    def chunks_of(self, key: str, most: int | None = None) -> pl.DataFrame:
        """`doc, row, start, end, content, fields, lengths` of one source."""
        wanted = ["doc", "row", "start", "end", "content", "fields", "lengths"]
        with _explained(self._folder):
            held = [each for each in wanted if each in self._table.schema.names]
            query = self._table.search().where(_any_of([key])).select(held)
            found = pl.DataFrame(query.limit(most).to_arrow())
        return pl.concat([found, pl.DataFrame(schema=SCHEMA)[wanted]], how="diagonal_relaxed")


class Change:
    """Builds the next version. Only the holder of the folder's lock may make one."""

    def __init__(self, folder: Path, version: int | None, work: Path) -> None:
        self._folder, self._table = folder, None
        self._before: Any = None
        self._removed = pl.DataFrame(schema={"_rowid": pl.UInt64, "hash": pl.UInt64})
        path, mark = folder / f"{_TABLE}.lance", work / "made-the-table"
        if version is None and path.exists() and not mark.exists():
            raise InputError(f"{path} was not written by tenor, so tenor will not replace it.")
        with _explained(folder):
            self._database = lancedb.connect(folder.absolute())
            if version is None:
                mark.touch()
                shutil.rmtree(path, ignore_errors=True)
                return
            self._table = self._database.open_table(_TABLE)
            if self._table.version != (version := _surviving(self._table, version)):
                # A run was stopped after it had begun to write.
                self._table.restore(version)
            if "lengths" not in self._table.schema.names:  # as in formats 1 and 2
                self._table.add_columns(pa.field("lengths", _LISTS["lengths"]))

    def remove(self, keys: Collection[str]) -> None:
        """Those sources' chunks. Their vectors can still be had, for text that comes again."""
        if self._table is None:
            return
        gone = _any_of({*keys, ""})
        with _explained(self._folder):
            self._before = self._database.open_table(_TABLE)
            self._before.checkout(self._table.version)
            removed = self._before.search().where(gone).select(["content"]).with_row_id(True)
            for batch in removed.limit(None).to_batches():
                table = pl.DataFrame(batch).select("_rowid", hash=pl.col("content").hash(0))
                self._removed.vstack(table, in_place=True)
            # Deleting would only mark the rows, and leave their text in the files.
            kept = self._before.search().where(f"NOT {gone}").limit(None).to_batches()
            self._table.add(kept, mode="overwrite")

    def had(self, contents: pl.Series) -> pl.Series:
        return contents.hash(0).is_in(self._removed["hash"].implode())

    def old_vectors(self, contents: pl.Series) -> list[pl.DataFrame]:
        """`content, vector` for those that it had; no table if it had none."""
        hashes = contents.hash(0)
        ids = self._removed.filter(pl.col("hash").is_in(hashes.implode())).unique("hash")["_rowid"]
        if ids.is_empty():
            return []
        with _explained(self._folder):
            taken = self._before.take_row_ids(ids.sort().to_list()).select(["content", "vector"])
            return [pl.DataFrame(taken.to_arrow()).select("content", "vector")]

    def add(self, rows: pl.DataFrame) -> None:
        if rows.is_empty():
            return
        data = rows.to_arrow(compat_level=pl.CompatLevel.oldest())
        for name, kind in _LISTS.items():
            data = data.set_column(data.schema.get_field_index(name), name, data[name].cast(kind))
        with _explained(self._folder):
            if self._table is None:
                self._table = self._database.create_table(_TABLE, data)
            else:
                self._table.add(data)

    def finish(self) -> int | None:
        """The version that has all the changes, and is ready to be searched."""
        if self._table is None:
            return None
        with _explained(self._folder):
            self._index(self._table)
            return self._table.version

    def _index(self, table: Any) -> None:
        table.optimize(cleanup_older_than=timedelta(days=36_500))
        # Built afresh, because BM25's statistics would go on counting deleted chunks.
        words = FTS(stem=True, remove_stop_words=True, custom_stop_words=sorted(STOP_WORDS))
        table.create_index("content", config=words, replace=True)
        count = table.count_rows()
        named = {each.name for each in table.list_indices()}
        # Partitions are learned again each time that the table has grown fourfold.
        name = f"vectors_{(count // APPROXIMATE_FROM).bit_length() // 2}"
        if count >= APPROXIMATE_FROM and name not in named:
            config = IvfSq("dot", num_partitions=int(count**0.5), max_iterations=10, sample_rate=64)
            for old in named - {"content_idx"}:
                table.drop_index(old)
            table.create_index("vector", config=config, name=name)

    def drop_old_versions(self) -> None:
        """After the manifest names the new one."""
        if self._table is not None:
            # It warns of readers, which here go on to the new version.
            with _explained(self._folder), warnings.catch_warnings(action="ignore"):
                self._table.optimize(cleanup_older_than=timedelta(0), delete_unverified=True)


def _with_text(chunk: dict[str, Any]) -> dict[str, Any]:
    """Its content ends with its text."""
    return chunk | {"text": chunk["content"][chunk["start"] - chunk["end"] :]}


def _surviving(table: Any, version: int) -> int:
    """Dropping old versions may also renumber the latest, whose content stays the same."""
    return min(each["version"] for each in table.list_versions() if each["version"] >= version)


def _any_of(keys: Collection[str]) -> str:
    return f"`key` IN ({', '.join(map(repr, keys))})"
