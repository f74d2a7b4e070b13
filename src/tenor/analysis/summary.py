"""The shape of `summary.json`, which is all that the report shows. Days are ISO text."""

from typing import NotRequired, TypedDict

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


class Rise(TypedDict):
    item: str | None
    theme: str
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


class Shift(Step):
    item: str | None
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


class Comparison(TypedDict):
    groups: int
    themes: list[str]
    cells: list[Cell]


class Alike(TypedDict):
    sentences: int
    quotes: list[Quote]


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


class Reason(TypedDict):
    reason: str
    meaning: str
    reviews: int
    quotes: list[Quote]


class Suspects(TypedDict):
    reviews: int
    reasons: list[Reason]
    without: Headline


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
    """What no edit changes. The keys that are not required are missing from format 1."""

    source: str
    columns: dict[str, str | list[str]]
    rating_scale: tuple[float, float] | None
    date_range: NotRequired[tuple[str, str] | None]
    notes: list[str]
    by: str | None
    sampled_from: int | None
    fixed_text: NotRequired[list[LeftOut]]
    requests: Flagged
    harms: Flagged


class Summary(Account, Headline):
    counts: Counts
    skipped: list[Skipped]
    themes: list[Theme]
    alerts: list[Alert]
    change: Change
    comparison: Comparison | None
    suspects: Suspects
