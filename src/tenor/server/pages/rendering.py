"""Draw a page of the workbench, and send a download."""

from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from fastapi import Request
from fastapi.responses import HTMLResponse, Response
from jinja2 import ChoiceLoader, PackageLoader
from markupsafe import Markup

from tenor.analysis.catalogue import OVERALL
from tenor.analysis.edits import stamp_of
from tenor.analysis.state import View
from tenor.languages.names import NAMES
from tenor.report import measures
from tenor.report.filters import filter_in_words
from tenor.report.history import described
from tenor.report.page import environment
from tenor.server.addresses import Links
from tenor.server.guard import MOST_UPLOAD_BYTES, TOO_LARGE
from tenor.server.library.entry import Entry
from tenor.server.served import Served


class Pages:
    def __init__(self, served: Served) -> None:
        self._templates = environment()
        loaders = [PackageLoader("tenor.server"), PackageLoader("tenor.report")]
        self._templates.loader = ChoiceLoader(loaders)
        self._templates.filters["file_name"] = lambda path: PurePath(path).name
        self._templates.globals |= {
            "served": served.opened,
            "described": described,
            "in_words": filter_in_words,
            "stamp_of": stamp_of,
            "OVERALL": OVERALL,
            "LANGUAGES": NAMES,
            "MOST_UPLOAD_BYTES": MOST_UPLOAD_BYTES,
            "TOO_LARGE": TOO_LARGE,
        }

    def __call__(self, name: str, status: int = 200, /, **values: Any) -> HTMLResponse:
        return HTMLResponse(self.part(name, **{"entry": None, "state": None, **values}), status)

    def part(self, name: str, /, **values: Any) -> Markup:
        return Markup(self._templates.get_template(f"{name}.html").render(values))

    def of_analysis(
        self,
        name: str,
        request: Request,
        entry: Entry,
        state: View,
        status: int = 200,
        /,
        **values: Any,
    ) -> HTMLResponse:
        """With the analysis's tabs, and a note on the edit that led here."""
        done = request.query_params.get("done")
        here = request.url.remove_query_params("done")
        shared = {
            "entry": entry,
            "state": state,
            "records": Links(entry.id, state),
            "points": {each.id: each for each in state.catalogue.points},
            "rated": measures.of_ratings(state.summary),
            "done": next((each for each in state.edits if str(each.id) == done), None),
            "here": f"{here.path}?{here.query}".rstrip("?"),
        }
        return self(name, status, **shared | values)


def download(content: bytes, name: str, kind: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=kind, headers={"Content-Disposition": disposition})
