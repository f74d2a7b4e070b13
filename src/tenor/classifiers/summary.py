"""The shape of a classifier's `summary.json`, which is all that its report shows."""

from typing import Any, NotRequired, TypedDict


class LabelFigures(TypedDict):
    label: str
    support: int
    precision: float | None
    precision_low: float | None
    precision_high: float | None
    recall: float | None
    recall_low: float | None
    recall_high: float | None
    f1: float | None
    f1_low: float | None
    f1_high: float | None


class Answered(TypedDict):
    """If only the texts whose `probability` reaches the threshold are answered."""

    threshold: float
    share: float
    accuracy: float
    accuracy_low: float
    accuracy_high: float


class Figures(TypedDict):
    texts: int
    accuracy: float
    accuracy_low: float
    accuracy_high: float
    macro_f1: float | None
    macro_f1_low: float | None
    macro_f1_high: float | None
    majority_accuracy: float
    calibration_error: float
    classes: list[LabelFigures]
    confusion: list[list[int]]
    answered: NotRequired[list[Answered]]


class Evaluation(Figures):
    left_out: int
    unknown_labels: list[str]


class Finding(TypedDict):
    finding: str
    text: str


class LabelError(TypedDict):
    row: int
    text: str
    label: str
    suggested: str
    probability: float


class Reading(TypedDict):
    """How the examples were read. The counts are missing where no file was."""

    source: str
    columns: dict[str, Any]
    separator: str | None
    classes: list[Any]
    no_text: NotRequired[int]
    unlabelled: NotRequired[int]
    also_in_dev: NotRequired[int]


class Account(TypedDict):
    trained_on: int
    held_out: int
    tried: list[dict[str, Any]]
    curves: dict[str, list[dict[str, float]]]
    train_accuracy: float
    validation: Figures
    diagnosis: list[Finding]
    warnings: list[str]
    label_errors: list[LabelError]


class Summary(Reading, Account):
    method: str
    settings: dict[str, Any]
    labels: list[str]
    multi_label: bool
    pair: bool
    has_dev: bool
    seconds: float
