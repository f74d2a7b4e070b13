"""Turn the bytes of one file into a table, by its content first and its extension second."""

import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO

import polars as pl

from tenor.corpus import limits
from tenor.corpus.decoding import Text
from tenor.corpus.delimited import is_table, read_delimited
from tenor.corpus.frames import Part, flattened
from tenor.corpus.json_records import read_json
from tenor.corpus.records import lines
from tenor.corpus.unpacking import PACKED_ENDING, opened, start_of, whole
from tenor.corpus.workbook import read_workbook
from tenor.errors import InputError
from tenor.parts import PART_ROWS, Parts, in_slices

DELIMITED = {".csv", ".tsv", ".tab", ".psv"}
JSON = {".json", ".jsonl", ".ndjson"}
BINARY = {".parquet", ".pq", ".xlsx", ".xlsm", ".xls", ".ods"}
PROSE = {".txt", ".text", ".md"}

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*(\[\s*)?"')
_LABEL = r"__label__[^\s,]+(?: ?,)?"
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


def read_file(name: str, file: IO[bytes], hints: Hints) -> Part:
    start = start_of(file)
    if start.startswith(b"PAR1") and (extension(name) in BINARY or _ends_as_parquet(file)):
        return Part(name, Parts.of(map(flattened, _parquet_slices(name, file))))
    if start.startswith(_WORKBOOK_STARTS):
        return read_workbook(name, whole(name, file), hints.named)
    text = Text(name, file, hints.encoding)
    part = _read_text(name, _unfenced(_checked(name, text.blocks())), hints.named)
    return Part(name, part.table, text.notes + part.notes)


def read_document(path: Path, name: str, encoding: str | None = None) -> tuple[str, list[str]]:
    with opened(path, name) as file:
        return text_of(name, file, encoding)


def text_of(name: str, file: IO[bytes], encoding: str | None) -> tuple[str, list[str]]:
    """The whole text, and notes on how it was read."""
    limits.check_size(name, file.seek(0, io.SEEK_END))
    text = Text(name, file, encoding)
    return "".join(_checked(name, text.blocks())), text.notes


def _checked(name: str, blocks: Iterator[str]) -> Iterator[str]:
    start = (first := next(blocks))[:4096]
    if start.startswith("%PDF-") or len(_CONTROL.findall(start)) > max(1, len(start) / 50):
        raise InputError(f"{name} is not text in a known encoding.\nSave it as UTF-8 {_FORMATS}.")
    return chain([first], blocks)


def _unfenced(blocks: Iterator[str]) -> Iterator[str]:
    """A table pasted from a chat or a README keeps its fence. Line numbers stay as they were."""
    if not (first := next(blocks)).startswith("```"):
        return chain([first], blocks)
    return iter([re.sub(r"\A```\w*|(?<=\n)```\s*\Z", "", first + "".join(blocks))])


def _read_text(name: str, blocks: Iterator[str], named: Collection[str]) -> Part:
    """The first block shows the format."""
    suffix, head = extension(name), next(blocks)
    while re.fullmatch(r"[\s,;]*+", head):
        if (more := next(blocks, None)) is None:
            return Part(name, Parts.held(pl.DataFrame()))
        head += more
    if suffix in JSON or _JSON_START.match(head):
        return read_json(name, head, blocks, named)
    if re.match(r"\s*<(!doctype|html|\?xml)", head, re.IGNORECASE):
        raise InputError(f"{name} holds HTML or XML.\nExport the records as {_FORMATS}.")
    is_fasttext = re.match(rf"\s*{_LABEL}", head)
    if not is_fasttext and (suffix in DELIMITED or is_table(head, named)):
        return read_delimited(name, head, blocks, named)
    texts = (
        [line.rstrip("\r\n") for line in lines(block) if not line.isspace()]
        for block in chain([head], blocks)
    )
    tables = (pl.DataFrame({"text": each}, {"text": pl.String}) for each in texts)
    return Part(name, Parts.of(map(_with_labels_apart, tables) if is_fasttext else tables))


def _with_labels_apart(table: pl.DataFrame) -> pl.DataFrame:
    """In fastText's format, a line has a word that starts with __label__ for each of its labels."""
    labels = pl.col("text").str.extract_all(_LABEL)
    labels = labels.list.eval(pl.element().str.strip_prefix("__label__").str.strip_chars(" ,"))
    text = pl.col("text").str.replace_all(rf"{_LABEL}\s*", "").str.strip_chars()
    return table.select(text=text, label=pl.when(labels.list.len() > 0).then(labels))


def _ends_as_parquet(file: IO[bytes]) -> bool:
    file.seek(-4, io.SEEK_END)
    return file.read() == b"PAR1"


def _parquet_slices(name: str, file: IO[bytes]) -> Iterator[pl.DataFrame]:
    # Polars streams from a path, and a pipe or an archive's member has none.
    has_path = isinstance(file, io.BufferedReader)
    try:
        scan = pl.scan_parquet(str(file.name) if has_path else whole(name, file), glob=False)
        if (rows := scan.select(pl.len()).collect().item()) > limits.MAX_PARQUET_ROWS:
            raise InputError(
                f"{name} has more than {limits.MAX_PARQUET_ROWS:,} rows, the limit for one file.\n"
                "Split it, and read the parts one at a time."
            )
        for first in range(0, max(rows, 1), PART_ROWS):
            yield from in_slices(scan.slice(first, PART_ROWS).collect())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(
            f"{name} is a Parquet file that is damaged or cut short.\nExport or download it again."
        ) from error
