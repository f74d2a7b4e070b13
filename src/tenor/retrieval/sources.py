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
from tenor.retrieval.documents import EXTENSIONS


@dataclass(frozen=True)
class Indexed:
    name: str  # as the user wrote it
    digest: str
    # Where the file was, in full and from the index, so that either may be moved. A table that
    # was passed in has neither.
    path: str | None = None
    relative: str | None = None
    reading: dict[str, Any] = field(default_factory=dict)
    chunks: int = 0
    columns: list[str] = field(default_factory=list)
    problem: str | None = None

    @property
    def key(self) -> str:
        return hashlib.sha256(repr((self.path, self.name, self.digest)).encode()).hexdigest()[:16]

    def place_under(self, roots: Sequence[Path], index: Path) -> Path | None:
        if self.path is None or self.relative is None:
            return None
        places = [Path(self.path)]
        if not places[0].exists():
            places.insert(0, (index / self.relative).resolve())
        for place in places:
            if any(
                place.is_relative_to(root) or _glob(root).fullmatch(place.as_posix())
                for root in roots
            ):
                return place
        return None


def _glob(pattern: Path) -> re.Pattern[str]:
    """`Path.match` takes ** for exactly one folder."""
    wild = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/?|[*?])", pattern.as_posix())
    return re.compile("".join(wild.get(part) or re.escape(part) for part in parts))


def relative_to(path: Path, index: Path) -> str:
    index = index.resolve()
    return os.path.relpath(path, index) if path.drive == index.drive else str(path)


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
