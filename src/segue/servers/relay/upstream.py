"""The way to the one server: what of a request may go there, and what of its answer comes back."""

import asyncio
import re
import secrets
import ssl
from collections.abc import AsyncIterable, Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import unquote_to_bytes

import httpx

Headers = list[tuple[bytes, bytes]]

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


class Upstream:
    """A bare transport keeps no cookies, follows no redirect, uses no proxy and logs no address."""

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
        response = await self._transport.handle_async_request(request)
        now = asyncio.get_running_loop().time()
        for timeout, (seconds, latest) in self._waits.items():
            if not timeout.expired():
                timeout.reschedule(min(now + seconds, latest))
        return response

    @contextmanager
    def while_it_answers(self, timeout: asyncio.Timeout, seconds: float) -> Iterator[None]:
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
