"""WebSockets, passed through as bytes. Uvicorn hands such a connection to a protocol class."""

import asyncio
from contextlib import suppress
from typing import Any

import httpx

from segue.errors import ServerError
from segue.servers.relay import passing
from segue.servers.relay.failures import explained
from segue.servers.relay.upstream import Upstream

_UPGRADE = [(b"connection", b"upgrade"), (b"upgrade", b"websocket")]
_PIECE = 65536


class Tunnel(asyncio.StreamReaderProtocol):
    def __init__(self, upstream: Upstream, **_uvicorn: Any) -> None:
        self._upstream, self._reader = upstream, asyncio.StreamReader()  # It is held weakly.
        super().__init__(self._reader, self._serve)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError, asyncio.CancelledError):
                await self._open(reader, writer)
        finally:
            writer.close()

    async def _open(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # Uvicorn has checked the request, and gives it in one piece and in one spelling.
        first, *lines = (await reader.read(2 * _PIECE)).split(b"\r\n")[:-2]
        fields = (line.partition(b": ") for line in lines)
        given = [(name, value) for name, _, value in fields if name != b"content-length"]
        upstream, (raw_path, mark, query) = self._upstream, first.split()[1].partition(b"?")
        if not (path := upstream.path(raw_path)) or upstream.has_passed(given):
            return writer.write(_head(400))
        headers = upstream.request_headers(given, writer.get_extra_info("peername")[0])
        try:
            async with explained(passing.PATIENCE):
                response = await upstream.send("GET", path + mark + query, headers + _UPGRADE, b"")
        except ServerError:
            return writer.write(_head(502))
        try:
            if response.status_code != 101:
                return writer.write(_head(response.status_code))
            writer.write(_head(101, upstream.response_headers(response) + _UPGRADE))
            await _join(reader, writer, response.extensions["network_stream"])
        finally:
            await response.aclose()


async def _join(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, server: Any) -> None:
    """Copy both ways until either side ends."""

    async def up() -> None:
        while data := await reader.read(_PIECE):
            await server.write(data)

    async def down() -> None:
        while data := await server.read(_PIECE):
            writer.write(data)
            await writer.drain()

    tasks = [asyncio.create_task(up()), asyncio.create_task(down())]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _head(status: int, headers: list[tuple[bytes, bytes]] | None = None) -> bytes:
    lines = [f"HTTP/1.1 {status} {httpx.codes.get_reason_phrase(status)}".encode()]
    lines += map(b": ".join, headers or [(b"content-length", b"0"), (b"connection", b"close")])
    return b"\r\n".join([*lines, b"", b""])
