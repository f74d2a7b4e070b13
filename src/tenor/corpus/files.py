"""Turn the bytes of one file into a table, by its content first and its extension second."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import IO

import polars as pl

from tenor.corpus import limits
from tenor.corpus.delimited import is_table, read_delimited
from tenor.corpus.frames import Part
from tenor.corpus.json_records import read_json
from tenor.corpus.records import lines
from tenor.corpus.workbook import read_workbook
from tenor.errors import InputError

STANDARD_INPUT = Path("-")
DELIMITED = {".csv", ".tsv", ".tab", ".psv"}
JSON = {".json", ".jsonl", ".ndjson"}
BINARY = {".parquet", ".pq", ".xlsx", ".xlsm", ".xls", ".ods"}
PROSE = {".txt", ".text", ".md"}

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*(\[\s*)?"')
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_FORMATS = "CSV, TSV, JSON, JSON Lines, Parquet, XLSX or plain text"


def extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_file(path: Path, name: str, named: Collection[str]) -> Part:
    """`named` holds the folded column names that the user typed, which help find the header."""
    suffix = extension(path)
    data = _load(path, name)
    if data.startswith(b"PAR1") and (suffix in BINARY or data.endswith(b"PAR1")):
        return _read_parquet(name, data)
    if data.startswith(_WORKBOOK_STARTS):
        return read_workbook(name, data, named)
    text = _decode(name, data)
    del data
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


def read_document(path: Path, name: str) -> str:
    return _decode(name, _load(path, name))


def _load(path: Path, name: str) -> bytes:
    try:
        if path == STANDARD_INPUT:
            data = _drain(name, sys.stdin.buffer)
        elif path.is_file():
            limits.check_size(name, path.stat().st_size)
            data = path.read_bytes()
        else:
            with path.open("rb") as pipe:
                data = _drain(name, pipe)
    except OSError as error:
        raise InputError(f"{path} could not be opened: {error.strerror}.") from error
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        packed = io.BytesIO(data)
        return _drain(name, gzip.GzipFile(fileobj=packed), packed)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"{name} is a gzip file that is damaged or cut short.\nDownload or pack it again."
        ) from error


def _drain(name: str, stream: IO[bytes] | gzip.GzipFile, packed: IO[bytes] | None = None) -> bytes:
    buffer = io.BytesIO()
    while block := stream.read(2**22):
        buffer.write(block)
        limits.check_unpacked_size(name, (packed or buffer).tell(), buffer.tell())
    return buffer.getvalue()


def _decode(name: str, data: bytes) -> str:
    import ftfy

    not_text = InputError(f"{name} is not text in a known encoding.\nSave it as UTF-8 {_FORMATS}.")
    try:
        text, _ = ftfy.guess_bytes(data)
    except UnicodeDecodeError:
        raise not_text from None
    start = text[:4096]
    if start.startswith("%PDF-") or len(_CONTROL.findall(start)) > max(1, len(start) / 50):
        raise not_text
    # The second mark is the end-of-file character that DOS tools append.
    return text.removeprefix("\ufeff").removesuffix("\x1a")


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
