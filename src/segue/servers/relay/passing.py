"""Passing a request to the server and its answer back, a piece at a time."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, nullcontext

import httpx
from starlette.types import Send

from segue.errors import ServerError
from segue.servers.relay.call import Call
from segue.servers.relay.failures import explained
from segue.servers.relay.upstream import Upstream

PATIENCE = 30.0
"""Seconds for which a server may say nothing. An event stream may be silent for ever."""

Waiting = Callable[[], AbstractContextManager[object]]

# To leave an answer unfinished is how ASGI drops a connection, and no fault to be logged.
logging.getLogger("uvicorn.error").addFilter(
    lambda record: (
        "without completing response" not in str(record.msg)
        and "without starting response" not in str(record.msg)
    )
)


class Passage:
    """One request on its way. `waiting` is entered for each wait on the server."""

    def __init__(self, upstream: Upstream, call: Call, waiting: Waiting = nullcontext) -> None:
        self._upstream, self._call, self._waiting = upstream, call, waiting
        self._uploaded = asyncio.Event()
        self.response: httpx.Response | None = None
        """Once there is one, the app has its headers, and can be told no error."""

    async def run(self, send: Send) -> None:
        """Go on until the answer is whole or the app hangs up. Raise ServerError."""
        passing, hangup = asyncio.create_task(self._pass(send)), asyncio.create_task(self._hangup())
        try:
            await asyncio.wait([passing, hangup], return_when=asyncio.FIRST_COMPLETED)
            if passing.done():
                passing.result()
        finally:
            passing.cancel()
            hangup.cancel()
            await asyncio.gather(passing, hangup, return_exceptions=True)

    async def _pass(self, send: Send) -> None:
        call, upstream = self._call, self._upstream
        headers = upstream.request_headers(call.headers, call.peer)
        with self._waiting():
            async with explained(PATIENCE) as timeout:
                if isinstance(body := call.body(), bytes):
                    self._uploaded.set()
                else:
                    body = self._upload(body, timeout)
                # An upload is timed by its own progress.
                is_small = self._uploaded.is_set()
                with upstream.while_it_answers(timeout, PATIENCE) if is_small else nullcontext():
                    response = await upstream.send(call.method, call.target, headers, body)
        try:
            if not 200 <= response.status_code < 600:
                raise ServerError("The music server gave an answer that is not HTTP.")
            self.response = response
            self._uploaded.set()
            start = {"status": response.status_code, "headers": upstream.response_headers(response)}
            await send({"type": "http.response.start", **start})
            await self._download(response, send)
        finally:
            await asyncio.shield(response.aclose())
        await send({"type": "http.response.body"})

    async def _upload(
        self, chunks: AsyncIterator[bytes], timeout: asyncio.Timeout
    ) -> AsyncIterator[bytes]:
        async for chunk in chunks:
            timeout.reschedule(asyncio.get_running_loop().time() + PATIENCE)
            yield chunk
        self._uploaded.set()

    async def _download(self, response: httpx.Response, send: Send) -> None:
        """Nothing is unpacked. To send waits while the app is behind, so nothing piles up."""
        is_events = response.headers.get("content-type", "").startswith("text/event-stream")
        chunks = response.aiter_raw()
        while True:
            with self._waiting():
                async with explained(None if is_events else PATIENCE):
                    chunk = await anext(chunks, None)
            if chunk is None:
                return
            await send({"type": "http.response.body", "body": chunk, "more_body": True})

    async def _hangup(self) -> None:
        await self._uploaded.wait()  # Until then, what comes from the app is its body.
        while (await self._call.request.receive())["type"] != "http.disconnect":
            pass
