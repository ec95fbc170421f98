"""The page on a port, and the links that lead to it."""

import ipaddress
import signal
import socket
import sys
from contextlib import suppress

import psutil
import uvicorn

from audio_expression.page.app import make_app
from audio_expression.page.guard import Guard, stored_token
from audio_expression.page.screens import Flow
from audio_expression.page.settings import PageSettings
from nonverbal_common.errors import NonverbalError


class PageServer:
    """It holds its port from the moment it is made, and answers while `run` runs."""

    def __init__(self, flow: Flow, settings: PageSettings) -> None:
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
        is_local = ipaddress.ip_address(address).is_loopback
        self._guard = Guard(address, port, "" if is_local else stored_token())
        app = make_app(flow, self._guard)
        self._server = uvicorn.Server(
            uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=2)
        )

    @property
    def links(self) -> list[str]:
        guard = self._guard
        addresses = _own_addresses() if guard.address == "0.0.0.0" else [guard.address]
        query = f"?token={guard.token}" if guard.token else ""
        return [f"http://{address}:{guard.port}/{query}" for address in addresses]

    def run(self) -> None:
        self._server.run([self._socket])

    def stop(self) -> None:
        """Make `run` return, from any thread."""
        self._server.should_exit = True

    def run_as_command(self) -> None:
        """Print the links, and answer until Ctrl-C or SIGTERM."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            print("Open this in a browser. Ctrl-C ends it, and loses no answer.", file=sys.stderr)
            print(*self.links, sep="\n", flush=True)
            self.run()


def _own_addresses() -> list[str]:
    """Those that other devices can reach come first."""
    addresses = [
        entry.address
        for entries in psutil.net_if_addrs().values()
        for entry in entries
        if entry.family == socket.AF_INET
    ]
    return sorted(addresses, key=lambda address: ipaddress.ip_address(address).is_loopback)
