"""Gather a source, be it files, folders, texts or another library's table, into one table."""

import glob
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import polars as pl

from tenor.corpus import files, limits, unpacking
from tenor.corpus.files import Hints
from tenor.corpus.frames import Part, flattened, from_pandas, stacked
from tenor.corpus.json_records import from_records
from tenor.corpus.names import counted, listed, quoted
from tenor.corpus.unpacking import STANDARD_INPUT, Archive
from tenor.errors import InputError
from tenor.parts import Parts

TABLES = files.DELIMITED | files.JSON | files.BINARY
_ABOUT_AN_EXPORT = ("manifest", "metadata", "datapackage")
Opener = Callable[[str], AbstractContextManager[IO[bytes]]]


@dataclass(frozen=True)
class Input:
    """Every record of a source, before any column has a role."""

    name: str
    table: Parts
    notes: list[str]
    columns_by_file: list[tuple[str, list[str]]]


def load(source: Any, hints: Hints) -> Input:
    notes: list[str] = []
    paths = paths_in(source)
    if paths:
        parts = [part for path in paths for part in _parts_at(path, hints, notes)]
        name = _display_name([_short_name(path) for path in paths])
    else:
        parts = [_in_memory(source)]
        name = parts[0].name
    filled = [part for part in parts if len(part.table)]
    if not filled:
        columns = parts[0].table.columns if paths else []
        problem = f"has a header ({listed(columns)}) but no records" if columns else "is empty"
        raise InputError(f"{name} {problem}.\nUse a file that holds at least one record.")
    notes += [f"{part.name} has no records." for part in parts if not len(part.table)]
    notes += [note for part in filled for note in part.notes]
    for part in filled:
        _check_sizes(part.name, part.table)
    by_file = [(part.name, part.table.columns) for part in filled]
    return Input(name, stacked([part.table for part in filled]), notes, by_file)


def paths_in(source: Any) -> list[Path]:
    if isinstance(source, str | os.PathLike):
        if not os.fspath(source):
            raise InputError(
                "The path is empty.\nName a file or a folder, or - for standard input."
            )
        if "://" in str(source):
            raise InputError(f"{quoted(source)} is an address.\nDownload it, and pass the file.")
        return [Path(source)]
    if isinstance(source, list | tuple) and any(isinstance(p, os.PathLike) for p in source):
        return [Path(path) for path in source]
    return []


def _short_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else path.name or path.resolve().name


def _display_name(names: Sequence[str]) -> str:
    if len(names) <= 3:
        return ", ".join(names)
    return f"{names[0]} and {len(names) - 1:,} more files"


def _parts_at(path: Path, hints: Hints, notes: list[str]) -> list[Part]:
    path = Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib raises on "~$lock.xlsx"
    # Unlike pathlib, os.path answers False for a text too long to be a file's name.
    if path != STANDARD_INPUT and not os.path.exists(path):  # noqa: PTH110
        return [part for match in _matches(path) for part in _parts_at(match, hints, notes)]
    if path != STANDARD_INPUT and path.is_dir():
        return _read_folder(path, hints, notes)
    name = _short_name(path)
    return _parts_in(name, lambda _: unpacking.opened(path, name), hints, notes)


def _parts_in(name: str, open_file: Opener, hints: Hints, notes: list[str]) -> list[Part]:
    with open_file(name) as file:
        if (archive := Archive.of(name, file)) is None:
            return [files.read_file(name, file, hints)]
        members = [each for each in archive.names if not any(map(_is_hidden, Path(each).parts))]
        tables = members if len(members) == 1 else _tables_among(members)
        chosen = _chosen(name, members, tables, notes)
        if not tables:
            return [_documents(name, chosen, archive.opened, hints, notes)]
        parts = []
        for member in tables:
            with archive.opened(member) as unpacked:
                parts.append(files.read_file(member, unpacked, hints))
        return parts


def _matches(pattern: Path) -> list[Path]:
    found = sorted(map(Path, glob.glob(str(pattern), recursive=True)))  # noqa: PTH207
    found = [path for path in found if path.exists() and not _is_passed_over(path)]
    if "**" in str(pattern):
        found = [path for path in found if path.is_file() and not _is_output(path.parent)]
    if found:
        return found
    if set("*?[") & set(str(pattern)):
        raise InputError(f"No file matches {quoted(pattern)}.\nCheck the pattern and the folder.")
    hint = " In Python, pass texts as a list." if " " in pattern.name and not pattern.suffix else ""
    raise InputError(f"There is no file or folder {str(pattern)[:300]!r}.\nCheck the path.{hint}")


def _is_output(folder: Path) -> bool:
    return os.path.isfile(folder / "tenor.json")  # noqa: PTH113 - False where pathlib raises


def _is_hidden(name: str) -> bool:
    """Hidden files, Excel's lock files and archive leftovers."""
    return name.startswith((".", "~$", "__MACOSX"))


def _is_passed_over(path: Path) -> bool:
    return _is_hidden(path.name) or _is_output(path)


def walk(folder: Path, closed: list[Path] | None = None) -> Iterator[Path]:
    """A folder that cannot be opened is an error, unless there is a `closed` list to note it in."""
    try:
        children = sorted(folder.iterdir())
    except OSError as error:
        if closed is None:
            raise InputError(f"{folder} could not be opened: {error.strerror}.") from error
        closed.append(folder)
        return
    for path in children:
        if _is_passed_over(path):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from walk(path, closed)


def _read_folder(folder: Path, hints: Hints, notes: list[str]) -> list[Part]:
    """The tables in a folder or, if it has none, its text files as one record each."""
    if _is_output(folder):
        raise InputError(
            f"{folder} is a folder that tenor wrote.\nPass the original input, or one file in it."
        )
    found = {path.relative_to(folder).as_posix(): path for path in walk(folder)}

    def open_file(name: str) -> AbstractContextManager[IO[bytes]]:
        return unpacking.opened(found[name], name)

    tables = _tables_among(list(found))
    if not any(files.extension(name) in TABLES | files.PROSE for name in found):
        # Beside other files, an archive is most likely the one that they were unpacked from.
        tables = [name for name in found if name.lower().endswith(".zip")]
    chosen = _chosen(_short_name(folder), list(found), tables, notes)
    if tables:
        return [part for name in tables for part in _parts_in(name, open_file, hints, notes)]
    return [_documents(_short_name(folder), chosen, open_file, hints, notes)]


def _tables_among(names: list[str]) -> list[str]:
    """Without the file in which an export describes itself."""
    tables = [name for name in names if files.extension(name) in TABLES]
    return [name for name in tables if Path(name).stem.lower() not in _ABOUT_AN_EXPORT] or tables


def _chosen(place: str, names: list[str], tables: list[str], notes: list[str]) -> list[str]:
    """The files to read, of those in a folder or an archive."""
    chosen = tables or [name for name in names if files.extension(name) in files.PROSE]
    if not chosen:
        raise InputError(
            f"{place} holds no CSV, TSV, JSON, Parquet, XLSX or text file.\n"
            "Name a file itself if it has another extension."
        )
    if others := sorted(set(names) - set(chosen)):
        notes.append(f"Passed over {counted(len(others), 'file')} in {place}: {listed(others, 3)}.")
    return chosen


def _documents(
    place: str, names: list[str], open_file: Opener, hints: Hints, notes: list[str]
) -> Part:
    notes.append(f"Read each text file in {place} as one record.")
    on_encodings: list[str] = []

    def record(name: str) -> dict[str, str]:
        with open_file(name) as file:
            text, said = files.text_of(name, file, hints.encoding)
        on_encodings.extend(said)
        return {"file": name, "text": text}

    part = from_records(place, map(record, names))
    notes += on_encodings[:3]
    if len(on_encodings) > 3:
        notes.append(f"{counted(len(on_encodings) - 3, 'more file')} are not plain UTF-8.")
    return part


def _in_memory(source: Any) -> Part:
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, pl.DataFrame):
        return _held(source)
    if isinstance(source, pl.Series):
        return _held(source.to_frame(source.name or "text"))
    if type(source).__module__.partition(".")[0] == "pandas" and hasattr(source, "iloc"):
        frame = source if source.ndim == 2 else source.to_frame(source.name or "text")
        return _held(from_pandas(frame))
    if hasattr(source, "__arrow_c_stream__") or hasattr(source, "__arrow_c_array__"):
        return _in_memory(pl.DataFrame(source) if hasattr(source, "schema") else pl.Series(source))
    if hasattr(source, "__iter__") and not isinstance(source, bytes | bytearray | dict):
        return from_records("texts", source)
    raise InputError(
        f"A value of type {type(source).__name__} cannot be read as a corpus.\n"
        "Pass a path, a list of texts, or a Polars, pandas or Arrow table."
    )


def _held(table: pl.DataFrame) -> Part:
    return Part("table", Parts.held(flattened(table)))


def _check_sizes(name: str, table: Parts) -> None:
    limits.check_width(name, len(table.columns))
    for place, part in table.select(pl.col(pl.String)).with_places():
        for column in part:
            if (column.str.len_bytes() > limits.MAX_CELL_CHARACTERS).any():
                for at in (column.str.len_chars() > limits.MAX_CELL_CHARACTERS).arg_true():
                    row = place.start + at
                    raise limits.cell_too_long(f"{name}, column {column.name!r}, row {row},")
