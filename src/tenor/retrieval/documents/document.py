"""A document's text, and where its parts lie in it."""

from dataclasses import dataclass, field
from typing import NamedTuple

Span = tuple[int, int]


class Heading(NamedTuple):
    start: int
    end: int
    words: str
    level: int


@dataclass(frozen=True)
class Document:
    text: str
    title: str | None = None
    """Where it has one apart from its headings."""
    headings: list[Heading] = field(default_factory=list)
    pages: list[int] = field(default_factory=list)
    """Where each starts."""
    tables: list[Span] = field(default_factory=list)
    """Each is written as in Markdown, so its first two lines are its header."""
    unbroken: list[Span] = field(default_factory=list)
    """Code, lists and tables, each with the words that lead up to it."""
    problem: str | None = None
    notes: list[str] = field(default_factory=list)
