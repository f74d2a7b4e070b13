"""Get the bytes of a file, a pipe or an archive's members, unpacked and within the limits."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tenor.corpus import limits
from tenor.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

STANDARD_INPUT = Path("-")
PACKED_ENDING = re.compile(r"\.(gz|bz2|xz|zst|zip)$")
_OPENERS = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": zstd.open,
}
_OF_AN_OFFICE_FILE = ("[Content_Types].xml", "mimetype", "xl/")


def load(path: Path, name: str) -> bytes:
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
    return _unpacked(name, data)


def _unpacked(name: str, data: bytes) -> bytes:
    for start, opener in _OPENERS.items():
        if re.match(start, data):
            with _explained(name):
                return _drain(name, opener(io.BytesIO(data)), len(data))  # type: ignore[operator]
    return data


class Archive:
    """A zip file, whose members are read in memory and never written to a disk."""

    def __init__(self, name: str, data: bytes) -> None:
        self._name, self._zip = name, zipfile.ZipFile(io.BytesIO(data))
        members = self._zip.infolist()
        # zipfile reads no further than the size that a member declares.
        limits.check_unpacked_size(name, len(data), sum(each.file_size for each in members))
        self.names = sorted(each.filename for each in members if not each.is_dir())

    @classmethod
    def of(cls, name: str, data: bytes) -> "Archive | None":
        """None for anything else, and for a workbook, which is a zip file too."""
        if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return None
        if not name.lower().endswith(".zip") and not zipfile.is_zipfile(io.BytesIO(data)):
            return None
        with _explained(name):
            archive = cls(name, data)
        return None if any(n.startswith(_OF_AN_OFFICE_FILE) for n in archive.names) else archive

    def read(self, member: str) -> bytes:
        with _explained(self._name):
            return _unpacked(member, self._zip.read(member))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    damage = OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile
    try:
        yield
    except damage as error:
        raise InputError(
            f"{name} is a packed file that is damaged or cut short.\nDownload or pack it again."
        ) from error
    except RuntimeError as error:
        raise InputError(
            f"{name} has a password, or is packed by an unusual method.\nUnpack it first."
        ) from error


def _drain(name: str, stream: IO[bytes], packed_size: int | None = None) -> bytes:
    buffer = io.BytesIO()
    while block := stream.read(2**22):
        buffer.write(block)
        limits.check_unpacked_size(name, packed_size or buffer.tell(), buffer.tell())
    return buffer.getvalue()
