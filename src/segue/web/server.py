"""Serving a library until Ctrl-C."""

import ipaddress
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module

from segue.errors import InputError
from segue.jobs import JobRunner
from segue.library import Library
from segue.servers.sockets import HttpServer, listen
from segue.web.app import create_app
from segue.web.client import announced, running_address, stored_token
from segue.web.guard import Access
from segue.web.phone import LanListener
from segue.web.services import Services

log = logging.getLogger(__name__)

USUAL_PORT = 7348


class PlayerServer(HttpServer):
    """The page's server. It takes connections from the start, and answers them once it is `run`."""

    def __init__(
        self, library: Library, jobs: JobRunner, host: str, listening: socket.socket
    ) -> None:
        name, self.port = listening.getsockname()[:2]
        phone = LanListener(name, self.port, lambda host: create_app(self.services, host))
        access = Access(stored_token(library.folder))
        self.services: Services = Services(library, jobs, access, phone, self.stop)
        self._socket = listening
        if ipaddress.ip_address(name).is_unspecified:
            name = "::1" if ":" in name else "127.0.0.1"
        self.address = f"[{name}]:{self.port}" if ":" in name else f"{name}:{self.port}"
        self.link = f"http://{self.address}/?token={access.token}"
        super().__init__(create_app(self.services, host))

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        # Measuring loudness needs this, and the first song should not wait for it.
        threading.Thread(target=import_module, args=["scipy.signal"], daemon=True).start()
        super().run(sockets or [self._socket])

    def stop(self) -> None:
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self.services.phone.shut()
        await super().shutdown(sockets)


@contextmanager
def serving(
    library: Library, host: str, port: int | None, jobs: JobRunner | None = None
) -> Iterator[PlayerServer]:
    """Yield a server. With no port it takes the usual one, or if that is taken, a free one.

    `jobs` is a runner to share. Its jobs are stopped when the server ends.
    """
    if not host.strip():  # Most likely an unset shell variable, and not every network.
        raise InputError("The host is empty. Leave out --host to serve this computer alone.")
    if other := running_address(library):
        log.warning(
            "This library's player is already running at http://%s/, which segue play opens."
            " Starting a second one.",
            other,
        )
    with listen(host, USUAL_PORT if port is None else port, or_any=port is None) as listening:
        server = PlayerServer(library, jobs or JobRunner(library.folder), host, listening)
        with closing(server.services), announced(library, server.address):
            yield server
