"""The workbench's pages. They are plain forms, with no script."""

import io
import json
import re
from dataclasses import asdict, dataclass
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form, Query, Request, UploadFile
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from jinja2 import ChoiceLoader, PackageLoader
from starlette.concurrency import run_in_threadpool

from tenor.analysis import browsing
from tenor.analysis.catalogue import OVERALL
from tenor.analysis.edits import NO_OPINION
from tenor.analysis.queries import Filters
from tenor.analysis.summary import SENTIMENTS
from tenor.errors import InputError
from tenor.opinions.heads import POLARITIES
from tenor.report.page import environment
from tenor.server.guard import UPLOAD_PATH
from tenor.server.served import Served
from tenor.server.uploads import Library
from tenor.spreadsheets import write_csv

Typed = Annotated[str, Query(max_length=2_000)]


@dataclass(frozen=True)
class Asked:
    """The filter form, whose fields are empty where nothing was chosen."""

    theme: str = ""
    polarity: str = ""
    item: str = ""
    rating: Annotated[str, Query(pattern=r"^(-?\d+(\.\d+)?)?$")] = ""
    since: str = ""
    until: str = ""
    words: str = ""
    skipped: str = ""
    page: int = 1

    def filters(self) -> Filters:
        return Filters(
            theme=self.theme or None,
            polarity=self.polarity or None,
            item=self.item or None,
            rating=float(self.rating) if self.rating else None,
            since=self.since or None,
            until=self.until or None,
            words=self.words or None,
            with_skipped=bool(self.skipped),
        )


class Pages:
    def __init__(self, served: Served, library: Library) -> None:
        self._templates = environment()
        self._templates.loader = ChoiceLoader(
            [PackageLoader("tenor.server"), PackageLoader("tenor.report")]
        )
        self._templates.globals |= {
            "served": served.opened,
            "library": library,
            "PAGE": browsing.PAGE,
            "POLARITIES": POLARITIES,
            "SENTIMENTS": SENTIMENTS,
            "NO_OPINION": NO_OPINION,
            "OVERALL": OVERALL,
        }

    def __call__(self, name: str, status: int = 200, **values: Any) -> HTMLResponse:
        return HTMLResponse(self._templates.get_template(f"{name}.html").render(values), status)


def analysis_pages(library: Library, page: Pages) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @routes.get("/")
    def home() -> Response:
        return page("home")

    @routes.post(UPLOAD_PATH)
    def upload(
        file: UploadFile, text: Annotated[str, Form()] = "", dates: Annotated[str, Form()] = ""
    ) -> Response:
        key = library.upload(
            file.filename or "",
            file.file,
            text=text.strip() or None,
            date_format=dates.strip() or None,
        )
        return RedirectResponse(f"/analyses/{key}", 303)

    @routes.get("/analyses/{key}")
    def reviews(key: str, asked: Annotated[Asked, Depends()]) -> Response:
        if (entry := library[key]).stage or entry.failure:
            return page("progress", entry=entry)
        state, filters = library.analysis(key).state, asked.filters()
        typed = {name: value for name, value in asdict(asked).items() if value and name != "page"}
        shown = browsing.page_of(state, filters, asked.page)
        total = state.queries.count(filters)
        return page(
            "reviews",
            key=key,
            entry=entry,
            state=state,
            asked=asked,
            total=total,
            reviews=shown,
            query=urlencode(typed),
        )

    @routes.post("/analyses/{key}/reviews/{row}")
    async def correct(key: str, row: int, request: Request) -> Response:
        form = {name: str(value) for name, value in (await request.form()).items()}
        spans = {name: re.fullmatch(r"(\d+)-(\d+)", name) for name in form}
        polarities = {
            (int(span[1]), int(span[2])): form[name] for name, span in spans.items() if span
        }
        await run_in_threadpool(
            lambda: library.analysis(key).correct(row, form.get("sentiment"), polarities)
        )
        return RedirectResponse(f"/analyses/{key}?{request.url.query}#row-{row}", 303)

    @routes.post("/analyses/{key}/reviews/{row}/themes")
    async def code(key: str, row: int, request: Request) -> Response:
        themes = list(map(str, (await request.form()).getlist("theme")))
        await run_in_threadpool(lambda: library.analysis(key).code({row: themes}))
        return RedirectResponse(f"/analyses/{key}?{request.url.query}#row-{row}", 303)

    @routes.get("/analyses/{key}/report")
    def report(key: str) -> Response:
        return HTMLResponse(library.analysis(key).report())

    @routes.get("/analyses/{key}/themes")
    def themes(key: str) -> Response:
        return page("renaming", key=key, entry=library[key], analysis=library.analysis(key))

    @routes.post("/analyses/{key}/themes")
    def rename(
        key: str, theme: Annotated[str, Form()], name: Annotated[str, Form(max_length=100)] = ""
    ) -> Response:
        library.analysis(key).rename(theme, name)
        return RedirectResponse(f"/analyses/{key}/themes", 303)

    @routes.post("/analyses/{key}/undo")
    def undo(key: str, edit: Annotated[int, Form()]) -> Response:
        library.analysis(key).undo(edit)
        return RedirectResponse(f"/analyses/{key}/themes", 303)

    @routes.get("/analyses/{key}/themes.csv")
    def theme_sheet(key: str) -> Response:
        write_csv(library.analysis(key).theme_terms, content := io.BytesIO())
        return _download(content.getvalue(), "text/csv")

    @routes.get("/analyses/{key}/corrections.jsonl")
    def corrections(key: str) -> Response:
        lines = (json.dumps(each) + "\n" for each in library.analysis(key).corrections())
        return _download("".join(lines).encode(), "application/x-ndjson")

    return routes


def model_pages(served: Served, library: Library, page: Pages) -> APIRouter:
    routes = APIRouter(include_in_schema=False)

    @routes.get("/ask")
    def ask(question: Typed = "", source: str = "", after: Typed = "") -> Response:
        titles = {key: each.title for key, each in library.entries.items() if each.is_ready}
        if "index" in served.opened:
            titles = {"given": served.opened["index"].folder.resolve().name} | titles
        source, found = source if source in titles else next(iter(titles), ""), None
        if question.strip() and titles:
            history = [(after, None)] if after else []
            if source == "given":
                answers = served.opened["index"].ask(question, history=history, **served.chat)
            else:
                answers = library.analysis(source).ask(question, history=history)
            found = answers.row(0, named=True)
        return page("ask", question=question, source=source, titles=titles, found=found)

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


def _download(content: bytes, kind: str) -> Response:
    return Response(content, media_type=kind, headers={"Content-Disposition": "attachment"})
