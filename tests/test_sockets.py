import asyncio
import socket
from contextlib import suppress

import pytest
from starlette.responses import PlainTextResponse

from segue.servers.sockets import HttpServer, listen


async def answer_after_shutdown(turns):
    """Connect so many turns of the loop before the server shuts down, and ask afterwards."""
    server, listening = HttpServer(PlainTextResponse("Still here")), listen("127.0.0.1", 0)
    server.force_exit = True

    async def connect_late():
        client.connect(listening.getsockname())
        for _ in range(turns):
            await asyncio.sleep(0)

    server.main_loop = connect_late
    with socket.socket() as client:
        await server.serve([listening])
        with suppress(OSError):
            client.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
            await asyncio.sleep(0.2)
            client.setblocking(False)
            return client.recv(1000)
    return b""


@pytest.mark.parametrize("turns", range(6))
def test_a_connection_made_just_as_the_server_shuts_down_is_not_answered(turns):
    assert asyncio.run(answer_after_shutdown(turns)) == b""
