"""Put the server together, and run it."""

import logging
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import python_multipart  # noqa: F401 - so that its absence is told as a missing extra
import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from pydantic_core import to_json
from starlette.exceptions import HTTPException

from tenor import __version__
from tenor.errors import InputError, TenorError
from tenor.server.guard import Guard
from tenor.server.routes import json_routes
from tenor.server.served import Served
from tenor.server.token import Token
from tenor.server.uploads import Library
from tenor.server.workbench import Pages, analysis_pages, model_pages


def create_app(served: Served, workspace: Path, token: Token) -> FastAPI:
    library = Library(served, workspace)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        library.close()

    # The stock pages for the API load their scripts from other sites.
    app = FastAPI(
        title="tenor", version=__version__, docs_url=None, redoc_url=None, lifespan=lifespan
    )
    page = Pages(served, library)
    for routes in (
        json_routes(served),
        analysis_pages(library, page),
        model_pages(served, library, page),
    ):
        app.include_router(routes)
    app.add_api_route("/docs", lambda: page("api", schema=app.openapi()), include_in_schema=False)
    app.add_middleware(Guard, token=token)

    def refuse(request: Request, error: Exception) -> Response:
        status, detail, headers = 400 if isinstance(error, InputError) else 502, str(error), None
        if isinstance(error, HTTPException):
            status, detail, headers = error.status_code, error.detail, error.headers
        elif isinstance(error, RequestValidationError):
            status = 422
            detail = "; ".join(
                f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5]
            )
        detail = detail.encode(errors="replace").decode()
        if "text/html" in request.headers.get("accept", ""):
            return page("problem", status, detail=detail)
        return Response(to_json({"detail": detail}), status, headers, "application/json")

    for kind in (TenorError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, refuse)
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
