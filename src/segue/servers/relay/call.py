"""A request to the relay, and what it asks in Subsonic's terms."""

import re
from collections.abc import AsyncIterator
from urllib.parse import parse_qs

from starlette.requests import Request

from segue.servers.apps import MOST_SONGS
from segue.servers.relay.upstream import Headers

LARGEST_FORM = 1_000_000
"""In bytes. A larger one is passed on unread."""

_REST = re.compile(rb"/rest/(\w+)(\.view)?")


class Call:
    """`name` is in lower case, and empty for a request that is not Subsonic's."""

    def __init__(self, request: Request, path: bytes, base: bytes, at: float) -> None:
        self.request, self.at, self.method = request, at, request.method
        query: bytes = request.scope["query_string"]
        self.target = path + b"?" + query if query else path
        self.headers: Headers = request.scope["headers"]
        self.peer = request.client.host if request.client else ""
        rest = _REST.fullmatch(path[len(base) :])
        self.name = rest[1].decode().lower() if rest else ""
        self.suffix = "2" if self.name.endswith("2") else ""
        """A call that ends in 2 goes by tags, and its twin by folders."""

        self.parameters = _parsed(query)
        self.is_read = True
        """Whether `parameters` holds them all."""

        self._chunks, self._head = request.stream(), b""
        self._has_more = bool({b"content-length", b"transfer-encoding"} & dict(self.headers).keys())

    async def read_form(self) -> None:
        kind = self.request.headers.get("content-type", "").lower()
        if not (self.name and self._has_more):
            return
        if not kind.startswith("application/x-www-form-urlencoded"):
            self.is_read = self.request.headers.get("content-length") == "0"
            return
        head = bytearray()
        async for chunk in self._chunks:
            head += chunk
            if len(head) > LARGEST_FORM:
                self._head, self.is_read = bytes(head), False
                return
        self._head, self._has_more = bytes(head), False
        for name, values in _parsed(self._head).items():
            self.parameters.setdefault(name, []).extend(values)

    def body(self) -> bytes | AsyncIterator[bytes]:
        return self._rest() if self._has_more else self._head

    def get(self, name: str, default: str = "") -> str:
        return self.parameters.get(name, [default])[0]

    def number(self, name: str, default: float) -> float:
        """Return a parameter that is not negative, or raise ValueError."""
        if not 0 <= (value := float(self.get(name) or default)) < 2**63:
            raise ValueError(name)
        return value

    def count(self, default: int) -> int:
        return min(int(self.number("count", default)), MOST_SONGS)

    async def _rest(self) -> AsyncIterator[bytes]:
        yield self._head
        async for chunk in self._chunks:
            yield chunk


def _parsed(form: bytes) -> dict[str, list[str]]:
    return parse_qs(form.decode(errors="replace"), keep_blank_values=True)
