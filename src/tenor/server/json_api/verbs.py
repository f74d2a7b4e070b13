"""The API's verbs. Each answer holds the same tables as the command's, as lists of rows."""

from datetime import date
from typing import Annotated

import polars as pl
from fastapi import APIRouter
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from tenor.errors import InputError
from tenor.server.addresses import Short
from tenor.server.batching import Batcher
from tenor.server.json_api.answers import (
    Answer,
    Hit,
    Opinions,
    Predictions,
    Recommendation,
    Results,
)
from tenor.server.served import Served

Text = Annotated[str, StringConstraints(max_length=200_000)]
Count = Annotated[int, Field(ge=1, le=100, description="How many to return.")]
Conditions = Annotated[list[Short], Field(max_length=20, description="Each as COL=VALUE.")]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Texts(Body):
    texts: list[Text] = Field(
        min_length=1, max_length=1_000, examples=[["Bright screen, but the battery died."]]
    )


class Inputs(Texts):
    seconds: list[Text] | None = Field(
        None, max_length=1_000, description="For a model of pairs: the other side of each."
    )


class Filtered(Body):
    where: Conditions = []
    since: date | None = None
    until: date | None = None


class Search(Filtered):
    query: Short = Field(examples=["warranty"])
    k: Count = 10
    rerank: bool = False
    diversity: float = Field(0, ge=0, le=1)


class Question(Filtered):
    question: Short = Field(examples=["Can I appeal?"])
    history: list[tuple[Short, Short | None]] = Field(
        [], max_length=20, description="Earlier questions and answers."
    )


class Wishes(Body):
    user: Short | int | None = Field(
        None, description="Leave it out for a visitor.", examples=["1"]
    )
    k: Count = 10
    liked: list[Short] = Field([], max_length=200)
    want: Annotated[str, StringConstraints(max_length=200)] | None = None
    where: Conditions = []
    context: Conditions = []


def verb_routes(served: Served) -> APIRouter:
    routes = APIRouter()
    # One batch is split into sentences, or turned into rows, while the other is encoded.
    analyzer, classifier = Batcher(served.analyze, 2), Batcher(served.predict)

    def results(table: pl.DataFrame) -> JSONResponse:
        return JSONResponse({"results": table.to_dicts()})

    @routes.post("/api/analyze", response_model=Opinions)
    async def analyze(body: Texts) -> JSONResponse:
        """Each text's sentiment, sentences and opinions. Themes need a whole file: upload it."""
        return JSONResponse(await analyzer(body.texts))

    @routes.post("/api/predict", response_model=Predictions)
    async def predict(body: Inputs) -> JSONResponse:
        """The classifier's label for each text."""
        if len(body.seconds or ()) != len(body.texts) * served.the("classifier").model.pair:
            raise InputError("Give `seconds` only to a model of pairs, and then one for each text.")
        sides = [body.texts, body.seconds] if body.seconds else [body.texts]
        return JSONResponse(await classifier(list(zip(*sides, strict=True))))

    @routes.post("/api/search", response_model=Results[Hit])
    def search(body: Search) -> JSONResponse:
        """The passages that best match a query."""
        return results(served.the("index").search(**body.model_dump()))

    @routes.post("/api/ask", response_model=Results[Answer])
    def ask(body: Question) -> JSONResponse:
        """An answer with citations, or a null one."""
        return results(served.the("index").ask(**body.model_dump(), **served.chat))

    @routes.post("/api/recommend", response_model=Results[Recommendation])
    def recommend(body: Wishes) -> JSONResponse:
        """A ranked list with reasons, for a user or a visitor."""
        user = "" if body.user is None else str(body.user)
        return results(
            served.the("recommender").recommend(user, **body.model_dump(exclude={"user"}))
        )

    return routes
