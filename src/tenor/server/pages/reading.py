"""The pages that show an analysis: its findings, its reviews, its answers and its downloads."""

import io
import json
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Path, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from markupsafe import Markup
from starlette.exceptions import HTTPException

from tenor.analysis import browsing
from tenor.analysis.edits import edits_of
from tenor.analysis.state import View
from tenor.report.page import findings_context
from tenor.server.addresses import Address, Links, selection_at
from tenor.server.library.library import Library
from tenor.server.pages.answer import drawn
from tenor.server.pages.forms import fields_in
from tenor.server.pages.rendering import Pages, download
from tenor.spreadsheets import write_csv

Typed = Annotated[str, Query(max_length=2_000)]
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
_CHOICES = "item", "tags", "rating", "language", "version"


def reading_pages(library: Library, page: Pages) -> APIRouter:
    routes = APIRouter(prefix="/analyses/{key}")

    def findings_of(key: str, state: View) -> Markup:
        return page.part("findings", **findings_context(state, Links(key, state)))

    @routes.get("")
    def findings(key: str, request: Request) -> Response:
        if not (entry := library[key]).has_analysis:
            return RedirectResponse(f"/analyses/{key}/work", 303)
        state = library.live(key).state
        body = entry.remembered("findings", state, lambda: findings_of(key, state))
        return page.of_analysis("overview", request, entry, state, findings=body)

    @routes.get("/is-draft")
    def is_draft(key: str) -> bool:
        return library.live(key).is_draft

    @routes.get("/reviews")
    def reviews(key: str, request: Request) -> Response:
        pairs = request.query_params.multi_items()
        if not all(value.strip() for _, value in pairs) or ("order", "file") in pairs:
            return RedirectResponse(_tidied(request), 303)
        address, entry = _address_in(request), library[key]
        chosen = selection_at(address, live := library.live(key))
        state, latest = chosen.state, live.latest
        return page.of_analysis(
            "reviews",
            request,
            entry,
            state,
            address=address,
            # The groups that are pooled are shown as one.
            given=chosen.given | ({"group": address.group} if address.group else {}),
            found=browsing.page_of(
                state, chosen.filters, address.page, address.order, address.size
            ),
            values=entry.remembered("values", latest.unedited, lambda: _values_of(latest)),
        )

    @routes.get("/reviews.csv")
    def reviews_file(key: str, request: Request) -> Response:
        given = selection_at(_address_in(request), live := library.live(key)).given
        whole, content = live.saved(), io.BytesIO()
        write_csv(browsing.with_filing(whole.select(**given), whole.state), content)
        return download(content.getvalue(), "reviews.csv", "text/csv")

    @routes.get("/reviews/{row}")
    def review(key: str, row: Annotated[int, Path(ge=0, le=2**31)], request: Request) -> Response:
        return review_page(library, page, request, key, row)

    @routes.get("/ask")
    def ask(key: str, request: Request, question: Typed = "", after: Typed = "") -> Response:
        live, found, answer = library.live(key), None, None
        if question.strip():
            history = [(after, None)] if after else []
            found = live.saved().ask(question, history=history).row(0, named=True)
            answer = drawn(found)
        values = {"question": question, "found": found, "answer": answer}
        return page.of_analysis("ask", request, library[key], live.state, **values)

    @routes.get("/report")
    def report(key: str) -> Response:
        headers = {"Content-Security-Policy": _REPORT_POLICY}
        return HTMLResponse(library.live(key).saved().report(), headers=headers)

    @routes.get("/report.html")
    def report_file(key: str) -> Response:
        return download(library.live(key).saved().report().encode(), "report.html", "text/html")

    @routes.get("/themes.csv")
    def theme_sheet(key: str) -> Response:
        write_csv(library.live(key).saved().theme_terms, content := io.BytesIO())
        return download(content.getvalue(), "themes.csv", "text/csv")

    @routes.get("/corrections.jsonl")
    def corrections(key: str) -> Response:
        lines = "".join(json.dumps(each) + "\n" for each in library.live(key).corrections())
        return download(lines.encode(), "corrections.jsonl", "application/x-ndjson")

    return routes


def review_page(
    library: Library, page: Pages, request: Request, key: str, row: int, warning: str | None = None
) -> Response:
    """The address keeps the filters of the list that led here, for the way back."""
    state = library.live(key).state
    if (found := browsing.in_full(state, row)) is None:
        raise HTTPException(404, f"The analysis has no row {row}.")
    values: dict[str, Any] = {"found": found, "edits": edits_of(found.review.text, state.edits)}
    query = request.url.remove_query_params("done").query
    values |= {"warning": warning, "query": f"?{query}" if query else ""}
    values["here"] = f"/analyses/{key}/reviews/{row}{values['query']}"
    return page.of_analysis(
        "review", request, library[key], state, 409 if warning else 200, **values
    )


def _values_of(state: View) -> dict[str, list[Any]]:
    return {fact: state.queries.values(fact) for fact in _CHOICES}


def _tidied(request: Request) -> str:
    """A form sends its empty fields too, which an address to share is better without."""
    pairs = request.query_params.multi_items()
    kept = [pair for pair in pairs if pair[1].strip() and pair != ("order", "file")]
    return f"{request.url.path}?{urlencode(kept)}".rstrip("?")


def _address_in(request: Request) -> Address:
    return Address.model_validate(fields_in(request.query_params, Address))
