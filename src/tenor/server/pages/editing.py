"""The pages that change an analysis: its points, its reviews, and the check of a sample."""

import re
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request
from fastapi.responses import RedirectResponse, Response
from starlette.datastructures import URL, FormData
from starlette.exceptions import HTTPException

from tenor.analysis import browsing
from tenor.analysis.coding import sample, workbook
from tenor.analysis.edits import Edit, new_point, stamp_of
from tenor.analysis.queries import Filters
from tenor.analysis.state import View
from tenor.errors import check_choice
from tenor.server import edit_requests
from tenor.server.edit_requests import (
    CHANGED_MEANWHILE,
    REQUESTS,
    EditRequest,
    MergePoints,
    RenamePoint,
    Split,
)
from tenor.server.library.library import Library
from tenor.server.pages.forms import Fields, fields_in
from tenor.server.pages.reading import review_page
from tenor.server.pages.rendering import Pages


def editing_pages(library: Library, page: Pages) -> APIRouter:
    routes = APIRouter(prefix="/analyses/{key}")

    @routes.get("/points")
    def points(key: str, request: Request) -> Response:
        return page.of_analysis("points", request, library[key], library.live(key).state)

    @routes.get("/edits")
    def history(key: str, request: Request) -> Response:
        return page.of_analysis("history", request, library[key], library.live(key).latest)

    @routes.post("/edits")
    def edit(key: str, form: Fields, request: Request) -> Response:
        asked = _as_meant(_request_in(form), library.editable(key).state)
        try:
            made = edit_requests.make(asked, library.editable(key))
        except HTTPException as refusal:
            if refusal.detail != CHANGED_MEANWHILE:
                raise
            return review_page(library, page, request, key, int(str(form["row"])), refusal.detail)
        if isinstance(asked, Split):
            return _back(key, f"/analyses/{key}/reviews?point={new_point(made)}", made)
        return _back(key, str(form.get("back", "")), made)

    @routes.post("/undo")
    def undo(
        key: str,
        edit: Annotated[int, Form()],
        seen: Annotated[str, Form()],
        back: Annotated[str, Form()] = "",
    ) -> Response:
        with (live := library.editable(key)).alone():
            own = [each for each in live.latest.edits if each.id == edit and stamp_of(each) == seen]
            if not own:
                raise HTTPException(409, "That edit has been undone already.")
            live.undo(edit)
        # The page of a point that the edit made is gone with it.
        is_gone = (point := new_point(own[0])) and point in back
        return _back(key, f"/analyses/{key}/points" if is_gone else back)

    @routes.get("/sample")
    def check(
        key: str, request: Request, at: Annotated[int | None, Query(ge=1)] = None
    ) -> Response:
        state = library.live(key).latest
        place = workbook.place_in_sample(state, at)
        rows = [] if place.row is None else [place.row]
        reviews = browsing.reviews_of(state, rows, Filters())
        values = {"place": place, "reviews": reviews, "frame": workbook.frame_of(state)}
        return page.of_analysis(
            "sample", request, library[key], state, least=sample.LEAST, **values
        )

    @routes.post("/sample")
    def save_check(
        key: str,
        row: Annotated[int, Form(ge=0, le=2**31)],
        at: Annotated[int, Form(ge=1)],
        themes: Annotated[list[str], Form(default_factory=list)],
    ) -> Response:
        live = library.editable(key)
        if workbook.place_in_sample(live.latest, at).row != row:
            raise HTTPException(409, "The analysis has been updated since this review was shown.")
        live.check_one(row, themes)
        return RedirectResponse(f"/analyses/{key}/sample", 303)

    return routes


def _request_in(form: FormData) -> EditRequest:
    check_choice("action", action := str(form.get("action")), REQUESTS)
    fields: dict[str, Any] = fields_in(form, REQUESTS[action])
    if action == "move":
        # Its form is the one for merging too, which has one field for a name.
        fields["theme"] = form.get("name", "")
    if action == "refile" and "name" in fields:
        fields.pop("point", None)
    if action == "correct":
        spans = filter(None, (re.fullmatch(r"(\d+)-(\d+)", name) for name in form))
        fields["polarities"] = [{"start": s[1], "end": s[2], "polarity": form[s[0]]} for s in spans]
    return REQUESTS[action].model_validate(fields)


def _as_meant(asked: EditRequest, state: View) -> EditRequest:
    """A point that is given another's name merges with it, and the largest takes in the others."""
    points = {each["point"]: each for each in state.summary.get("points", []) if each["reviews"]}
    if isinstance(asked, RenamePoint) and asked.point in points:
        name = " ".join((asked.name or "").casefold().split())
        twins = [key for key in points if points[key]["name"].casefold() == name]
        if twins and asked.point not in twins:
            return MergePoints(action="merge_points", points=[twins[0], asked.point])
    if isinstance(asked, MergePoints) and set(asked.points) <= points.keys():
        asked.points.sort(key=lambda key: -points[key]["reviews"])
    return asked


def _back(key: str, address: str, made: Edit | None = None) -> Response:
    """Only ever to a page of the same analysis."""
    home = f"/analyses/{key}"
    url = URL(address if re.match(rf"{home}($|[/?#])", address) else home)
    return RedirectResponse(str(url.include_query_params(done=made.id) if made else url), 303)
