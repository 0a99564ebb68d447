"""Listening at an address, and answering there."""

import asyncio
import logging
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from segue.errors import InputError
from segue.reports import log_fault

log = logging.getLogger(__name__)


class _UvicornLog(logging.Handler):
    """Passes uvicorn's messages to Segue's log. They include any error that a route raises."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info:  # uvicorn logs an exception while it handles it.
            log_fault(log, "Could not answer a request.")
        else:
            # Its warnings are of clients' mistakes, which the owner can do nothing about.
            level = logging.ERROR if record.levelno >= logging.ERROR else logging.INFO
            log.log(level, "%s", record.getMessage().strip())


class HttpServer(uvicorn.Server):
    """uvicorn with Segue's settings. It cuts its connections off when it stops."""

    def __init__(self, app: ASGIApp, **options: Any) -> None:
        usual: dict[str, Any] = {
            "log_config": None,
            "log_level": "warning",  # At "info" it names the address of each WebSocket.
            "access_log": False,  # An address may hold a token or a login.
            "lifespan": "off",
            "ws": "none",
            "proxy_headers": False,
            "server_header": False,
        }
        logger = logging.getLogger("uvicorn")
        logger.handlers, logger.propagate = [_UvicornLog()], False
        super().__init__(uvicorn.Config(app, **usual | options))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:
            server.close()
        await asyncio.sleep(0.01)  # A connection is listed a moment after it is accepted.
        # A player keeps a song's connection open for as long as the song plays.
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)


@contextmanager
def hosted(app: ASGIApp, listening: socket.socket, ws: Any = "none") -> Iterator[None]:
    """Serve in a thread with a loop of its own, so that the player never holds up a stream."""
    server = HttpServer(app, ws=ws, lifespan="on", http="h11", date_header=False)
    thread = threading.Thread(target=asyncio.run, args=[server.serve([listening])], daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(5)  # A server that hangs must not keep Segue from ending.


def listen(host: str, port: int, *, or_any: bool = False) -> socket.socket:
    """Return a listening socket. With `or_any`, a free port will do if that one is taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listening = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        if or_any:
            return listen(host, 0)
        number = getattr(error, "errno", None) or 0
        why = os.strerror(number).lower() if number > 0 else "there is no such host"
        raise InputError(f"Cannot listen on {host}, port {port}: {why}.") from error
    # Otherwise each answer's body waits 40 ms for its headers to be acknowledged.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
