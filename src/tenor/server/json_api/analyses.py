"""The API's requests about analyses: uploading, reading, asking and editing."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Form, Path, Query, UploadFile
from fastapi.responses import JSONResponse
from pydantic import Field
from starlette.exceptions import HTTPException

from tenor.analysis import browsing
from tenor.analysis.edits import Edit, new_point
from tenor.analysis.state import View
from tenor.analysis.summary import Summary
from tenor.errors import without_options
from tenor.report.history import described
from tenor.server import edit_requests
from tenor.server.addresses import Address, selection_at
from tenor.server.edit_requests import EditRequest, Name
from tenor.server.json_api import answers
from tenor.server.json_api.answers import Answer, Listed, Made, Results
from tenor.server.json_api.verbs import Body, Question
from tenor.server.library.entry import Entry
from tenor.server.library.library import Library
from tenor.server.library.record import Choices


class Upload(Choices):
    file: UploadFile


class Title(Body):
    title: Name = Field(min_length=1)


def listed(entry: Entry) -> Listed:
    record, summary = entry.record, entry.summary
    return Listed(
        id=entry.id,
        title=record.title,
        created=record.created,
        status="damaged" if record.status == "ready" and not summary else record.status,
        failure=record.failure and without_options(record.failure),
        progress=answers.Progress(**asdict(entry.progress)) if record.status == "working" else None,
        source=summary["source"] if summary else None,
        reviews=summary["counts"]["analyzed"] if summary else None,
    )


def _made(edit: Edit, state: View) -> Made:
    return Made(id=edit.id, description=described(edit, state), point=new_point(edit))


def library_routes(library: Library) -> APIRouter:
    routes = APIRouter(prefix="/api/analyses")

    def start(entry: Entry, choices: Choices) -> Listed:
        """There is nobody to ask about a doubt, so the file is refused for it."""
        try:
            preview = library.preview(entry.id, choices)
            if error := preview.problem or preview.text_doubt or preview.date_doubt:
                raise error
            library.start(entry.id, choices)
        except Exception:
            library.discard(entry.id)
            raise
        return listed(entry)

    @routes.get("")
    def list_analyses() -> Results[Listed]:
        """Every analysis, the newest first."""
        return Results(results=list(map(listed, library.entries)))

    @routes.post("", status_code=202)
    def upload(form: Annotated[Upload, Form(media_type="multipart/form-data")]) -> Listed:
        """Start to analyse a file. Ask for it until its `status` is no longer "working"."""
        entry = library.upload(form.file.filename or "", form.file.file)
        return start(entry, Choices(**form.model_dump(exclude={"file"})))

    @routes.get("/{id}")
    def get_analysis(id: str) -> Listed:
        """One analysis, with the progress of any work on it."""
        return listed(library[id])

    @routes.patch("/{id}")
    def rename_analysis(id: str, body: Title) -> Listed:
        """Give it another title."""
        library.rename(id, body.title)
        return listed(library[id])

    @routes.delete("/{id}", status_code=204)
    def remove_analysis(id: str) -> None:
        """Delete an upload, with its files and its edits."""
        library.remove(id)

    @routes.post("/{id}/exports", status_code=202)
    def add_export(id: str, file: UploadFile) -> Listed:
        """Add a later export to an upload. Records that it repeats count once."""
        library.add_export(id, file.filename or "", file.file)
        return start(entry := library[id], entry.record.choices)

    @routes.post("/{id}/cancel")
    def cancel(id: str) -> Listed:
        """Stop the work on it. What has been read is kept."""
        library.stop(id)
        return listed(library[id])

    @routes.post("/{id}/resume")
    def resume(id: str) -> Listed:
        """Go on with work that was stopped, or that failed."""
        library.start(id)
        return listed(library[id])

    return routes


def analysis_routes(library: Library) -> APIRouter:
    routes = APIRouter(prefix="/api/analyses/{id}")

    @routes.get("/findings", response_model=Summary)
    def findings(id: str) -> JSONResponse:
        """All that the report shows, as `summary.json` holds it."""
        summary = library.live(id).saved().summary
        return JSONResponse(summary | {"notes": list(map(without_options, summary["notes"]))})

    @routes.get("/reviews")
    def reviews(id: str, address: Annotated[Address, Query()]) -> answers.Reviews:
        """How many reviews pass the filters, and one page of them."""
        chosen = selection_at(address, library.live(id))
        page = browsing.page_of(
            chosen.state, chosen.filters, address.page, address.order, address.size
        )
        return answers.Reviews.model_validate(
            {"total": page.total, "results": asdict(page)["reviews"]}
        )

    @routes.get("/reviews/{row}")
    def review(id: str, row: Annotated[int, Path(ge=0, le=2**31)]) -> answers.WholeReview:
        """One review, with the opinions that can be corrected."""
        if (found := browsing.in_full(library.live(id).state, row)) is None:
            raise HTTPException(404, f"The analysis has no row {row}.")
        return answers.WholeReview.model_validate(asdict(found.review) | asdict(found))

    @routes.post("/ask", response_model=Results[Answer])
    def ask(id: str, body: Question) -> JSONResponse:
        """An answer with counts and quotes, or a null one."""
        table = library.live(id).saved().ask(**body.model_dump())
        return JSONResponse({"results": table.to_dicts()})

    @routes.get("/edits")
    def list_edits(id: str) -> Results[Made]:
        """In the order in which they were made."""
        state = library.live(id).latest
        return Results(results=[_made(each, state) for each in state.edits])

    @routes.post("/edits", status_code=201)
    def edit(id: str, body: EditRequest) -> Made:
        """Make an edit, as the method named by `action` does in Python."""
        made = edit_requests.make(body, live := library.editable(id))
        return _made(made, live.latest)

    @routes.delete("/edits/{edit}", status_code=204)
    def undo(id: str, edit: int) -> None:
        """Take back any one edit."""
        library.editable(id).undo(edit)

    return routes
