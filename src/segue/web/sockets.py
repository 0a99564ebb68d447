"""Listening at an address, and answering there."""

import os
import socket

import uvicorn
from starlette.types import ASGIApp

from segue.errors import InputError


class HttpServer(uvicorn.Server):
    def __init__(self, app: ASGIApp) -> None:
        config = uvicorn.Config(
            app,
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # A browser keeps a song's connection open for as long as the song plays.
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)


def listen(host: str, port: int, *, or_any: bool = False) -> socket.socket:
    """With `or_any`, a free port will do if that one is taken."""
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
