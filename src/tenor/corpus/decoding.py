"""Turn a file's bytes into text, and say what was not plain UTF-8."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from tenor.corpus import limits
from tenor.corpus.names import counted
from tenor.corpus.unpacking import start_of
from tenor.errors import InputError

_DAMAGE = "\ufffd"
_BLOCK_BYTES, _SAMPLE_BYTES = 2**20, 100_000
_NOT_ASCII_LINE = re.compile(rb"(?m)^[^\n\x80-\xff\0]*+[\x80-\xff\0].*\n?")
# What Windows, macOS and older Unix programs save in. chardet also knows many that nobody meets.
_USUAL = (
    *(f"cp{number}" for number in (850, 874, 932, 949, *range(1250, 1259))),
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman", "iso8859-2"),
    *("koi8-r", "euc-jp", "gb18030", "big5"),
)
# A few accents in English text fit many encodings, and then the commonest is the best guess.
_COMMONEST, _LEAST_CONFIDENCE = "cp1252", 0.1


class Text:
    """A file's text, which can be read again and again without ever being held whole."""

    def __init__(self, name: str, file: IO[bytes], encoding: str | None) -> None:
        self._name, self._file = name, file
        self._encoding = _known(encoding) if encoding else "utf-8"
        self.notes: list[str] = []
        damage = self._damage()
        if encoding and damage.is_most and damage.characters > 1:
            raise InputError(
                f"{name} is not in {encoding}.\nName another --encoding, or leave it out."
            )
        is_wide = start_of(file, 100).rstrip(b"\0").count(b"\0") > 10
        if not encoding and (damage.is_most or is_wide):
            self._encoding = _guess(start_of(file, _SAMPLE_BYTES), self._raw_blocks())
            damage = self._damage()
            shown = re.sub(r"^CP(?=125)", "Windows-", self._encoding.upper())
            shown = shown.replace("CP932", "Shift JIS")
            self.notes.append(
                f"Read {name} as {shown}. If its letters look wrong, give --encoding."
            )
        if damage.characters:
            count = counted(damage.characters, "damaged character")
            self.notes.append(f"{name} has {count}, first on line {damage.first_line}.")

    def blocks(self) -> Iterator[str]:
        """Each is whole lines. A damaged byte spoils only its own character."""
        waiting: list[str] = []
        for number, (_, text) in enumerate(self._decoded()):
            # The last character may be half of a line's end, and the last line the file's padding.
            cut = max(text.rfind("\n", 0, -1), text.rfind("\r", 0, -2)) + 1
            if number and cut and text[cut - 1 : cut + 1] != "\r\n":
                yield "".join([*waiting, text[:cut]])
                waiting, text = [], text[cut:]
            waiting.append(text if number else text.removeprefix("\ufeff"))
            limits.check_size(self._name, len(waiting) * _BLOCK_BYTES)
        # DOS tools append an end-of-file mark, and some others pad with NULs.
        last, waiting = "".join(waiting).rstrip("\x1a\0"), []
        yield last

    def _raw_blocks(self) -> Iterator[bytes]:
        place = self._file.seek(0)
        while block := self._file.read(_BLOCK_BYTES) + self._file.readline(_BLOCK_BYTES):
            yield block
            place = self._file.seek(place + len(block))

    def _decoded(self) -> Iterator[tuple[bytes, str]]:
        encoding = self._encoding
        if encoding == "utf-16" and start_of(self._file, 2) not in (b"\xff\xfe", b"\xfe\xff"):
            encoding = "utf-16-le"  # read piece by piece, it would insist on a byte order mark
        decoder = codecs.getincrementaldecoder(encoding)("replace")
        for block in self._raw_blocks():
            yield block, decoder.decode(block)
        if rest := decoder.decode(b"", final=True):
            yield b"", rest

    def _damage(self) -> "_Damage":
        damaged = outside_ascii = lines = 0
        for block, text in self._decoded():
            if not text.isascii():
                # The file may hold replacement characters of its own.
                new = max(text.count(_DAMAGE) - block.count(_DAMAGE.encode()), 0)
                if new and not damaged:
                    lines += text.count("\n", 0, text.index(_DAMAGE))
                damaged += new
                outside_ascii += len(text) - len(text.encode("ascii", "ignore"))
            lines += 0 if damaged else text.count("\n")
        return _Damage(damaged, lines + 1, is_most=2 * damaged > outside_ascii)


class _Damage(NamedTuple):
    characters: int
    first_line: int
    is_most: bool
    """Whether most of what lies outside ASCII is damaged, as in another encoding."""


def _known(encoding: str) -> str:
    try:
        b"a".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding {encoding!r}.\n"
            "Give --encoding a name such as utf-8, windows-1252 or shift_jis."
        ) from None
    return codecs.lookup(encoding).name


def _guess(start: bytes, blocks: Iterable[bytes]) -> str:
    import chardet

    lines = (line for block in blocks for line in _NOT_ASCII_LINE.finditer(block))
    sample = b""
    while len(sample) < _SAMPLE_BYTES and (line := next(lines, None)):
        sample += line[0][:_SAMPLE_BYTES]
    # chardet rules an encoding out for one damaged byte, which can be in only one of the halves.
    middle = sample.find(b"\n", len(sample) // 2) + 1
    parts = [start] if b"\0" in sample[:100] else [sample, sample[:middle], sample[middle:]]
    guesses = [
        chardet.detect(part, include_encodings=_USUAL, prefer_superset=True, compat_names=False)
        for part in parts
        if part
    ]
    best = guesses[0]
    if best["confidence"] < _LEAST_CONFIDENCE:
        best = max(guesses, key=lambda guess: guess["confidence"])
    return (best["confidence"] >= _LEAST_CONFIDENCE and best["encoding"]) or _COMMONEST
