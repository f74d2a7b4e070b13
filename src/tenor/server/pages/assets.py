"""The workbench's own styles, script and icon. It loads nothing else."""

from importlib.resources import files

from fastapi import APIRouter
from fastapi.responses import Response
from starlette.exceptions import HTTPException

_OWN = files("tenor.server") / "static"
_ASSETS = {
    "report.css": (files("tenor.report") / "templates" / "style.css", "text/css"),
    "workbench.css": (_OWN / "workbench.css", "text/css"),
    "workbench.js": (_OWN / "workbench.js", "text/javascript"),
    "icon.svg": (_OWN / "icon.svg", "image/svg+xml"),
}


def asset_routes() -> APIRouter:
    routes = APIRouter()

    @routes.get("/static/{name}")
    async def asset(name: str) -> Response:
        if name not in _ASSETS:
            raise HTTPException(404, "There is no such file.")
        file, kind = _ASSETS[name]
        return Response(file.read_bytes(), media_type=kind)

    return routes
