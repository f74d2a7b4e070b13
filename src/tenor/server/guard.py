"""Turn away requests from other sites, without the token, too large, or too many."""

from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tenor.server.token import Token, is_loopback

MOST_BYTES, MOST_UPLOAD_BYTES, MOST_REQUESTS = 2**20, 200 * 2**20, 128
UPLOAD_PATH = "/analyses"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_BEARER = {"WWW-Authenticate": 'Bearer realm="tenor"'}
_ASKS = {401: {"WWW-Authenticate": 'Basic realm="tenor"'}, 503: {"Retry-After": "1"}}


class Guard:
    """Only a loopback name is answered, unless the user set a token, as they do for a proxy."""

    def __init__(self, app: ASGIApp, token: Token) -> None:
        self._app, self._token, self._running = app, token, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit, received = MOST_UPLOAD_BYTES if scope["path"] == UPLOAD_PATH else MOST_BYTES, 0
        too_large = (
            f"The body is over the limit of {limit // 2**20} MiB. Send less at a time, or use the"
            " command."
        )

        async def counted() -> Message:
            nonlocal received
            received += len((message := await receive()).get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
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
            return await JSONResponse({"detail": detail}, status, asks)(scope, receive, marked)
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
        if request.scope["path"] == "/health":
            return None
        if not self._token.is_in(request):
            return 401, "Open the address that tenor serve printed, or send its token as a bearer."
        return (
            (503, "The server is busy. Try again in a moment.")
            if self._running >= MOST_REQUESTS
            else None
        )
