"""What the meaning model is trained on."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

VERDICTS = "overall"


class Statement(NamedTuple):
    start: int  # of its core
    end: int
    kind: int | None  # None where only the point is known, and not the core or the kind
    topic: str
    point: str


@dataclass(frozen=True)
class Passage:
    text: str
    source: str
    statements: list[Statement] = field(default_factory=list)
    follows: list[tuple[int, int]] = field(default_factory=list)
    is_written: bool = False
    """Whether its source's points were drawn up as one list, so that no two are the same."""

    def joined(self, between: str, other: "Passage") -> "Passage":
        at = len(self.text) + len(between)
        moved = [
            each._replace(start=at + each.start, end=at + each.end) for each in other.statements
        ]
        return replace(
            self,
            text=self.text + between + other.text,
            statements=self.statements + moved,
            follows=self.follows + [(at + start, at + end) for start, end in other.follows],
        )


@dataclass(frozen=True)
class Material:
    epochs: list[list[Passage]]
    """The labelled passages, with the written lines run together afresh for each epoch."""
    names: dict[str, float]
    unlabelled: list[str]
