"""Turn a file's bytes into text, and say what was not plain UTF-8."""

import codecs
import re

from tenor.corpus.names import counted
from tenor.errors import InputError

_DAMAGE = "\ufffd"
_SAMPLE_BYTES = 100_000
# What Windows, macOS and older Unix programs save in. chardet also knows many that nobody meets.
_USUAL = (
    *(f"cp{number}" for number in (850, 874, 932, 949, *range(1250, 1259))),
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman", "iso8859-2"),
    *("koi8-r", "euc-jp", "gb18030", "big5"),
)
# A few accents in English text fit many encodings, and then the commonest is the best guess.
_COMMONEST, _LEAST_CONFIDENCE = "cp1252", 0.1


def decode(name: str, data: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, and notes for the user. A damaged byte spoils only its own character."""
    used = _known(encoding) if encoding else "utf-8"
    text, notes = data.decode(used, "replace"), []
    damaged = _damaged(text, data)
    is_mostly_damaged = damaged > len(text) - len(text.encode("ascii", "ignore")) - damaged
    if encoding and is_mostly_damaged and damaged > 1:
        raise InputError(f"{name} is not in {encoding}.\nName another --encoding, or leave it out.")
    if not encoding and (is_mostly_damaged or text[:100].rstrip("\0").count("\0") > 10):
        text = data.decode(used := _guess(data), "replace")
        damaged = _damaged(text, data)
        shown = re.sub(r"^CP(?=125)", "Windows-", used.upper()).replace("CP932", "Shift JIS")
        notes.append(f"Read {name} as {shown}. If its letters look wrong, give --encoding.")
    if damaged:
        line = text.count("\n", 0, text.index(_DAMAGE)) + 1
        notes.append(f"{name} has {counted(damaged, 'damaged character')}, first on line {line}.")
    # DOS tools append an end-of-file mark, and some others pad with NULs.
    return text.removeprefix("\ufeff").rstrip("\x1a\0"), notes


def _known(encoding: str) -> str:
    try:
        b"a".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding {encoding!r}.\n"
            "Give --encoding a name such as utf-8, windows-1252 or shift_jis."
        ) from None
    return codecs.lookup(encoding).name


def _damaged(text: str, data: bytes) -> int:
    """Leaving out the replacement characters that the file itself holds."""
    count = text.count(_DAMAGE)
    return count and max(count - data.count(_DAMAGE.encode()), 0)


def _guess(data: bytes) -> str:
    import chardet

    lines = re.finditer(rb"(?m)^[^\n\x80-\xff\0]*+[\x80-\xff\0].*\n?", data)
    sample = b""
    while len(sample) < _SAMPLE_BYTES and (line := next(lines, None)):
        sample += line[0][:_SAMPLE_BYTES]
    # chardet rules an encoding out for one damaged byte, which can be in only one of the halves.
    middle = sample.find(b"\n", len(sample) // 2) + 1
    parts = (
        [data[:_SAMPLE_BYTES]]
        if b"\0" in sample[:100]
        else [sample, sample[:middle], sample[middle:]]
    )
    guesses = [
        chardet.detect(part, include_encodings=_USUAL, prefer_superset=True, compat_names=False)
        for part in parts
        if part
    ]
    best = guesses[0]
    if best["confidence"] < _LEAST_CONFIDENCE:
        best = max(guesses, key=lambda guess: guess["confidence"])
    return (best["confidence"] >= _LEAST_CONFIDENCE and best["encoding"]) or _COMMONEST
