"""Turn the bytes of one file into a table, by its content first and its extension second."""

import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from tenor.corpus import limits
from tenor.corpus.decoding import decode
from tenor.corpus.delimited import is_table, read_delimited
from tenor.corpus.frames import Part
from tenor.corpus.json_records import read_json
from tenor.corpus.records import lines
from tenor.corpus.unpacking import PACKED_ENDING, load
from tenor.corpus.workbook import read_workbook
from tenor.errors import InputError

DELIMITED = {".csv", ".tsv", ".tab", ".psv"}
JSON = {".json", ".jsonl", ".ndjson"}
BINARY = {".parquet", ".pq", ".xlsx", ".xlsm", ".xls", ".ods"}
PROSE = {".txt", ".text", ".md"}

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*(\[\s*)?"')
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_FORMATS = "CSV, TSV, JSON, JSON Lines, Parquet, XLSX or plain text"


@dataclass(frozen=True)
class Hints:
    """What the user has said that bears on how a file is parsed."""

    named: Collection[str] = ()
    """The folded column names that were typed, which help to find the header."""
    encoding: str | None = None


def extension(path: Path | str) -> str:
    """Of what the file holds: .csv for reviews.csv.gz, and nothing for reviews.zip."""
    return Path(PACKED_ENDING.sub("", Path(path).name.lower())).suffix


def read_bytes(name: str, data: bytes, hints: Hints) -> Part:
    if data.startswith(b"PAR1") and (extension(name) in BINARY or data.endswith(b"PAR1")):
        return _read_parquet(name, data)
    if data.startswith(_WORKBOOK_STARTS):
        return read_workbook(name, data, hints.named)
    text, notes = text_of(name, data, hints.encoding)
    del data
    part = _read_text(name, text, hints.named)
    return Part(name, part.table, notes + part.notes)


def _read_text(name: str, text: str, named: Collection[str]) -> Part:
    suffix = extension(name)
    if text.startswith("```"):
        # A table pasted from a chat or a README keeps its fence. Line numbers stay as they were.
        text = re.sub(r"\A```\w*|(?<=\n)```\s*\Z", "", text)
    if re.fullmatch(r"[\s,;]*+", text):
        return Part(name, pl.DataFrame())
    if suffix in JSON or _JSON_START.match(text):
        return read_json(name, text, named)
    if re.match(r"\s*<(!doctype|html|\?xml)", text, re.IGNORECASE):
        raise InputError(f"{name} holds HTML or XML.\nExport the records as {_FORMATS}.")
    if suffix in DELIMITED or is_table(text, named):
        return read_delimited(name, text, named)
    texts = [line.rstrip("\r\n") for line in lines(text) if not line.isspace()]
    return Part(name, pl.DataFrame({"text": texts}, schema={"text": pl.String}))


def read_document(path: Path, name: str, encoding: str | None = None) -> tuple[str, list[str]]:
    return text_of(name, load(path, name), encoding)


def text_of(name: str, data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, and notes on how it was read."""
    text, notes = decode(name, data, encoding)
    start = text[:4096]
    if start.startswith("%PDF-") or len(_CONTROL.findall(start)) > max(1, len(start) / 50):
        raise InputError(f"{name} is not text in a known encoding.\nSave it as UTF-8 {_FORMATS}.")
    return text, notes


def _read_parquet(name: str, data: bytes) -> Part:
    try:
        scan = pl.scan_parquet(io.BytesIO(data))
        if scan.select(pl.len()).collect().item() > limits.MAX_PARQUET_ROWS:
            raise InputError(
                f"{name} has more than {limits.MAX_PARQUET_ROWS:,} rows, the limit for one file.\n"
                "Split it, and read the parts one at a time."
            )
        return Part(name, scan.collect())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(
            f"{name} is a Parquet file that is damaged or cut short.\nExport or download it again."
        ) from error
