"""Say why a request failed: as a page to a browser, and as JSON to a program."""

import re
from collections.abc import Mapping

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.exceptions import HTTPException

from tenor.errors import InputError, TenorError, without_options
from tenor.server.pages.rendering import Pages

TOLD = TenorError, HTTPException, RequestValidationError, ValidationError, Exception


def of_error(page: Pages, request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            return refusal(page, request, error.status_code, error.detail, error.headers)
        case RequestValidationError() | ValidationError():
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            return refusal(page, request, 422, "; ".join(faults))
        case TenorError():
            return refusal(page, request, 400 if isinstance(error, InputError) else 502, str(error))
    return refusal(page, request, 500, "Something went wrong. The server's log has the details.")


def refusal(
    page: Pages,
    request: Request,
    status: int,
    detail: str,
    headers: Mapping[str, str] | None = None,
) -> Response:
    detail = without_options(detail).encode(errors="replace").decode()
    if "text/html" not in request.headers.get("accept", ""):
        return Response(to_json({"detail": detail}), status, headers, "application/json")
    analysis = re.match(r"/analyses/[0-9a-f]{12}", request.url.path)
    values = {"detail": detail, "status": status, "analysis": analysis and analysis[0]}
    response = page("problem", status, **values)
    response.headers.update(headers or {})
    return response
