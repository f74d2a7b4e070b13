"""The secret that a request needs, since every user of a machine can reach its loopback."""

import base64
import hmac
import ipaddress
import os
import secrets
from contextlib import suppress
from dataclasses import dataclass

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from tenor.errors import InputError

_VARIABLE, _SHORTEST = "TENOR_TOKEN", 16


def is_loopback(host: str | None) -> bool:
    with suppress(ValueError):
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    return False


@dataclass(frozen=True, repr=False)
class Token:
    secret: str
    is_users_own: bool
    session: str
    """What a browser keeps in its cookie, which is worthless once this server has stopped."""

    @classmethod
    def for_host(cls, host: str) -> "Token":
        own = os.environ.get(_VARIABLE, "")
        if not is_loopback(host) and len(own) < _SHORTEST:
            raise InputError(
                f"On {host}, other machines can reach the server, so it needs a token.\n"
                f"Set {_VARIABLE} to a secret of {_SHORTEST} or more characters."
            )
        return cls(own or secrets.token_hex(24), bool(own), secrets.token_hex(24))

    @property
    def query(self) -> str:
        """For the printed address. The user's own secret is kept out of the server's log."""
        return "" if self.is_users_own else f"?token={self.secret}"

    def is_in(self, request: Request) -> bool:
        cookie = request.cookies.get(_cookie_name(request), "")
        return _same(cookie.encode(), self.session) or _same(_offered(request), self.secret)

    def sign_in(self, request: Request) -> Response | None:
        """For the printed address: the same page, with the token out of the address bar."""
        offered = request.query_params.get("token", "").encode()
        if request.method != "GET" or not _same(offered, self.secret):
            return None
        rest = request.url.remove_query_params("token")
        # Two slashes would make the path another site's address.
        path = "/" + rest.path.lstrip("/\\")
        response = RedirectResponse(f"{path}?{rest.query}" if rest.query else path, 303)
        response.set_cookie(_cookie_name(request), self.session, httponly=True, samesite="lax")
        return response


def _same(offered: bytes, secret: str) -> bool:
    return hmac.compare_digest(offered, secret.encode())


def _cookie_name(request: Request) -> str:
    """Browsers share cookies between ports, and two servers must not sign each other out."""
    _, port = request.scope["server"]
    return f"tenor-{port}"


def _offered(request: Request) -> bytes:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.encode("latin-1") if scheme.lower() == "bearer" else b""
