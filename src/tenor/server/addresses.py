"""The address of a filtered view of reviews, which the pages and the API share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from pydantic import BaseModel, Field, StringConstraints

from tenor.analysis import lasting
from tenor.analysis.held import needs_more
from tenor.analysis.live import Live
from tenor.analysis.queries import Filters
from tenor.analysis.state import View
from tenor.api.analysis import Analysis

Short = Annotated[str, StringConstraints(max_length=2_000)]
Rating = Annotated[float, Field(allow_inf_nan=False)]
Kind = Literal["complaint", "request", "question", "praise", "statement"]
Polarity = Literal["positive", "negative", "neutral"]
Sentiment = Literal["positive", "mixed", "neutral", "negative"]


class Address(BaseModel):
    """The filters of `Analysis.count`. One that is given several times allows any of its values."""

    theme: Short | None = Field(None, description="Its name, or any that it had before.")
    point: Short | None = Field(None, description="Its id, or that of one merged into it.")
    kind: Kind | None = None
    polarity: Polarity | None = None
    saying: Short | None = Field(None, description="Words in the statement that is asked for.")
    words: Short | None = Field(None, description="Words anywhere in the review.")
    about: Short | None = None
    mentioning: Short | None = None
    sentiment: list[Sentiment] = []
    item: list[Short] = []
    group: list[Short] = []
    rating: list[Rating] = []
    least_rating: Rating | None = None
    most_rating: Rating | None = None
    language: list[Short] = []
    version: list[Short] = []
    nps: list[Literal["promoter", "passive", "detractor"]] = []
    where: list[Short] = Field([], description="Each as COL=VALUE.")
    since: Short | None = None
    until: Short | None = None
    suspect: Literal["any", "copy", "burst", "reviewer", "contradiction"] | None = None
    harm: bool = False
    unfiled: bool = False
    unthemed: bool = False
    rated: bool = False
    with_skipped: bool = False
    skipped: Short | None = Field(None, description="The reason.")
    order: Literal["file", "newest", "oldest", "lowest", "highest"] = "file"
    page: int = Field(1, ge=1, le=10**9)
    size: int = Field(20, ge=1, le=1_000)

    @property
    def filters(self) -> dict[str, Any]:
        given = self.model_dump(exclude={"order", "page", "size"})
        return {name: value for name, value in given.items() if value or isinstance(value, float)}


@dataclass(frozen=True)
class Selection:
    state: View
    filters: Filters
    given: dict[str, Any]
    """The filters as `Analysis.select` takes them, with each point and theme as it now is."""


def selection_at(address: Address, live: Live[Analysis]) -> Selection:
    given = address.filters
    whole = live.saved() if needs_more(given) else None
    state = whole.state if whole else live.state
    keys: dict[str, Callable[[View, Any], object]] = {
        "theme": lasting.theme_now,
        "point": lasting.point_now,
        "group": lasting.groups_now,
    }
    given |= {name: now(state, given[name]) for name, now in keys.items() if name in given}
    return Selection(state, whole.counter.filters(given) if whole else Filters(**given), given)


class Links:
    """Makes the address of an analysis's reviews from filters, or of one review from its `row`."""

    def __init__(self, key: str, state: View) -> None:
        self._reviews, self._themes = f"/analyses/{key}/reviews", lasting.theme_keys(state)

    def __call__(self, row: int | None = None, **filters: Any) -> str:
        return f"{self._reviews}{'' if row is None else f'/{row}'}{self.query(**filters)}"

    def query(self, **filters: Any) -> str:
        if theme := filters.get("theme"):
            filters["theme"] = self._themes.get(theme, theme)
        if isinstance(where := filters.get("where"), dict):
            filters["where"] = [f"{column}={each}" for column in where for each in where[column]]
        pairs = [
            (name, _spelled(each))
            for name, value in filters.items()
            for each in (value if isinstance(value, list) else [value])
            if each is not None and each is not False
        ]
        return f"?{urlencode(pairs)}" if pairs else ""


def _spelled(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "true" if value is True else str(value)
