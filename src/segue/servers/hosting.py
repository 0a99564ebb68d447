"""Running an application beside the player."""

import asyncio
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from starlette.types import ASGIApp


class _Uvicorn(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # An app keeps a song's connection open for as long as the song plays.
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)


@contextmanager
def hosted(app: ASGIApp, listening: socket.socket, ws: Any = "none") -> Iterator[None]:
    """Serve in a thread with a loop of its own, so that the player never holds up a stream."""
    config = uvicorn.Config(
        app,
        ws=ws,
        lifespan="on",
        http="h11",
        log_level="error",
        access_log=False,  # A Subsonic address holds the login.
        proxy_headers=False,
        server_header=False,
        date_header=False,
    )
    server = _Uvicorn(config)
    thread = threading.Thread(target=asyncio.run, args=[server.serve([listening])], daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(5)  # A server that hangs must not keep Segue from ending.
