"""An answer from an analysis, line by line, with the figures and quotes that it has used."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tenor.analysis.asking.figures import Figure, PointFigure, Said
from tenor.analysis.asking.scope import Given
from tenor.report.measures import Measure
from tenor.report.questions import scope_name
from tenor.report.wording import count, percent

_LONGEST_QUOTE = 200
# One review in passing is no opinion of a subject.
LEAST_REVIEWS = 2
# Without a subject, and before one.
_VERBS = {
    "complaint": ("complain", "complain about"),
    "praise": ("give praise", "praise"),
    "request": ("ask for something", "make a request about"),
    "any": ("speak of it", "speak of"),
    None: ("mention it", "mention"),
}


def verb(figure: Figure | None, kind: str | None, subject: str | None = None) -> str:
    """What so many reviews do: "complain about “the lid”", or with no kind "mention" it."""
    word, *rest = _VERBS[kind][bool(subject)].split()
    ending = "s" if figure and figure.count == 1 else ""
    return " ".join([word + ending, *rest, *([f"“{subject}”"] if subject else [])])


@dataclass
class Reply:
    measure: Measure
    reading: str
    lines: list[str] = field(default_factory=list)
    """Empty if there is no answer."""
    figures: list[tuple[str, Figure]] = field(default_factory=list)
    quoted: list[Said] = field(default_factory=list)
    closest: list[Said] = field(default_factory=list)
    leader: Given = field(default_factory=dict)
    """The filters for whatever came first in a ranking."""

    def decline(self, why: str) -> None:
        self.lines, self.figures, self.quoted = [], [], []
        self.reading += f". {why}"

    def followed_by(self, second: "Reply") -> "Reply":
        """The answer to two questions. The second's quotes begin with those of the first."""
        lines = [*self.lines, "", *second.lines]
        if not (self.lines and second.lines):
            unanswered = f"The {'second' if self.lines else 'first'} question has no answer."
            lines = [*(self.lines or second.lines), "", unanswered] if any(lines) else []
        elif self.lines[0] == second.lines[0]:
            # "How many complain, and what do they say?" would give that count twice.
            said = "\n".join(self.lines).split("\n\n")
            new = (each for each in "\n".join(second.lines).split("\n\n") if each not in said)
            lines = "\n\n".join([*said, *new]).split("\n")
        return replace(
            self,
            reading=f"{self.reading}. Then {second.reading}",
            lines=lines,
            figures=self.figures + [each for each in second.figures if each not in self.figures],
            quoted=second.quoted or self.quoted,
            closest=[] if lines else self.closest + second.closest,
        )

    def name(self, given: Given) -> str:
        return scope_name(given, self.measure)

    def share(self, name: str, figure: Figure) -> str:
        """As in "12 of 80 reviews (15%)"."""
        self.figures.append((name, figure))
        return f"{figure.count:,} of {count(figure.of, 'review')} ({percent(figure.share)})"

    def part(self, name: str, figure: Figure) -> str:
        """As in "12 (15%)", where the whole has been named."""
        self.figures.append((name, figure))
        return f"{figure.count:,} ({percent(figure.share)})"

    def size(self, name: str, figure: Figure) -> str:
        """As in "80 reviews, with a mean rating of 3.20"."""
        self.figures.append((name, figure))
        return count(figure.count, "review") + self.rating(figure)

    def rating(self, figure: Figure) -> str:
        if figure.rating is None or len(figure.filters.get("rating", ())) == 1:
            return ""
        return f", with a {self.measure.name} of {self.measure.level(figure.rating)}"

    def quote(self, said: Said) -> str:
        if said not in self.quoted:
            self.quoted.append(said)
        words = " ".join(said.text.split())
        if len(words) > _LONGEST_QUOTE:
            words = words[:_LONGEST_QUOTE].rsplit(" ", 1)[0] + "…"
        return f"“{words}” [{self.quoted.index(said) + 1}]"

    def section(self, title: str, points: list[PointFigure], quotes: Sequence[Said] = ()) -> None:
        lines = []
        for point in points:
            shares = " against ".join(self.part(point.name, each) for each in point.figures)
            lines.append(f"- {point.name}: {shares}")
            lines += [f"  {self.quote(point.said)}"] if point.said else []
        lines += [f"- {self.quote(each)}" for each in quotes if each not in self.quoted]
        self.lines += ["", f"{title}:", *lines] if lines else []
