"""The shape of `summary.json`, which is all that the report shows. Days are ISO text.

The keys that are not required are missing from what earlier formats saved.
"""

from typing import NotRequired

# Before Python 3.12, the server's schema can be drawn only from this one.
from typing_extensions import TypedDict

SENTIMENTS = ("positive", "mixed", "neutral", "negative")


class Quote(TypedDict):
    parts: list[tuple[str, bool]]
    """The sentence in pieces, each with whether it is highlighted."""
    offensive: bool
    row: int
    rating: float | None
    date: str | None
    item: str | None
    copy_of: NotRequired[int | None]


class WorstGroup(TypedDict):
    group: str
    complaint_rate: float


class Theme(TypedDict):
    """The last theme is `overall`, which has counts but no rates."""

    theme: str
    reviews: int
    positive: int
    negative: int
    complaint_rate: float | None
    complaint_rate_low: float | None
    complaint_rate_high: float | None
    praise_rate: float | None
    impact: float | None
    impact_low: float | None
    impact_high: float | None
    praise_impact: float | None
    praise_impact_low: float | None
    praise_impact_high: float | None
    stars_lost: float | None
    stars_gained: float | None
    wordings: dict[str, list[str]]
    quotes: dict[str, list[Quote]]
    worst_in: list[WorstGroup]


class Point(TypedDict):
    point: str
    name: str
    theme: str | None
    kind: str
    reviews: int
    rate: float
    rate_low: float
    rate_high: float
    impact: float | None
    impact_low: float | None
    impact_high: float | None
    stars_lost: float | None
    nps_impact: NotRequired[float | None]
    nps_impact_low: NotRequired[float | None]
    nps_impact_high: NotRequired[float | None]
    nps_lost: NotRequired[float | None]
    is_new: bool
    is_vague: NotRequired[bool]
    quotes: list[Quote]
    worst_in: list[WorstGroup]


class Rise(TypedDict):
    item: str | None
    theme: str | None
    point: NotRequired[str | None]
    """None where the rise is a whole theme's."""
    name: NotRequired[str]
    kind: str
    start: str
    end: str
    complaints: int
    reviews: int
    rate: float
    usual_rate: float
    p_value: float
    q_value: float


class Alert(Rise):
    rating: float | None
    rating_before: float | None
    quotes: list[Quote]


class ThemeShare(TypedDict):
    theme: str
    stars: float


class PointShare(TypedDict):
    point: str
    name: str
    stars: float
    is_commoner: bool


class Step(TypedDict):
    before_start: str
    before_end: str
    before_reviews: int
    before_rating: float
    start: str
    end: str
    reviews: int
    rating: float
    change: float
    mix: float
    themes: float
    unexplained: float
    by_theme: list[ThemeShare]
    by_point: NotRequired[list[PointShare]]


class Upheaval(TypedDict):
    """The reviews just after a shift's start, as multiples of those just before it."""

    length: float
    volume: float
    reviews: int
    """On the side that has fewer."""


class Shift(Step):
    item: str | None
    upheaval: NotRequired[Upheaval]
    quotes: NotRequired[list[Quote]]
    q_value: float


class Period(TypedDict):
    start: str
    reviews: int
    rating: float | None
    margin: float | None


class Change(TypedDict):
    grain: str | None
    periods: list[Period]
    shifts: list[Shift]
    steps: list[Step]
    cannot_tell: str | None


class Version(TypedDict):
    version: str
    reviews: int
    rating: float | None


class FirstRise(TypedDict):
    point: str
    name: str
    item: str | None
    version: str
    rate: float
    earlier_rate: float


class Versions(TypedDict):
    versions: list[Version]
    """In order of release."""
    rises: list[FirstRise]


class Cell(TypedDict):
    group: str
    reviews: int
    rating: float | None
    theme: str
    negative: int
    complaint_rate: float
    complaint_rate_low: float
    complaint_rate_high: float
    complaint_stands_out: bool
    positive: int
    praise_rate: float
    praise_rate_low: float
    praise_rate_high: float
    praise_stands_out: bool
    quotes: list[Quote]


class Distinction(TypedDict):
    point: str | None
    """None for the complaints of a whole theme."""
    name: str
    kind: str
    rate: float
    others_rate: float


class Apart(TypedDict):
    """What sets a group apart."""

    group: str
    reviews: int
    rating: float | None
    says: list[Distinction]


class NpsScore(TypedDict):
    score: float
    low: float
    high: float
    answers: int
    promoters: int
    detractors: int


class NpsPeriod(NpsScore):
    start: str


class NpsGroup(NpsScore):
    group: str


class Nps(TypedDict):
    overall: NpsScore
    periods: list[NpsPeriod]
    groups: list[NpsGroup]


class Comparison(TypedDict):
    apart: NotRequired[list[Apart]]
    groups: int
    themes: list[str]
    cells: list[Cell]


class Alike(TypedDict):
    sentences: int
    quotes: list[Quote]
    name: NotRequired[str | None]
    """Of their point."""
    point: NotRequired[str | None]
    reviews: NotRequired[int]


class Flagged(TypedDict):
    reviews: int
    groups: list[Alike]


class MeanRating(TypedDict):
    rating: float | None
    rated: int


class Headline(TypedDict):
    rating: float | None
    rated: NotRequired[int]
    with_skipped: NotRequired[MeanRating | None]
    sentiment: dict[str, int]
    fix_first: list[str]
    """Themes."""
    first_points: NotRequired[list[str]]
    """The names of the points to fix first."""


class Reason(TypedDict):
    reason: str
    meaning: str
    reviews: int
    quotes: list[Quote]


class Suspects(TypedDict):
    reviews: int
    reasons: list[Reason]
    without: Headline


class FramedTheme(TypedDict):
    theme: str
    reviews: int
    share: float
    share_low: float | None
    share_high: float | None
    is_corrected: bool
    """By the random sample. If not, the share is the model's own count, and has no interval."""
    checked: int
    """The size of that sample."""
    precision: float | None
    recall: float | None
    examples: int
    """The coded reviews that have it."""


class Confusion(TypedDict):
    themes: list[str]
    records: int


class Frame(TypedDict):
    themes: list[FramedTheme]
    """Largest share first."""
    coded: int
    gaps: int
    """The blank rows of the sample that keep some of those that are filled in from counting."""
    confusions: list[Confusion]
    outside: NotRequired[int]
    """The reviews that have none of the themes."""


class Counts(TypedDict):
    records: int
    analyzed: int
    skipped: int
    repeats: int
    sentences: int
    opinions: int


class Skipped(TypedDict):
    reason: str
    records: int
    first_rows: list[int]


class LeftOut(TypedDict):
    column: str
    text: str
    opens: bool


class Account(TypedDict):
    """What no edit changes."""

    source: str
    columns: dict[str, str | list[str]]
    rating_scale: tuple[float, float] | None
    date_range: NotRequired[tuple[str, str] | None]
    notes: list[str]
    by: str | None
    sampled_from: int | None
    fixed_text: NotRequired[list[LeftOut]]
    version_column: NotRequired[str | None]
    nps_column: NotRequired[str | None]


class Summary(Account, Headline):
    points: NotRequired[list[Point]]
    unfiled: NotRequired[Flagged]
    """The reviews whose complaints all fit no point."""
    versions: NotRequired[Versions | None]
    frame: NotRequired[Frame | None]
    nps: NotRequired[Nps | None]
    is_yes_no: NotRequired[bool]
    is_draft: NotRequired[bool]
    """Only the headline, points and themes show the latest edits. A draft is never saved."""
    requests: Flagged
    harms: Flagged
    counts: Counts
    languages: NotRequired[dict[str, int]]
    """How many of the reviews that were read are in each, the commonest first."""
    skipped: list[Skipped]
    themes: list[Theme]
    alerts: list[Alert]
    change: Change
    comparison: Comparison | None
    suspects: Suspects
