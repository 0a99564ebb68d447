"""Serving a library until Ctrl-C."""

import ipaddress
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module

import uvicorn

from segue.errors import InputError
from segue.library import Library
from segue.web.access import Access, stored_token
from segue.web.app import create_app
from segue.web.running import announced
from segue.web.services import Services

USUAL_PORT = 7348


class _Uvicorn(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # A browser keeps a song's connection open for as long as the song plays.
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)


class Server:
    """It takes connections from the start, and answers them once it is `run`."""

    def __init__(self, library: Library, host: str, listening: socket.socket) -> None:
        self.services = Services(library, Access(stored_token(library.folder)), self.stop)
        self._socket = listening
        name, self.port = listening.getsockname()[:2]
        if ipaddress.ip_address(name).is_unspecified:
            name = "::1" if ":" in name else "127.0.0.1"
        self.address = f"[{name}]:{self.port}" if ":" in name else f"{name}:{self.port}"
        self.link = f"http://{self.address}/?token={self.services.access.token}"
        config = uvicorn.Config(
            create_app(self.services, host),
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
        )
        self._uvicorn = _Uvicorn(config)

    def run(self) -> None:
        # Measuring loudness needs this, and the first song should not wait for it.
        threading.Thread(target=import_module, args=["scipy.signal"], daemon=True).start()
        self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


@contextmanager
def serving(library: Library, host: str, port: int | None) -> Iterator[Server]:
    """Yield a server. With no port it takes the usual one, or if that is taken, a free one."""
    with _listen(host, port) as listening:
        server = Server(library, host, listening)
        with closing(server.services), announced(library, server.address):
            yield server


def _listen(host: str, port: int | None) -> socket.socket:
    if not host.strip():  # Most likely an unset shell variable, and not every network.
        raise InputError("The host is empty. Leave out --host to serve this computer alone.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listening = socket.create_server(
            (host, USUAL_PORT if port is None else port), family=family
        )
    except (OSError, TypeError) as error:
        if port is None:
            return _listen(host, 0)
        number = getattr(error, "errno", None) or 0
        why = os.strerror(number).lower() if number > 0 else "there is no such host"
        raise InputError(f"Cannot listen on {host}, port {port}: {why}.") from error
    # Otherwise each answer's body waits 40 ms for its headers to be acknowledged.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
