"""Subsonic's calls, and its answers in XML and JSON.

Segue asks the server in the app's own format and rearranges what comes back. So each song reaches
the app just as the server would have described it to that user.
"""

import json
import math
import re
from collections.abc import AsyncIterator, Iterable
from importlib.metadata import version
from typing import Any, Self
from urllib.parse import parse_qs
from xml.etree import ElementTree

from starlette.requests import Request
from starlette.responses import Response

from segue.servers.apps import MOST_SONGS

Headers = list[tuple[bytes, bytes]]

LOGIN_PARAMETERS = "u", "p", "t", "s", "jwt", "apiKey"

LARGEST_FORM = 1_000_000
"""In bytes. A larger one is passed on unread."""

_REST = re.compile(rb"/rest/(\w+)(\.view)?")
_FIRST_FOLDER = re.compile(rb"/[A-Za-z]{0,20}(?=/|$)")
_ROOT, _NAMESPACE = "subsonic-response", "http://subsonic.org/restapi"
_VERSION = version("segue")
_CALLBACK = re.compile(r"[A-Za-z_$][\w$.]{0,100}", re.ASCII)


class DeclinedError(Exception):
    """Segue leaves a call to the server. The message says why, and quotes nothing of the call."""


class BadCallError(DeclinedError):
    """A parameter is missing or makes no sense. The server will tell the app so."""


class Call:
    """A request to the relay. `name` is in lower case, and empty if it is not Subsonic's."""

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

        self.label = label_of(path, base)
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

    @property
    def callback(self) -> str:
        """The function that a JSONP answer must call."""
        return self.get("callback") if self.get("f") == "jsonp" else ""

    def body(self) -> bytes | AsyncIterator[bytes]:
        return self._rest() if self._has_more else self._head

    def get(self, name: str, default: str = "") -> str:
        return self.parameters.get(name, [default])[0]

    def required(self, name: str) -> list[str]:
        """Return the values of a parameter, or raise BadCallError."""
        if name not in self.parameters:
            raise BadCallError(f"it has no {name}")
        return self.parameters[name]

    def number(self, name: str, default: float) -> float:
        """Return a parameter that is not negative, or raise BadCallError."""
        return parse_number(name, self.get(name), default)

    def secrets(self) -> list[str]:
        """Return what may be a login, to keep it out of the log."""
        found = [each for name in LOGIN_PARAMETERS[1:] for each in self.parameters.get(name, [])]
        for name, value in self.request.headers.items():
            if re.search("authorization|cookie|token", name):
                found += [value, *re.findall(r'[^\s=;,"]{8,}', value)]
        return [each.removeprefix("enc:") for each in found]

    def count(self, default: int) -> int:
        return min(int(self.number("count", default)), MOST_SONGS)

    async def _rest(self) -> AsyncIterator[bytes]:
        yield self._head
        async for chunk in self._chunks:
            yield chunk


def parse_number(name: str, text: str, default: float = 0) -> float:
    try:
        value = float(text or default)
    except ValueError:
        value = math.nan
    if not 0 <= value < 2**63:
        raise BadCallError(f"its {name} is not a number from 0 up")
    return value


def label_of(target: bytes, base: bytes) -> str:
    """Name a request for the log. Its query may hold a login, and so may the path of a share."""
    path = target.partition(b"?")[0][len(base) :]
    if rest := _REST.fullmatch(path):
        return rest[1][:40].decode()
    folder = _FIRST_FOLDER.match(path)
    shown = folder[0] if folder else b""
    return shown.decode() + ("" if shown == path else "/...")


def _parsed(form: bytes) -> dict[str, list[str]]:
    return parse_qs(form.decode(errors="replace"), keep_blank_values=True)


class Node:
    """An XML element or a JSON object. In XML, fields are attributes and lists repeat a tag."""

    def __init__(self, content: ElementTree.Element | dict[str, Any]) -> None:
        self.content = content

    @classmethod
    def new(cls, is_xml: bool, **fields: Any) -> Self:
        if not is_xml:
            return cls(fields)
        return cls(ElementTree.Element(_ROOT, {name: _text(v) for name, v in fields.items()}))

    @classmethod
    def parse(cls, data: bytes, is_xml: bool) -> Self | None:
        """Return an answer's envelope, or None if it is something else."""
        try:
            if not is_xml:
                content = json.loads(data)[_ROOT]
                return cls(content) if isinstance(content, dict) else None
            root = ElementTree.fromstring(data)
        except (ValueError, LookupError, TypeError, RecursionError, ElementTree.ParseError):
            return None
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        return cls(root) if root.tag == _ROOT else None

    @property
    def is_xml(self) -> bool:
        return not isinstance(self.content, dict)

    def __getitem__(self, field: str) -> str:
        value = self.content.get(field)
        # JSON can spell half of a surrogate pair, which neither a query nor the store can take.
        return "" if value is None else _text(value).encode(errors="replace").decode()

    def child(self, name: str) -> "Node | None":
        return next(iter(self.children(name)), None)

    def children(self, name: str) -> "list[Node]":
        if not isinstance(self.content, dict):
            return list(map(Node, self.content.findall(name)))
        found = self.content.get(name)  # Old servers give a list of one as the item itself.
        items = found if isinstance(found, list) else [found]
        return [Node(item) for item in items if isinstance(item, dict)]

    def put(self, name: str, value: "Node | Iterable[Node | float] | float | None") -> Self:
        """Replace what it holds under a name. A number becomes an element, and None removes."""
        content, is_one = self.content, isinstance(value, Node | int | float)
        items: list[Any] = [value] if is_one else list(value or [])  # type: ignore[arg-type]
        items = [item.content if isinstance(item, Node) else item for item in items]
        if isinstance(content, dict):
            content.pop(name, None)
            content |= {} if value is None else {name: items[0] if is_one else items}
            return self
        content[:] = [child for child in content if child.tag != name]
        for item in items:
            element = ElementTree.SubElement(content, name)
            if isinstance(item, ElementTree.Element):
                element.attrib, element.text, element[:] = item.attrib, item.text, list(item)
            else:
                element.text = _text(item)
        return self

    def response(self, callback: str = "", status: int = 200) -> Response:
        """Return it as a whole answer. `callback` is for JSONP."""
        headers = {"access-control-allow-origin": "*", "cache-control": "no-store"}
        if not isinstance(self.content, dict):
            self.content.set("xmlns", _NAMESPACE)
            xml = ElementTree.tostring(self.content, "utf-8", xml_declaration=True)
            return Response(xml, status, headers, "text/xml; charset=utf-8")
        text = json.dumps({_ROOT: self.content})
        if _CALLBACK.fullmatch(callback):
            return Response(f"{callback}({text});", status, headers, "application/javascript")
        return Response(text, status, headers, "application/json")


def envelope(is_xml: bool, like: Node | None = None, status: str = "ok") -> Node:
    """Return an empty answer that names the server as another of its answers did.

    Apps choose their ways by that name. A server that gives none is spoken for by Segue.
    """
    usual = {"version": "1.16.1", "type": "segue", "serverVersion": _VERSION}
    fields = {name: (like and like[name]) or value for name, value in usual.items()}
    return Node.new(is_xml, status=status, **fields, openSubsonic=True)


def failure(is_xml: bool, code: int, message: str) -> Node:
    error = Node.new(is_xml, code=code, message=message)
    return envelope(is_xml, status="failed").put("error", error)


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
