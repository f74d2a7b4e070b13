"""Saved folders: a manifest, saves that are whole or not at all, and others' files left alone."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock, Timeout
from polars.exceptions import ComputeError
from safetensors import SafetensorError

from tenor import __version__
from tenor.errors import InputError, TenorError

MANIFEST = "tenor.json"
WORK = ".tenor"
FORMAT_VERSIONS = {
    "analysis": 6,
    "opinion model": 2,
    "classifier": 2,
    "audit": 1,
    "index": 3,
    "recommender": 2,
}

_ROW_GROUP = 32_768

Writer = Callable[[Path], object]
# For each format version, what turns its content into that of the next.
Upgrades = Mapping[int, Callable[[Any], Any]]


def read_manifest(folder: Path, kind: str | None = None) -> dict[str, Any]:
    """Of the kind named, or of any kind that this release knows."""
    _finish_save(folder)
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        found, version = manifest["kind"], manifest["format_version"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder} is not a saved {kind or 'result'}: it has no {MANIFEST} that tenor can read."
        ) from error
    if kind and found != kind:
        raise InputError(
            f"{folder} holds a saved {found}, not a saved {kind}. Name another folder."
        )
    if version > FORMAT_VERSIONS.get(found, 0):
        raise InputError(
            f"{folder} was saved by tenor {manifest.get('tenor_version')}, in a newer format than "
            f"tenor {__version__} reads. Upgrade tenor."
        )
    return manifest


@contextmanager
def opened(folder: Path, kind: str) -> Iterator[dict[str, Any]]:
    """The manifest. A failure to read the files beside it is put down to damage."""
    manifest = read_manifest(folder, kind)
    try:
        yield manifest
    except (OSError, ValueError, KeyError, SafetensorError, ComputeError) as error:
        raise InputError(f"The {kind} in {folder} is damaged: {error}") from error


def upgraded(content: Any, manifest: Mapping[str, Any], upgrades: Upgrades) -> Any:
    """What was read from an older format, as the present one would have it."""
    for version in range(manifest["format_version"], FORMAT_VERSIONS[manifest["kind"]]):
        content = upgrades[version](content)
    return content


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_whole(path: Path, write: Writer) -> None:
    """Write a file that is either complete or absent, even after a power cut."""
    _check_not_held(path)
    partial = path.with_name(f"partial-{os.getpid()}-{path.name}")
    try:
        write(partial)
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


class Output:
    """A folder that this process alone may save to. Get one from `claim`."""

    def __init__(self, folder: Path, kind: str) -> None:
        self.folder, self.kind, self.work = folder, kind, folder / WORK
        _finish_save(folder)
        saved = (folder / MANIFEST).exists()
        self._written: dict[str, str] = read_manifest(folder, kind)["files"] if saved else {}

    @property
    def written(self) -> dict[str, str]:
        """The digest of each file of the last save."""
        return dict(self._written)

    def changed(self, names: Collection[str]) -> list[str]:
        """Those of the files that are there, and are someone else's work."""
        return [n for n in names if (self.folder / n).exists() and not self._is_ours(n)]

    def adopt(self, name: str) -> None:
        """Let the next save replace a file, whose content has been taken up."""
        if (self.folder / name).is_file():
            self._written[name] = digest(self.folder / name)

    def check(self, names: Collection[str]) -> None:
        """Refuse if saving files of these names would replace someone else's work."""
        for name in self.changed(names):
            known = name in self._written
            cause = "has changed since tenor wrote it" if known else "was not written by tenor"
            raise InputError(
                f"{self.folder / name} {cause}, so tenor will not replace it.\n"
                "Move that file, or choose another folder with -o."
            )

    def save(
        self, files: Mapping[str, Writer], about: Mapping[str, Any], keep: Collection[str] = ()
    ) -> None:
        """Replace the last save. Its other files go, unless they were edited or are in `keep`."""
        staged = self.work / "staged"
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir()
        try:
            for name, write in files.items():
                write_whole(staged / name, write)
            manifest = {
                "kind": self.kind,
                "format_version": FORMAT_VERSIONS[self.kind],
                "tenor_version": __version__,
                **about,
                "files": {name: digest(staged / name) for name in files},
            }
            write_whole(staged / MANIFEST, json_writer(manifest))
            self.check(files)
            outdated = self._written.keys() - {*files, *keep}
            for name in {*files, *outdated}:
                _check_not_held(self.folder / name)
            # This rename is the moment of saving: whoever opens the folder next does the rest.
            staged.rename(self.work / "ready")
        finally:
            shutil.rmtree(staged, ignore_errors=True)
        for name in filter(self._is_ours, outdated):
            (self.folder / name).unlink()
        _finish_save(self.folder)
        self._written = manifest["files"]

    def _is_ours(self, name: str) -> bool:
        path = self.folder / name
        return (
            Path(name).name == name and path.is_file() and digest(path) == self._written.get(name)
        )


@contextmanager
def claim(folder: Path, kind: str, *, wait: bool = False) -> Iterator[Output]:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder to save in, with -o.")
    try:
        (folder / WORK).mkdir(parents=True, exist_ok=True)
        with FileLock(folder / WORK / "lock", timeout=-1 if wait else 0):
            yield Output(folder, kind)
    except Timeout as error:
        raise InputError(
            f"Another tenor is writing to {folder}. Wait for it, or choose another folder with -o."
        ) from error
    except OSError as error:
        raise TenorError(
            f"Could not write to {folder}: {error.strerror or error}.\n"
            "Nothing saved so far is lost. Mend that and run the same command again to go on."
        ) from error


def as_json(content: object) -> Any:
    """As it will be after saving and loading: dates as ISO text, tuples as lists."""
    return json.loads(json.dumps(content, default=str))


def json_writer(content: object) -> Writer:
    text = json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False, default=str)
    return text_writer(text + "\n")


def parquet_writer(table: pl.DataFrame | pl.LazyFrame) -> Writer:
    def write(path: Path) -> None:
        try:
            table.lazy().sink_parquet(path, compression_level=1, row_group_size=_ROW_GROUP)
        except ComputeError:
            # Polars tells a full disk as a fault of the file. Writing more raises the true cause.
            with path.open("ab") as file:
                file.write(bytes(2**16))
            raise

    return write


def text_writer(text: str) -> Writer:
    return lambda path: path.write_text(text, encoding="utf-8")


def _finish_save(folder: Path) -> None:
    ready = folder / WORK / "ready"
    # A reader and the writer may both get here, and each file needs only one of them.
    with suppress(FileNotFoundError, NotADirectoryError):
        for path in sorted(ready.iterdir(), key=lambda path: path.name == MANIFEST):
            _check_not_held(folder / path.name)
            with suppress(FileNotFoundError):
                path.replace(folder / path.name)
        ready.rmdir()


def _check_not_held(path: Path) -> None:
    """Windows lets nobody replace a file that Excel has open, nor rename it to its own name."""
    try:
        path.replace(path)
    except FileNotFoundError:
        pass
    except PermissionError as error:
        raise InputError(
            f"{path} cannot be replaced: another program has it open, or it is protected.\n"
            "Close it and run the same command again. Nothing is lost."
        ) from error
