"""Turn a document or a corpus into the rows of an index, and conditions into its filter."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from datetime import date

import polars as pl

from tenor.corpus import Corpus
from tenor.corpus.frames import as_strings
from tenor.corpus.names import find_column, folded
from tenor.retrieval.chunking import chunks_of
from tenor.retrieval.documents.document import Document
from tenor.retrieval.identifiers import identifiers

_CHUNK = pl.Schema(
    {
        "start": pl.Int64,
        "end": pl.Int64,
        "page": pl.Int32,
        "heading": pl.String,
        "content": pl.String,
    }
)
# `content` is the context and the text, which are searched together. `fields` is JSON, and
# `lengths` are those of the columns that make up a record's text.
SCHEMA = pl.Schema({"key": pl.String, "source": pl.String, "doc": pl.String, "row": pl.Int64})
SCHEMA.update(_CHUNK)
_WITH_IDENTIFIERS = pl.Schema([*_CHUNK.items(), ("identifiers", pl.List(pl.String))])
SCHEMA.update(date=pl.Date(), fields=pl.String(), tags=pl.List(pl.String))
SCHEMA.update(lengths=pl.List(pl.Int64))
_TITLE_LENGTH = 300
_IDENTIFIER = "identifier in the text"


def document_rows(document: Document, key: str, name: str, method: str) -> pl.DataFrame:
    chunks = pl.DataFrame(_chunks(document, method), _WITH_IDENTIFIERS, orient="row")
    tags = pl.concat_list(pl.lit([_tag("source", name), _tag("doc", name)]), "identifiers")
    return complete(chunks.with_columns(doc=pl.lit(name), tags=tags), key, name)


def record_rows(corpus: Corpus, key: str, name: str, method: str) -> pl.DataFrame:
    table, found = corpus.table, []
    titles = corpus.field_lengths[:, 0] * (len(corpus.fields) > 1)
    for at, (text, title) in enumerate(zip(table["text"], titles.tolist(), strict=True)):
        heading = text[:title] if 0 < title <= _TITLE_LENGTH else None
        # A title is a part of its record's first chunk, and the heading of the others.
        found += [(at, *each) for each in _chunks(Document(text), method, heading)]
    chunks = pl.DataFrame(found, {"at": pl.Int64, **_WITH_IDENTIFIERS}, orient="row")
    docs = table.select(doc=pl.lit(f"{name}:") + pl.col("row").cast(pl.String)).to_series()
    if (ids := corpus.role("id")) is not None:
        docs = ids.fill_null(docs).alias("doc")
    columns = filter_columns(corpus) | {"doc": docs}
    records = pl.DataFrame(
        {str(at): _tags(*each) for at, each in enumerate(columns.items())}
    ).select(
        docs,
        table["row"],
        date=corpus.role("date") if "date" in corpus.columns else None,
        tags=pl.concat_list(pl.all(), pl.lit(_tag("source", name))),
        lengths=pl.Series(corpus.field_lengths.tolist(), dtype=pl.List(pl.Int64)),
    )
    if others := filter_columns(corpus):
        cells = pl.DataFrame({name: as_strings(column) for name, column in others.items()})
        records = records.with_columns(fields=cells.to_struct().struct.json_encode())
    chunks = chunks.hstack(records[chunks["at"]])
    return complete(chunks.with_columns(pl.concat_list("tags", "identifiers")), key, name)


def filter_columns(corpus: Corpus) -> dict[str, pl.Series]:
    """The other columns, under their own names and their roles'."""
    roles = {role: corpus.role(role) for role in corpus.columns if role != "text"}
    own = {old: corpus.table[new] for old, new in corpus.renamed.items()}
    named = roles | corpus.table.drop("row", "text").to_dict() | own
    return {name: column for name, column in named.items() if column is not None}


def filter_of(
    conditions: Mapping[str, Sequence[str]],
    columns: Collection[str],
    first: date | None,
    last: date | None,
) -> str | None:
    """Names and values go in only as digests, so nothing that a user types is read as SQL."""
    parts = []
    for name, values in conditions.items():
        column = find_column(name, [*columns, "source", "doc"], "The index", "--where")
        parts.append(f"array_has_any(tags, {[_tag(column, value) for value in values]})")
    parts += [f"`date` {sign} DATE '{day}'" for sign, day in ((">=", first), ("<=", last)) if day]
    return " AND ".join(parts) or None


def holding(identifier: str) -> str:
    """The filter for chunks whose text holds it, and for the record whose id it is."""
    return f"array_has_any(tags, {[_tag(each, identifier) for each in (_IDENTIFIER, 'doc')]})"


def _chunks(document: Document, method: str, title: str | None = None) -> list[tuple[object, ...]]:
    found: list[tuple[object, ...]] = []
    for start, end, page, heading, context in chunks_of(document, method):
        if title and start >= len(title):
            heading = context = title
        text = document.text[start:end]
        content = f"{context}\n{text}" if context else text
        tags = [_tag(_IDENTIFIER, each) for each in sorted(identifiers(content))]
        found.append((start, end, page, heading, content, tags))
    return found


def complete(rows: pl.DataFrame, key: str, name: str) -> pl.DataFrame:
    rows = rows.with_columns(key=pl.lit(key), source=pl.lit(name))
    return rows.select(
        (pl.col(n) if n in rows.columns else pl.lit(None)).cast(t).alias(n)
        for n, t in SCHEMA.items()
    )


def _tags(name: str, column: pl.Series) -> pl.Series:
    cells = as_strings(column).fill_null("")
    return cells.replace_strict({value: _tag(name, value) for value in cells.unique()})


def _tag(column: str, value: str) -> str:
    spelled = f"{folded(column)}={value.strip().lower().removesuffix('.0')}"
    return hashlib.blake2b(spelled.encode(errors="replace"), digest_size=8).hexdigest()
