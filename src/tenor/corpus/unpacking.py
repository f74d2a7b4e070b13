"""Open a file, a pipe or an archive's members, unpacked and within the limits."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from tenor.corpus import limits
from tenor.errors import InputError
from tenor.parts import HELD_BYTES, needs_room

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


@contextmanager
def opened(path: Path, name: str) -> Iterator[IO[bytes]]:
    """A file that can be read more than once."""
    with ExitStack() as stack:
        try:
            file = (
                sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
            )
            if path == STANDARD_INPUT or not path.is_file():
                file = stack.enter_context(_drained(name, file))
        except OSError as error:
            raise InputError(f"{path} could not be opened: {error.strerror}.") from error
        yield stack.enter_context(_unpacked(name, file))


def start_of(file: IO[bytes], size: int = 16) -> bytes:
    file.seek(0)
    start = file.read(size)
    file.seek(0)
    return start


def whole(name: str, file: IO[bytes]) -> bytes:
    """For a format that cannot be read a piece at a time."""
    limits.check_size(name, file.seek(0, io.SEEK_END))
    file.seek(0)
    return file.read()


def _unpacked(name: str, file: IO[bytes]) -> IO[bytes]:
    size, start = file.seek(0, io.SEEK_END), start_of(file)
    for magic, opener in _OPENERS.items():
        if re.match(magic, start):
            with _explained(name):
                return _drained(name, opener(file), size)  # type: ignore[operator]
    return file


class Archive:
    """A zip file. Its members' names are never used as paths."""

    def __init__(self, name: str, file: IO[bytes]) -> None:
        self._name, self._size, self._zip = name, file.seek(0, io.SEEK_END), zipfile.ZipFile(file)
        members = self._zip.infolist()
        # zipfile reads no further than the size that a member declares.
        limits.check_unpacked_size(name, self._size, sum(each.file_size for each in members))
        self.names = sorted(each.filename for each in members if not each.is_dir())

    @classmethod
    def of(cls, name: str, file: IO[bytes]) -> "Archive | None":
        """None for anything else, and for a workbook, which is a zip file too."""
        if not start_of(file).startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return None
        if not name.lower().endswith(".zip") and not zipfile.is_zipfile(file):
            return None
        with _explained(name):
            archive = cls(name, file)
        return None if any(n.startswith(_OF_AN_OFFICE_FILE) for n in archive.names) else archive

    @contextmanager
    def opened(self, member: str) -> Iterator[IO[bytes]]:
        with _explained(self._name):
            packed = _drained(member, self._zip.open(member), self._size)
        with packed, _unpacked(member, packed) as file:
            yield file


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


def _drained(name: str, stream: IO[bytes], packed_size: int | None = None) -> IO[bytes]:
    copy = SpooledTemporaryFile(HELD_BYTES)  # noqa: SIM115 - the caller closes it
    while block := stream.read(2**22):
        with needs_room():
            copy.write(block)
        limits.check_unpacked_size(name, packed_size or copy.tell(), copy.tell())
    return copy
