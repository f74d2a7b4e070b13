"""The list of analyses, and the way from a dropped file to one: choices, progress and upkeep."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, UploadFile
from fastapi.responses import RedirectResponse, Response
from starlette.datastructures import FormData

from tenor.corpus.preview import Preview
from tenor.errors import InputError
from tenor.server.json_api.analyses import listed
from tenor.server.library.library import Library
from tenor.server.library.record import Choices
from tenor.server.pages.forms import Fields
from tenor.server.pages.rendering import Pages


def upload_pages(library: Library, page: Pages) -> APIRouter:
    routes = APIRouter()

    def go(key: str, place: str = "") -> Response:
        return RedirectResponse(f"/analyses/{key}/{place}".rstrip("/"), 303)

    def choices_page(key: str, choices: Choices, preview: Preview, status: int = 200) -> Response:
        return page("choices", status, entry=library[key], chosen=choices, preview=preview)

    @routes.get("/")
    def home() -> Response:
        return page("home", listed=list(map(listed, library.entries)))

    @routes.post("/analyses")
    def upload(file: UploadFile) -> Response:
        return go(library.upload(_name_of(file), file.file).id, "work")

    @routes.post("/analyses/{key}/exports")
    def add_export(key: str, file: UploadFile) -> Response:
        library.add_export(key, _name_of(file), file.file)
        return go(key, "work")

    @routes.get("/analyses/{key}/work")
    def work(key: str) -> Response:
        record = (entry := library[key]).record
        if record.status == "ready":
            return go(key)
        if record.status == "choosing":
            return choices_page(key, record.choices, library.preview(key, record.choices))
        return page("progress", entry=entry)

    @routes.post("/analyses/{key}/work")
    def choose(key: str, form: Fields) -> Response:
        if library[key].record.status == "choosing":
            choices = _choices_in(form)
            preview = library.preview(key, choices)
            if "text_was_offered" in form and not choices.text:
                preview.problem = InputError("Tick the column that holds the text.")
            if not preview.is_settled or "look" in form:
                return choices_page(key, choices, preview, 200 if "look" in form else 400)
            key = library.start(key, choices)
        return go(key, "work")

    @routes.post("/analyses/{key}/resume")
    def resume(key: str) -> Response:
        library.start(key)
        return go(key, "work")

    @routes.post("/analyses/{key}/choose")
    def choose_again(key: str) -> Response:
        library.choose_again(key)
        return go(key, "work")

    @routes.post("/analyses/{key}/cancel")
    def cancel(key: str) -> Response:
        library.stop(key)
        return go(key, "work")

    @routes.post("/analyses/{key}/discard")
    def discard(key: str) -> Response:
        entry = library[key]
        library.discard(key)
        return go(key) if entry.has_analysis else RedirectResponse("/", 303)

    @routes.get("/analyses/{key}/manage")
    def manage(key: str) -> Response:
        return page("manage", entry=library[key])

    @routes.post("/analyses/{key}/title")
    def rename(key: str, title: Annotated[str, Form(max_length=200)] = "") -> Response:
        library.rename(key, title)
        return go(key, "manage")

    @routes.post("/analyses/{key}/remove")
    def remove(key: str) -> Response:
        library.remove(key)
        return RedirectResponse("/", 303)

    return routes


def _name_of(file: UploadFile) -> str:
    """Browsers send a quotation mark in a file's name as %22."""
    return (file.filename or "").replace("%22", '"')


def _choices_in(form: FormData) -> Choices:
    fields: dict[str, Any] = {name: form.get(name) or None for name in Choices.model_fields}
    lines = (each.strip() for each in str(form.get("themes", "")).splitlines())
    fields |= {"text": form.getlist("text"), "themes": list(filter(None, lines))}
    if fields["date_format"] == "none":
        fields |= {"date": "none", "date_format": None}
    if fields["date"] == "none":
        fields["date_format"] = None
    return Choices(**fields)
