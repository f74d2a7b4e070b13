"""Parse JSON a value at a time, so that a long file of records is never held whole."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from tenor.corpus import limits
from tenor.errors import InputError

_GAP = re.compile(r"[\s,\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)


def json_values(name: str, head: str, blocks: Iterator[str]) -> Iterator[Any]:
    """Top-level values, or the members of a top-level array. Each block is whole lines."""
    text = _Window(name, head, blocks)
    # Lines that are each an array are rows, not one array's members.
    in_array = not re.match(r"\s*\[[^\[{\n]*\]\s*\[", head) and text.takes("[")
    while text.next_character():
        if in_array and text.takes("]"):
            in_array = text.takes("[")
        else:
            yield text.value()
    if in_array:
        raise InputError(f"{name} ends before its JSON array does.\nExport or download it again.")


class _Window:
    """The stretch of a file that is being parsed."""

    def __init__(self, name: str, text: str, blocks: Iterator[str]) -> None:
        self._name, self._text, self._blocks = name, text, blocks
        self._place = self._lines_before = 0

    def next_character(self) -> str:
        """After any gap; empty at the end of the file."""
        while True:
            gap = _GAP.match(self._text, self._place)
            self._place = gap.end() if gap else self._place
            if self._place < len(self._text) or not self._extend(1):
                return self._text[self._place : self._place + 1]

    def takes(self, character: str) -> bool:
        is_next = self.next_character() == character
        self._place += is_next
        return is_next

    def value(self) -> Any:
        blocks = 1
        while True:
            try:
                value, self._place = _DECODER.raw_decode(self._text, self._place)
            except ValueError as error:
                is_cut = getattr(error, "pos", 0) >= len(self._text) or "Unterminated" in str(error)
                # Twice as much each time, so that one huge value is not parsed again and again.
                if not (is_cut and self._extend(blocks := 2 * blocks)):
                    raise self._invalid(error) from None
            else:
                return value

    def _extend(self, blocks: int) -> bool:
        if not (more := list(islice(self._blocks, blocks))):
            return False
        self._lines_before += self._text.count("\n", 0, self._place)
        self._text, self._place = "".join([self._text[self._place :], *more]), 0
        limits.check_size(self._name, len(self._text))
        return True

    def _invalid(self, error: ValueError) -> InputError:
        first = self._lines_before + self._text.count("\n", 0, self._place) + 1
        line = (
            self._lines_before + error.lineno if isinstance(error, json.JSONDecodeError) else first
        )
        place = f"line {line}" if line == first else f"line {line}, in the value from line {first}"
        reason = getattr(error, "msg", "a number is too long").removesuffix(" at").lower()
        return InputError(
            f"{self._name}, {place}: this is not valid JSON ({reason}).\nMend or remove it."
        )
