"""Tell a footnote's mark from a power, so that neither joins the number before it."""

import re

_MARK = re.compile(r"\[?(?:\d{1,3}|[*†‡]+)(?:, ?\d{1,3})*\]?")
# A number that is no price, or a letter or two: 10, x, cm.
_BASE = re.compile(r"(?:(?<![$€£¥\d.,])\d[\d.,]*(?<=\d)|(?<![^\W\d])[^\W\d]{1,2})$")
_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")


def as_read(raised: str, before: str) -> str:
    """What stands for the `raised` text, after the text `before` it."""
    if re.fullmatch(r"[-−+]?\d+", raised.strip()) and _BASE.search(before[-20:]):
        return raised.translate(_RAISED)
    return "" if _MARK.fullmatch(raised.strip()) else raised
