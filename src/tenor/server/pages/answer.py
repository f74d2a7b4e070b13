"""An answer from an analysis as lines to draw, each with the reviews that it leads to."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

_QUOTE, _ITEM = re.compile(r"(?:- |  )(“.*”) \[(\d+)\]"), re.compile(r"- (.*): ([^:]*)")


@dataclass(frozen=True)
class Line:
    style: str
    text: str
    figure: str = ""
    filters: dict[str, Any] | None = None
    row: int | None = None


@dataclass(frozen=True)
class Drawn:
    lines: list[Line]
    other_figures: list[dict[str, Any]]
    """Those that are within a sentence, or that share a line."""


def drawn(found: dict[str, Any]) -> Drawn:
    """`found` is a row of `Analysis.ask`."""
    figures = [each | {"filters": json.loads(each["filters"])} for each in found["figures"]]
    uses = Counter(each["name"] for each in figures)
    alone = {each["name"]: each["filters"] for each in figures if uses[each["name"]] == 1}

    def line(text: str) -> Line:
        if quote := _QUOTE.fullmatch(text):
            return Line("quote", quote[1], row=found["citations"][int(quote[2]) - 1]["row"])
        if item := _ITEM.fullmatch(text):
            return Line("item", item[1], item[2], alone.get(item[1]))
        return Line("heading", text[:-1]) if text.endswith(":") else Line("text", text)

    lines = [line(each) for each in (found["answer"] or "").split("\n") if each]
    linked = {each.text for each in lines if each.filters is not None}
    return Drawn(lines, [each for each in figures if each["name"] not in linked])
