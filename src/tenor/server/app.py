"""Put the server together, and run it."""

import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from threading import Thread

import python_multipart  # noqa: F401 - so that its absence is told as a missing extra
import uvicorn
from fastapi import APIRouter, Depends, FastAPI
from fastapi.security import HTTPBearer

from tenor import __version__
from tenor.errors import InputError
from tenor.server import refusals
from tenor.server.guard import Guard
from tenor.server.json_api.analyses import analysis_routes, library_routes
from tenor.server.json_api.answers import REFUSALS
from tenor.server.json_api.verbs import verb_routes
from tenor.server.library.library import Library
from tenor.server.pages.assets import asset_routes
from tenor.server.pages.editing import editing_pages
from tenor.server.pages.models import model_pages
from tenor.server.pages.reading import reading_pages
from tenor.server.pages.rendering import Pages
from tenor.server.pages.uploads import upload_pages
from tenor.server.served import Served
from tenor.server.token import Token

# The guard checks the token. This only puts it in the schema.
_TOKEN = HTTPBearer(
    auto_error=False,
    scheme_name="token",
    description="The one in the address that the server printed, or TENOR_TOKEN.",
)


def create_app(served: Served, uploads: Path, token: Token) -> FastAPI:
    library, page = Library(served, uploads), Pages(served)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        library.resume()
        # Neither a large analysis nor a download that hangs keeps the pages from opening.
        for prepare in library.open_given, served.warm_up:
            Thread(target=prepare, daemon=True).start()
        yield
        library.close()

    # The stock pages for the API load their scripts from other sites.
    app = FastAPI(
        title="tenor", version=__version__, docs_url=None, redoc_url=None, lifespan=lifespan
    )
    for routes in library_routes(library), analysis_routes(library), verb_routes(served):
        app.include_router(routes, dependencies=[Depends(_TOKEN)], responses=REFUSALS)
    pages = APIRouter(include_in_schema=False)
    for make in upload_pages, reading_pages, editing_pages:
        pages.include_router(make(library, page))
    pages.include_router(model_pages(served, page))
    pages.include_router(asset_routes())
    pages.add_api_route("/docs", lambda: page("api", schema=app.openapi()))
    app.include_router(pages)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers at once, even under load, and needs no token."""
        return {"status": "ok", "version": __version__}

    app.add_middleware(Guard, token=token, refuse=partial(refusals.refusal, page))
    for kind in refusals.TOLD:
        app.add_exception_handler(kind, partial(refusals.of_error, page))
    return app


def run(app: FastAPI, host: str, port: int, token: Token) -> None:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Could not listen on {host}, port {port}: {error}.\nChoose another --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    shown = f"[{host}]" if ":" in host else host
    address = f"http://{shown}:{listener.getsockname()[1]}/{token.query}"
    logging.getLogger("tenor").info("Open %s in a browser. Ctrl-C stops it.", address)
    # An access log would hold people's questions.
    uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none")).run(
        [listener]
    )
