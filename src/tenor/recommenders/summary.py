"""The shape of a recommender's `summary`, and of its evaluation."""

from typing import NotRequired, TypedDict


class Reading(TypedDict):
    """How the events were read. The keys that are not required are missing from older saves."""

    source: str
    columns: dict[str, str | list[str]]
    rating_scale: NotRequired[tuple[float, float] | None]
    date_range: NotRequired[tuple[str, str] | None]
    notes: list[str]
    counts: dict[str, int]


class Summary(Reading):
    method: str
    weights: dict[str, float]


class RatingErrors(TypedDict, total=False):
    """How far predicted ratings lie from those held out. Events without ratings have none."""

    rmse: float
    rmse_of_the_mean: float


class Evaluation(Reading, RatingErrors):
    k: int
    scored_users: int
    methods: dict[str, dict[str, float]]
