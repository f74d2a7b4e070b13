"""The pages on which to try an index, a classifier and a recommender."""

from typing import Annotated

from fastapi import APIRouter, Form, Query
from fastapi.responses import Response

from tenor.errors import InputError
from tenor.server.pages.reading import Typed
from tenor.server.pages.rendering import Pages
from tenor.server.served import Served


def model_pages(served: Served, page: Pages) -> APIRouter:
    routes = APIRouter()

    @routes.get("/ask")
    def ask(question: Typed = "", after: Typed = "") -> Response:
        index, found = served.the("index"), None
        if question.strip():
            history = [(after, None)] if after else []
            found = index.ask(question, history=history, **served.chat).row(0, named=True)
        return page("ask", question=question, found=found)

    @routes.get("/classify")
    @routes.post("/classify")
    def classify(
        text: Annotated[str, Form()] = "", second: Annotated[str, Form()] = ""
    ) -> Response:
        record = (text, second)[: 1 + served.the("classifier").model.pair]
        found = served.predict([record])["predictions"].to_dicts() if text.strip() else []
        return page("classify", text=text, second=second, found=found)

    @routes.get("/recommend")
    def recommend(
        user: Typed = "", liked: Typed = "", want: Annotated[str, Query(max_length=200)] = ""
    ) -> Response:
        found, problem = [], None
        try:
            likes = [each for each in liked.split(";") if each.strip()]
            found = (
                served.the("recommender")
                .recommend(user, liked=likes, want=want.strip() or None)
                .to_dicts()
            )
        except InputError as error:
            problem = str(error)
        return page("recommend", user=user, liked=liked, want=want, found=found, problem=problem)

    return routes
