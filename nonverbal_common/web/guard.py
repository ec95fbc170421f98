"""Who may use the page: this machine's browser, or whoever has the link, and never another site."""

import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

from nonverbal_common.documents import Document
from nonverbal_common.storage import data_folder

MAX_BODY_BYTES = 1_000_000
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; media-src blob:; base-uri 'none'; form-action 'none';"
        " frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Token(Document):
    FORMAT: ClassVar[str] = "page token"

    token: str


def stored_token(name: str) -> str:
    """The user's token. It outlives the server, so that an open page works on after a restart."""
    path = data_folder("page") / f"{name}.json"
    if not path.exists():
        with suppress(OSError):  # saving meets it too, and reports it
            path.parent.mkdir(parents=True, exist_ok=True)
            path.parent.chmod(0o700)
        Token(token=secrets.token_hex(8)).save(path)
    return Token.load(path).token


def set_cookie(response: Response, name: str, value: str) -> None:
    """For this site alone, and for a year, so that it outlasts a closed browser."""
    response.set_cookie(name, value, max_age=365 * 24 * 3600, httponly=True, samesite="strict")


@dataclass(frozen=True)
class Guard:
    """Middleware. With no `token` the page is on the loopback `address`."""

    address: str
    port: int
    token: str

    async def __call__(
        self, request: Request, serve: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        refusal = self._refuse_stranger(request) or _refuse_post(request)
        response = refusal or await serve(request)
        if self.token and not refusal and "token" in request.query_params:
            set_cookie(response, self._cookie, self.token)
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    @property
    def _cookie(self) -> str:
        return f"nonverbal_hri_{self.port}"  # browsers share cookies among a host's ports

    def _refuse_stranger(self, request: Request) -> Response | None:
        if self.token:
            given = request.query_params.get("token") or request.cookies.get(self._cookie, "")
            if not secrets.compare_digest(given.encode(), self.token.encode()):
                return PlainTextResponse("Open the whole link that the server printed.", 403)
        # Another site can point a name of its own at the loopback address.
        elif request.url.hostname not in ("localhost", "127.0.0.1", self.address):
            return PlainTextResponse("Open this page as localhost.", 403)
        return None


def _refuse_post(request: Request) -> Response | None:
    if request.method in ("GET", "HEAD"):
        return None
    headers = request.headers
    if "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host"):
        return PlainTextResponse("Other sites cannot post here.", 403)
    if headers.get("content-type", "").partition(";")[0] != "application/json":
        return PlainTextResponse("Send JSON.", 415)
    if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return PlainTextResponse(f"Send at most {MAX_BODY_BYTES:,} bytes, with their length.", 413)
    return None
