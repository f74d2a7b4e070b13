"""Turn away requests from other sites, without the token, too large, or too many."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tenor.server.token import Token, is_loopback

MOST_BYTES, MOST_UPLOAD_BYTES, MOST_REQUESTS = 2**20, 200 * 2**20, 128
TOO_LARGE = (
    f"The file is over the limit of {MOST_UPLOAD_BYTES // 2**20} MiB. Put it in a ZIP file, "
    "or save it with fewer columns, or in parts that you add one after another."
)
_SIGN_IN = (
    "Open the address that tenor serve printed when it last started. A program sends the token in "
    "it as a bearer."
)
_UPLOAD = re.compile(r"(/api)?/analyses(/\w+/exports)?")
_OPEN_TO_ALL = re.compile(r"/health|/static/[\w.]+")
_HEADERS = {
    # A bar's width is a style attribute.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self'; style-src "
        "'self'; style-src-attr 'unsafe-inline'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_BEARER = {"WWW-Authenticate": 'Bearer realm="tenor"'}
_ASKS = {401: {"WWW-Authenticate": 'Basic realm="tenor"'}, 503: {"Retry-After": "1"}}
Refuse = Callable[[Request, int, str, Mapping[str, str] | None], Response]


class Guard:
    """Only a loopback name is answered, unless the user set a token, as they do for a proxy."""

    def __init__(self, app: ASGIApp, token: Token, refuse: Refuse) -> None:
        self._app, self._token, self._refuse, self._running = app, token, refuse, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        is_upload, received = _UPLOAD.fullmatch(scope["path"]), 0
        limit = MOST_UPLOAD_BYTES if is_upload else MOST_BYTES
        too_large = (
            TOO_LARGE if is_upload else "The body is over the limit of 1 MiB. Send less at a time."
        )

        async def counted() -> Message:
            nonlocal received
            received += len((message := await receive()).get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope)
        refusal = self._refusal(request)
        is_forbidden = refusal is not None and refusal[0] == 403
        if not is_forbidden and (signed_in := self._token.sign_in(request)):
            return await signed_in(scope, receive, marked)
        if refusal is None and int(request.headers.get("content-length", 0)) > limit:
            refusal = 413, too_large
        if refusal:
            status, detail = refusal
            # A browser's prompt for a password would hide the message that says where to go.
            asks = _ASKS.get(status) if status != 401 or self._token.is_users_own else _BEARER
            return await self._refuse(request, status, detail, asks)(scope, receive, marked)
        self._running += 1
        try:
            return await self._app(scope, counted, marked)
        finally:
            self._running -= 1

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        headers = request.headers
        host, origin, name = headers.get("host", ""), headers.get("origin"), None
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname
        if not self._token.is_users_own and not is_loopback(name):
            return 403, "This server answers only to localhost."
        is_foreign = (
            headers.get("sec-fetch-site") in ("cross-site", "same-site")
            and headers.get("sec-fetch-dest") != "document"
        )
        if is_foreign or origin not in (None, f"http://{host}", f"https://{host}"):
            return 403, "Requests from other sites are refused."
        if _OPEN_TO_ALL.fullmatch(request.scope["path"]):
            return None
        if not self._token.is_in(request):
            return (
                401,
                _SIGN_IN,
            )
        return (
            (503, "The server is busy. Try again in a moment.")
            if self._running >= MOST_REQUESTS
            else None
        )
