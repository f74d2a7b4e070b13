"""Turn away requests from other sites, without the token, too large, or too many."""

import base64
import hmac
import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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
_ASKS = {401: {"WWW-Authenticate": 'Basic realm="tenor"'}, 503: {"Retry-After": "1"}}


def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    return False


class Guard:
    """Without a token, only a loopback name is answered: any other may be a site's own, rebound."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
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

        headers = Headers(scope=scope)
        refusal = self._refusal(headers, scope["path"] == "/health")
        if refusal is None and int(headers.get("content-length", 0)) > limit:
            refusal = 413, too_large
        if refusal:
            status, detail = refusal
            return await JSONResponse({"detail": detail}, status, _ASKS.get(status))(
                scope, receive, marked
            )
        self._running += 1
        try:
            return await self._app(scope, counted, marked)
        finally:
            self._running -= 1

    def _refusal(self, headers: Headers, is_health: bool) -> tuple[int, str] | None:
        host, origin, name = headers.get("host", ""), headers.get("origin"), None
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname
        if self._token is None and not is_loopback(name):
            return 403, "This server answers only to localhost."
        is_foreign = (
            headers.get("sec-fetch-site") in ("cross-site", "same-site")
            and headers.get("sec-fetch-dest") != "document"
        )
        if is_foreign or origin not in (None, f"http://{host}", f"https://{host}"):
            return 403, "Requests from other sites are refused."
        if is_health:
            return None
        if self._token and not hmac.compare_digest(_offered(headers), self._token.encode()):
            return 401, "Send the token as a bearer token, or in a browser as the password."
        return (
            (503, "The server is busy. Try again in a moment.")
            if self._running >= MOST_REQUESTS
            else None
        )


def _offered(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.encode("latin-1") if scheme.lower() == "bearer" else b""
