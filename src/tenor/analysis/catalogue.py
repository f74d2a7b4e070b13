"""The points and themes of an analysis, as they outlast an update."""

from dataclasses import dataclass, field

# The theme of bare verdicts, such as "awful app".
OVERALL = "overall"
# Each theme's name, and the terms that define it.
Themes = dict[str, list[str]]


@dataclass(frozen=True)
class Point:
    id: str
    name: str
    kind: str
    """The commonest among its first statements."""
    pool: int
    """Which statements it can take."""
    theme: str | None = None
    is_new: bool = False
    """Whether the latest update that brought new records found it."""
    code: str | None = None
    """The error code that its statements share, if that is what makes them one point."""
    is_reworded: bool = False
    """Whether a language model has been asked for its name."""
    is_vague: bool = False
    """Whether its statements find fault without saying what is wrong."""


@dataclass(frozen=True)
class Catalogue:
    points: list[Point] = field(default_factory=list)
    themes: Themes = field(default_factory=dict)
    """`overall` is the last."""
    series: str | None = None
    """The same for an analysis and all its updates. None in formats 1 and 2."""
    descriptions: Themes = field(default_factory=dict)
    examples: Themes = field(default_factory=dict)
    """These two are of the user's own themes that have any."""

    @property
    def ids(self) -> list[str]:
        return [point.id for point in self.points]
