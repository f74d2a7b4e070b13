"""Versions, codes and names from programs, which match whole or not at all."""

import re

_WORD = re.compile(r"[A-Za-z0-9]+(?:[._-]+[A-Za-z0-9]+)*")
# Not "3.5", "1990s" or "30-day", which are written in many ways, nor "well-known" or "e.g".
_IS_ONE = re.compile(r"_|^0x.|^[a-z].*\d|\d\.\d+\.\d|[a-z]{2}\.[a-z]{2}")


def identifiers(text: str) -> set[str]:
    """In lower case, and without the v of a version."""
    words = (re.sub(r"^v(?=\d+\.)", "", each.lower()) for each in set(_WORD.findall(text)))
    return {each for each in words if not each.isalpha() and _IS_ONE.search(each)}
