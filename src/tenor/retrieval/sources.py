"""Which files an index holds, and which of them a run must read again or remove."""

import glob
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tenor.corpus import files
from tenor.corpus.sources import TABLES, walk
from tenor.errors import InputError
from tenor.home import without_home
from tenor.retrieval.documents import EXTENSIONS


@dataclass(frozen=True)
class Indexed:
    """A source. It holds no full path, which would name the user to whoever gets the index."""

    name: str  # as the user wrote it, with ~ for their home folder
    digest: str
    key: str  # what its chunks are filed under
    relative: str | None = None  # the way from the index to the file; None for a table passed in
    reading: dict[str, Any] = field(default_factory=dict)
    chunks: int = 0
    columns: list[str] = field(default_factory=list)
    problem: str | None = None
    roles: dict[str, Any] = field(default_factory=dict)
    """A table's column for each role, as `Corpus.columns` has them."""
    is_outdated: bool = False
    """Whether it was read as formats 1 and 2 did, and so is due to be read again."""

    @classmethod
    def table(cls, name: str, digest: str) -> "Indexed":
        return cls(name, digest, _key(None, name, digest))

    @classmethod
    def file(cls, typed: Path, place: Path, index: Path, digest: str) -> "Indexed":
        name = without_home(typed)
        return cls(name, digest, _key(str(place), name, digest), _way(index.resolve(), place))

    def was_read_at(self, place: Path) -> bool:
        return _key(str(place), self.name, self.digest) == self.key

    def place_beside(self, index: Path) -> Path | None:
        if self.relative is None:
            return None
        way = os.path.expanduser(self.relative)  # noqa: PTH111 - pathlib raises on "~$a"
        return Path(os.path.normpath(index.resolve() / way))

    def place_under(self, roots: Sequence[Path], index: Path) -> Path | None:
        """Where the file is or was, if that is under a root. The index may have been moved."""
        if (beside := self.place_beside(index)) is None:
            return None
        # The file keeps its way from the index if both were moved, and its key if it was not.
        tail = re.sub(r"^(\.\./)+", "", self.relative or "")
        elsewhere = (base / tail for root in roots for base in (root, *root.parents))
        places = [beside] if beside.exists() else [*filter(self.was_read_at, elsewhere), beside]
        for place in places:
            if any(
                place.is_relative_to(root) or _glob(root).fullmatch(place.as_posix())
                for root in roots
            ):
                return place
        return None


def from_version_1(saved: dict[str, Any], index: Path) -> dict[str, Any]:
    """Version 1 held the full path in place of the key."""
    path = saved.pop("path")
    if path and Path(path).exists() and not (index / saved["relative"]).exists():
        saved["relative"] = _way(index.resolve(), Path(path))
    return saved | {"key": _key(path, saved["name"], saved["digest"])}


def _key(place: str | None, name: str, digest: str) -> str:
    return hashlib.sha256(repr((place, name, digest)).encode()).hexdigest()[:16]


def _way(index: Path, place: Path) -> str:
    """From outside the home folder, the way to a file inside it would spell that folder."""
    from_home = without_home(place)
    if place.drive != index.drive or (from_home[0] == "~" and without_home(index)[0] != "~"):
        return from_home
    return Path(os.path.relpath(place, index)).as_posix()


def _glob(pattern: Path) -> re.Pattern[str]:
    """`Path.match` takes ** for exactly one folder."""
    wild = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/?|[*?])", pattern.as_posix())
    return re.compile("".join(wild.get(part) or re.escape(part) for part in parts))


def files_under(
    given: Path, index: Path, passed_over: list[str], closed: list[Path]
) -> Iterator[Path]:
    """A file that is named is always read. In a folder, its extension must be a known one."""
    found_by = glob.glob(glob.escape(str(given)) if given.exists() else str(given), recursive=True)  # noqa: PTH207
    matches = sorted(map(Path, found_by))
    for path in matches:
        if path.resolve() == index.resolve():
            raise InputError(
                f"{path} is both the input and the index. Choose another folder with -o."
            )
        if not path.is_dir():
            yield path
            continue
        for found in walk(path, closed):
            if found.resolve().is_relative_to(index.resolve()):
                continue
            if files.extension(found) in EXTENSIONS | TABLES:
                yield found
            else:
                passed_over.append(found.as_posix())
