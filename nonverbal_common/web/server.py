"""A page on a port, and the links that lead to it."""

import io
import ipaddress
import signal
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import segno
import uvicorn
from fastapi import APIRouter, FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles

from nonverbal_common.errors import NonverbalError, explain
from nonverbal_common.web.guard import Guard, stored_token
from nonverbal_common.web.settings import PageSettings


def make_app(routes: APIRouter, static: Path, guard: Guard) -> FastAPI:
    """A page's routes and files, and the shared files under /common, all behind the guard."""
    app = FastAPI(openapi_url=None)
    app.middleware("http")(guard)
    app.add_exception_handler(NonverbalError, lambda _, error: PlainTextResponse(str(error), 409))
    app.add_exception_handler(
        RequestValidationError, lambda _, error: PlainTextResponse(explain(error), 409)
    )
    app.include_router(routes)

    @app.get("/common/qr.svg")
    def qr_code() -> Response:
        if not guard.token:  # only this machine can open the page
            return Response(status_code=204)
        picture = io.BytesIO()
        segno.make_qr(_links(guard)[0]).save(picture, kind="svg", scale=6, light="white")
        return Response(picture.getvalue(), media_type="image/svg+xml")

    app.mount("/common", StaticFiles(directory=Path(__file__).with_name("static")))
    app.mount("/", StaticFiles(directory=static, html=True))
    return app


class PageServer:
    """It holds its port from the moment it is made.

    Each `token_name` has its own token, so the link to one page does not open another.
    """

    def __init__(
        self, routes: APIRouter, static: Path, settings: PageSettings, *, token_name: str
    ) -> None:
        try:
            self._socket = socket.create_server((settings.host, settings.port))
        except OSError as error:
            cause = str(error.strerror).partition(" (while")[0]
            raise NonverbalError(
                f"cannot serve the page on {settings.host}:{settings.port}: {cause}."
                " Set another host or port"
            ) from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = self._socket.getsockname()
        self._guard = Guard(address, port, "" if _is_local(address) else stored_token(token_name))
        app = make_app(routes, static, self._guard)
        self._server = uvicorn.Server(
            uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=2)
        )
        self._thread = threading.Thread(target=self._server.run, args=[[self._socket]], daemon=True)

    @property
    def links(self) -> list[str]:
        """Those that other devices can open come first."""
        return _links(self._guard)

    @property
    def address(self) -> str:
        """The first link without its token, for places that anyone can read."""
        return self.links[0].partition("?")[0]

    @property
    def qr_code(self) -> str:
        """The first link, drawn in text for a terminal. Empty if only this machine can open it."""
        drawing = io.StringIO()
        if self._guard.token:
            segno.make_qr(self.links[0]).terminal(drawing, compact=True, border=2)
        return drawing.getvalue()

    def start(self) -> None:
        """Answer in a thread, until `stop`."""
        self._thread.start()

    def stop(self) -> None:
        self._server.should_exit = True
        self._thread.join()

    def run_as_command(self) -> None:
        """Print the links, and answer until Ctrl-C or SIGTERM."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            print(f"{self.qr_code}Open this in a browser. Ctrl-C ends it.", file=sys.stderr)
            print(*self.links, sep="\n", flush=True)
            self._server.run([self._socket])


def _is_local(address: str) -> bool:
    return ipaddress.ip_address(address).is_loopback


def _links(guard: Guard) -> list[str]:
    addresses = [guard.address]
    if guard.address == "0.0.0.0":
        entries = (entry for entries in psutil.net_if_addrs().values() for entry in entries)
        addresses = [entry.address for entry in entries if entry.family == socket.AF_INET]
    query = f"?token={guard.token}" if guard.token else ""
    return [f"http://{host}:{guard.port}/{query}" for host in sorted(addresses, key=_is_local)]
