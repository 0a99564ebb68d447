"""Passing requests and WebSockets to the server, and its answers and failures back."""

import asyncio
import logging
import math
import re
import secrets
import ssl
import threading
import time
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from contextlib import (
    AbstractContextManager,
    asynccontextmanager,
    contextmanager,
    nullcontext,
    suppress,
)
from typing import Any
from urllib.parse import unquote_to_bytes

import httpx
from cachetools import FIFOCache
from starlette.types import Send

from segue.errors import ServerError
from segue.servers.relay.protocol import Call, Headers, label_of

TIMEOUT = 30.0
"""Seconds for which a server may say nothing. An event stream may be silent for ever."""

_STALL_SECONDS = 5.0
"""A listener who has waited so long for sound may press Next for that reason alone."""

_AHEAD_SECONDS = 600
"""Apps fetch a song before it begins."""

_MOST_REMEMBERED = 1000
_LONGEST_WAIT = 120.0

# A server may trust this machine to say who is calling, in a header that its owner names. So only
# what apps are known to need goes through.
_PASSED = re.compile(
    rb"accept(-charset|-encoding|-language)?|access-control-request-(headers|method)"
    rb"|authorization|cache-control|content-(disposition|encoding|length|range|type)|cookie"
    rb"|icy-metadata|if-[a-z-]+|last-event-id|origin|pragma|range|referer|user-agent"
    rb"|sec-websocket-[a-z]+|x-(csrf|xsrf)-token|x-requested-with"
    rb"|x-nd-(authorization|client-unique-id)|x-emby-(authorization|token)|x-mediabrowser-token"
)
_HOP_BY_HOP = {
    *(b"alt-svc", b"connection", b"keep-alive", b"proxy-authenticate", b"proxy-connection"),
    *(b"strict-transport-security", b"te", b"trailer", b"transfer-encoding", b"upgrade"),
}
# Some servers decode twice, take a backslash for a slash, or drop what follows a semicolon.
_CLIMBS = re.compile(rb"(^|[/\\])\.\.?\s*($|[/\\;?#\0])")

_UPGRADE = [(b"connection", b"upgrade"), (b"upgrade", b"websocket")]
_PIECE = 65536

_log = logging.getLogger(__name__)

Waiting = Callable[[], AbstractContextManager[object]]

# To leave an answer unfinished is how ASGI drops a connection, and no fault to be logged.
logging.getLogger("uvicorn.error").addFilter(
    lambda record: (
        "without completing response" not in str(record.msg)
        and "without starting response" not in str(record.msg)
    )
)


class Upstream:
    """The way to the one server: what of a request may go there, and what comes back.

    A bare transport keeps no cookies, follows no redirect, uses no proxy and logs no address.
    """

    def __init__(self, url: str, tls: ssl.SSLContext) -> None:
        self._url = httpx.URL(url)
        self.base = self._url.raw_path.rstrip(b"/")
        limits = httpx.Limits(
            max_connections=None, max_keepalive_connections=20, keepalive_expiry=1
        )
        self._transport = httpx.AsyncHTTPTransport(verify=tls, limits=limits)
        self._waits: dict[asyncio.Timeout, tuple[float, float]] = {}
        self._via = b"1.1 segue-" + secrets.token_hex(4).encode()

    def path(self, raw_path: bytes) -> bytes | None:
        """Return where a path leads on the server, or None if it could lead anywhere else.

        An app may give the server's base path or leave it out. The server's own pages give it.
        """
        if not raw_path.startswith(b"/") or b"#" in raw_path:
            return None
        if _CLIMBS.search(unquote_to_bytes(unquote_to_bytes(raw_path))):
            return None
        is_based = (raw_path + b"/").startswith(self.base + b"/")
        return raw_path if is_based else self.base + raw_path

    def has_passed(self, headers: Headers) -> bool:
        """Whether a request came from this very relay, which then has its server's address."""
        return any(name == b"via" and self._via in value for name, value in headers)

    def request_headers(self, headers: Headers, peer: str) -> Headers:
        given = dict(headers)
        is_secure = given.get(b"x-forwarded-proto") == b"https"
        is_chunked = b"transfer-encoding" in given
        return [
            *(
                (name, value)
                for name, value in _end_to_end(headers)
                if _PASSED.fullmatch(name) and not (is_chunked and name == b"content-length")
            ),
            (b"via", self._via),
            (b"x-forwarded-for", peer.encode()),
            # So that the links in the server's answers lead to the relay.
            (b"x-forwarded-host", given.get(b"host", self._url.netloc)),
            (b"x-forwarded-proto", b"https" if is_secure else b"http"),
        ]

    def response_headers(self, response: httpx.Response) -> Headers:
        headers = _end_to_end((name.lower(), value) for name, value in response.headers.raw)
        is_chunked = "transfer-encoding" in response.headers
        return [
            (name, self._relative(value) if name in (b"location", b"content-location") else value)
            for name, value in headers
            if not (is_chunked and name == b"content-length")
        ]

    async def send(
        self, method: str, target: bytes, headers: Headers, body: bytes | AsyncIterable[bytes]
    ) -> httpx.Response:
        """Return the answer as soon as its headers have come. The caller closes it."""
        extensions = {"target": target}  # As it is: httpx would spell it anew.
        request = httpx.Request(
            method, self._url, headers=headers, content=body or None, extensions=extensions
        )
        began, outcome = time.monotonic(), "no answer"
        try:
            response = await self._transport.handle_async_request(request)
            outcome = f"HTTP {response.status_code}"
        except (httpx.HTTPError, ssl.SSLError) as error:
            outcome = type(error).__name__
            raise
        finally:
            label, milliseconds = label_of(target, self.base), 1000 * (time.monotonic() - began)
            _log.debug("%s %s to the server: %s in %.0f ms", method, label, outcome, milliseconds)
        now = asyncio.get_running_loop().time()
        for timeout, (seconds, latest) in self._waits.items():
            if not timeout.expired():
                timeout.reschedule(min(now + seconds, latest))
        return response

    @contextmanager
    def extended_by_answers(self, timeout: asyncio.Timeout, seconds: float) -> Iterator[None]:
        """Begin a time-out anew with each answer to anyone: such a server is busy, not hung."""
        self._waits[timeout] = seconds, asyncio.get_running_loop().time() + _LONGEST_WAIT
        try:
            yield
        finally:
            del self._waits[timeout]

    async def close(self) -> None:
        await self._transport.aclose()

    def _relative(self, location: bytes) -> bytes:
        """Keep a redirect within the server on the relay."""
        origin = self._url.raw_scheme + b"://" + self._url.netloc + b"/"
        if location.lower().startswith(origin):
            return b"/" + location[len(origin) :].lstrip(b"/\\")
        return location


def _end_to_end(headers: Iterable[tuple[bytes, bytes]]) -> Headers:
    headers = list(headers)
    listed = b",".join(value for name, value in headers if name == b"connection")
    dropped = _HOP_BY_HOP | {name.strip() for name in listed.lower().split(b",")}
    return [(name, value) for name, value in headers if name not in dropped]


class HangError(ServerError):
    """The server gave no answer in time."""


@asynccontextmanager
async def server_errors(seconds: float | None) -> AsyncIterator[asyncio.Timeout]:
    """Turn failures and a time-out into ServerError, with no address: any caller may read it."""
    try:
        async with asyncio.timeout(seconds) as timeout:
            yield timeout
    except TimeoutError:
        raise HangError("Segue's relay got no answer from the music server in time.") from None
    except httpx.ConnectError as error:
        is_tls = "SSL" in str(error) or isinstance(error.__cause__, ssl.SSLError)
        advice = "Check its certificate" if is_tls else "Check that it is running"
        raise ServerError(f"Segue's relay cannot reach the music server. {advice}.") from None
    except (httpx.HTTPError, ssl.SSLError):
        raise ServerError("The music server broke off its answer to Segue's relay.") from None


class Outages:
    """Which songs and reports the server has failed. Safe to share between threads.

    They go by user, as they name themselves, so that one's trouble costs no other a verdict.
    """

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._failed = FIFOCache[tuple[str, str], float](_MOST_REMEMBERED)
        self._lock = threading.Lock()
        self._waiting: dict[object, tuple[tuple[str, str], float]] = {}

    def note(self, user: str, song: str = "") -> None:
        """Note that a song's stream has failed, or with no song, a report."""
        with self._lock:
            self._failed[_key(user, song)] = self._clock()

    @contextmanager
    def waiting(self, user: str, song: str) -> Iterator[None]:
        """Time a wait for a part of a song, and note a long one as a failure."""
        began = self._clock()
        self._waiting[wait := object()] = _key(user, song), began
        try:
            yield
        finally:
            del self._waiting[wait]
            if self._clock() - began > _STALL_SECONDS:
                self.note(user, song)

    def disturbed(self, user: str, song: str, began: float) -> bool:
        """Whether a song may have been left, or its end missed, through the server's fault."""
        key, stalled = _key(user, song), self._clock() - _STALL_SECONDS
        with self._lock:
            report, stream = (self._failed.get(it, -math.inf) for it in (_key(user, ""), key))
        return (
            report >= began
            or stream >= began - _AHEAD_SECONDS
            or any(its == key and since < stalled for its, since in list(self._waiting.values()))
        )


def _key(user: str, song: str) -> tuple[str, str]:
    return user[:100], song[:100]


class ProxyRequest:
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
            async with server_errors(TIMEOUT) as timeout:
                if isinstance(body := call.body(), bytes):
                    self._uploaded.set()
                else:
                    body = self._upload(body, timeout)
                # An upload is timed by its own progress.
                is_small = self._uploaded.is_set()
                with upstream.extended_by_answers(timeout, TIMEOUT) if is_small else nullcontext():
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
            timeout.reschedule(asyncio.get_running_loop().time() + TIMEOUT)
            yield chunk
        self._uploaded.set()

    async def _download(self, response: httpx.Response, send: Send) -> None:
        """Pass the body on as it is. To send waits while the app is behind, so none piles up."""
        is_events = response.headers.get("content-type", "").startswith("text/event-stream")
        chunks = response.aiter_raw()
        while True:
            with self._waiting():
                async with server_errors(None if is_events else TIMEOUT):
                    chunk = await anext(chunks, None)
            if chunk is None:
                return
            await send({"type": "http.response.body", "body": chunk, "more_body": True})

    async def _hangup(self) -> None:
        await self._uploaded.wait()  # Until then, what comes from the app is its body.
        while (await self._call.request.receive())["type"] != "http.disconnect":
            pass


class Tunnel(asyncio.StreamReaderProtocol):
    """Passes a WebSocket through as bytes. Uvicorn hands such a connection to a protocol class."""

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
            async with server_errors(TIMEOUT):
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
