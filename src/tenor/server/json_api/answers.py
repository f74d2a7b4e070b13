"""The shapes of the API's answers. A row of a table may have more columns than are named here."""

import datetime
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from tenor.server.addresses import Kind, Polarity, Sentiment

Item = TypeVar("Item")


class Row(BaseModel):
    model_config = ConfigDict(extra="allow")


class Results(BaseModel, Generic[Item]):
    results: list[Item]


class Problem(BaseModel):
    detail: str


class Scored(Row):
    row: int
    sentiment: Sentiment | None
    score: float | None


class Text(Scored):
    skipped: str | None
    language: str | None


class Sentence(Scored):
    start: int
    end: int
    subjective: bool
    ironic: bool
    offensive: bool
    request: bool
    harm: bool


class Opinion(Row):
    row: int
    start: int
    end: int
    aspect: str | None
    polarity: Polarity
    confidence: float | None
    phrase: str | None
    phrase_start: int | None
    phrase_end: int | None


class Opinions(BaseModel):
    reviews: list[Text]
    sentences: list[Sentence]
    opinions: list[Opinion]


class Prediction(Row):
    row: int
    label: str | None
    probability: float | None
    unfamiliar: bool | None


class Predictions(BaseModel):
    predictions: list[Prediction]


class Passage(Row):
    doc: str
    source: str
    row: int | None
    page: int | None
    heading: str | None
    start: int
    end: int
    text: str


class Hit(Passage):
    rank: int
    score: float


class Figure(BaseModel):
    name: str
    count: int
    of: int
    filters: str = Field(description="As JSON, those that give the count.")


class Answer(Row):
    question: str
    answer: str | None
    kind: str | None
    citations: list[Passage]
    closest: list[Passage]
    reading: str | None
    figures: list[Figure]


class Recommendation(Row):
    user: str
    rank: int
    item: str
    score: float
    reason: str | None
    name: str | None


class Progress(BaseModel):
    stage: str
    done: int
    total: int


class Listed(BaseModel):
    id: str = Field(description="It outlasts renames, updates and restarts.")
    title: str
    created: datetime.datetime
    status: Literal["choosing", "working", "stopped", "failed", "ready", "damaged"]
    failure: str | None
    progress: Progress | None
    source: str | None
    reviews: int | None = Field(description="How many were analysed.")


class Mention(BaseModel):
    start: int
    end: int
    kind: Kind
    point: str | None
    theme: str | None


class Review(BaseModel):
    row: int
    text: str
    sentiment: Sentiment | None
    skipped: str | None
    repeat_of: int | None
    suspect: str | None
    language: str | None
    item: str | None
    rating: float | None
    date: datetime.date | None
    is_corrected: bool
    mentions: list[Mention]
    marked: list[tuple[int, int, Polarity]] = Field(description="What the filters ask for.")


class Reviews(Results[Review]):
    total: int


class Correctable(BaseModel):
    start: int
    end: int
    aspect: str | None
    polarity: Polarity | Literal["none"]


class WholeReview(Review):
    opinions: list[Correctable]
    stamp: str = Field(description="It changes whenever anything about the review does.")


class Made(BaseModel):
    id: int
    description: str
    point: str | None = Field(None, description="The id of a point that the edit made.")


_REFUSALS = {
    400: "The request can be mended, as `detail` says.",
    401: "The token is missing or wrong.",
    403: "The request came from another site.",
    404: "The server has no such analysis, model or index.",
    409: "The analysis is not ready for this, or the review has changed.",
    413: "The body is too large.",
    422: "The request does not fit the schema.",
    502: "The disk, a download or a language model's endpoint failed.",
    503: "The server is busy.",
}
REFUSALS: dict[int | str, dict[str, object]] = {
    status: {"model": Problem, "description": said} for status, said in _REFUSALS.items()
}
