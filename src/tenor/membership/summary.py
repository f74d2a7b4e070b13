"""The shape of an audit's `summary.json`, which is all that its report shows."""

from typing import Any, TypedDict


class Counts(TypedDict):
    texts: int
    scored: int
    suspects: int
    controls: int
    controls_needed: int
    flagged: int


class Settings(TypedDict):
    fpr: float
    quick: bool


class InContext(TypedDict):
    texts: int
    share_not_helped: float


class TopText(TypedDict):
    row: int
    score: float
    p_value: float | None
    flagged: bool
    pieces: list[tuple[str, float]]


Detection = dict[str, dict[str, float]]


class Described(TypedDict):
    models: dict[str, dict[str, str]]
    settings: Settings
    counts: Counts
    thresholds: list[dict[str, float]]
    threshold_curve: list[dict[str, float]]
    distributions: dict[str, Any]
    detection: Detection | None
    top: list[TopText]


class Judged(Described):
    verdict: str
    p_value: float | None
    text_only: dict[str, float] | None
    in_context: InContext | None


class SelfTest(TypedDict):
    verdict: str
    counts: Counts
    detection: Detection


class Summary(Judged):
    source: str
    columns: dict[str, str | list[str]]
    notes: list[str]
    self_test: SelfTest | None
    planted: bool
