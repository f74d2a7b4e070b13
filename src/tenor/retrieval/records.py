"""The tables that an index holds, put together again from their chunks."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from tenor.corpus import Corpus, files, read
from tenor.corpus.corpus import field_text
from tenor.retrieval.documents import EXTENSIONS
from tenor.retrieval.sources import Indexed

if TYPE_CHECKING:
    from tenor.retrieval.store import Store

# Where each record came from. An analysis takes no column that starts so for a group.
ORIGIN = {"source": "_source", "doc": "_doc", "row": "_row"}
_ROLES = ("rating", "date", "item", "user", "id", "label")
_TEXT = pl.col("content").str.slice(pl.col("start") - pl.col("end"))


def is_table(source: Indexed) -> bool:
    is_file = source.relative is not None
    return bool(source.chunks) and not (
        is_file and files.extension(Path(source.name)) in EXTENSIONS
    )


def sample_texts(store: "Store", source: Indexed, count: int) -> list[str]:
    return store.chunks_of(source.key, count).select(_TEXT).to_series().to_list()


def corpus_of(store: "Store", sources: Sequence[Indexed]) -> Corpus:
    """As one, with each role under the name that the first table to have it gave it."""
    roles: dict[str, Any] = {}
    for source in sources:
        roles = _roles(source) | roles
    tables = [_table(store.chunks_of(each.key), each, roles) for each in sources]
    texts = [name for each in sources for name in _roles(each)["text"]]
    columns = {role: roles.get(role, "none") for role in _ROLES}
    return read(pl.concat(tables, how="diagonal"), text=list(dict.fromkeys(texts)), **columns)


def _roles(source: Indexed) -> dict[str, Any]:
    """Formats 1 and 2 did not note them, but kept each role's column under the role's name too."""
    return source.roles or {"text": ["text"]} | {r: r for r in _ROLES if r in source.columns}


def _table(chunks: pl.DataFrame, source: Indexed, roles: dict[str, Any]) -> pl.DataFrame:
    records = (
        chunks.sort("row", "start")
        .with_columns(text=_TEXT, done=pl.col("end").cum_max().shift(fill_value=0).over("row"))
        .with_columns(
            # Only white space lies between two chunks, and windows overlap.
            pl.col("text")
            .str.slice((pl.col("done") - pl.col("start")).clip(0))
            .str.pad_start((pl.col("end") - pl.col("done")).clip(0), "\n")
        )
        .group_by("row", maintain_order=True)
        .agg(pl.col("text").str.join(), pl.first("doc", "fields", "lengths"))
    )
    own = _roles(source)
    renamed = {role: roles[role] for role in own if role != "text"}
    others = {name: name for name in source.columns if name not in (*own.values(), *renamed)}
    cells = (
        records["fields"]
        .fill_null("{}")
        .str.json_decode(pl.Struct(dict.fromkeys(source.columns, pl.String)))
    )
    return records.select(
        *_fields(own["text"]),
        *(
            cells.struct[old].alias(new)
            for old, new in (renamed | others).items()
            if new not in own["text"]
        ),
        pl.lit(source.name).alias(ORIGIN["source"]),
        *(pl.col(name).alias(ORIGIN[name]) for name in ("doc", "row")),
    )


def _fields(names: list[str]) -> list[pl.Expr]:
    if len(names) == 1:
        return [pl.col("text").alias(names[0])]
    lengths = [pl.col("lengths").list.get(at) for at in range(len(names))]
    return [field_text(lengths[: at + 1]).alias(name) for at, name in enumerate(names)]
