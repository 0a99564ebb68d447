"""Who may use the server, and the headers that every answer carries."""

import hmac
import ipaddress
import re
import secrets
import socket
import time
from collections.abc import Callable

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from segue.errors import on_page
from segue.web.client import TOKEN_BYTES

_TICKET_SECONDS = 120
LARGEST_BODY = 1_000_000
_NEEDS_TOKEN = "This needs the token, which is in the link that Segue prints as it starts."
_PUBLIC = re.compile(r"/|/static/.*")  # The page's files, which are the same for everyone.
_MEDIA = re.compile(r"/api/\w+/\d+/(audio|cover)")
_LEAKY_COOKIE = re.compile(r"segue-\d+")  # Release 0.1.0 kept the token in it.
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?")
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "media-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "private, no-cache",
}


class Access:
    """The token, and the keys that stand for it.

    A browser is started with a ticket, since other users can read its command line.
    """

    def __init__(self, token: str) -> None:
        self.token = token
        self.media_key = hmac.new(token.encode(), b"media", "sha256").hexdigest()[:32]
        """Opens pictures and sound alone: a browser sends no header for them, only an address."""

        self._tickets: dict[str, float] = {}

    def is_token(self, text: str) -> bool:
        return _same(text, self.token)

    def is_media_key(self, text: str) -> bool:
        return _same(text, self.media_key)

    def new_ticket(self) -> str:
        """Return something that stands for the token once, and only for a short time."""
        now, ticket = time.monotonic(), secrets.token_hex(TOKEN_BYTES)
        self._tickets = {old: end for old, end in self._tickets.items() if end > now}
        self._tickets[ticket] = now + _TICKET_SECONDS
        return ticket

    def redeem(self, ticket: str) -> bool:
        return self._tickets.pop(ticket, 0) > time.monotonic()


def _same(text: str, secret: str) -> bool:
    return text.isascii() and secrets.compare_digest(text, secret)


class Guard:
    """Passes a request to `app` only if it may be answered. A visitor with no token gets `page`."""

    def __init__(self, app: ASGIApp, access: Access, host: str, page: Callable[[], str]) -> None:
        self._app, self._access, self._page = app, access, page
        self._shared = not is_loopback(host)
        self._names = {"localhost", host.lower()}
        if self._shared:
            machine = socket.gethostname().lower()
            self._names |= {machine, f"{machine}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        on_page.set(True)  # For this request, whose threads inherit it.

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                for name in filter(_LEAKY_COOKIE.fullmatch, request.cookies):
                    headers.append("set-cookie", f"{name}=; Max-Age=0; Path=/")
            await send(message)

        await self._responder(request)(scope, receive, send_with_headers)

    def _responder(self, request: Request) -> ASGIApp:
        is_visit = "text/html" in request.headers.get("accept", "")
        if refusal := self._refusal(request):
            if is_visit:
                return PlainTextResponse(f"{refusal} Open the link that Segue printed.", 403)
            return JSONResponse({"detail": refusal}, 403)
        if is_visit and request.scope["path"] == "/" and (address := _by_number(request)):
            return RedirectResponse(address)
        request.state.has_token = self._has_token(request)
        if not (request.state.has_token or self._needs_no_token(request)):
            challenge = {"www-authenticate": "Bearer"}
            if is_visit:
                return HTMLResponse(self._page(), 401, challenge)
            return JSONResponse({"detail": _NEEDS_TOKEN}, 401, challenge)
        # The application has this limit too, but would refuse a declared length in plain text.
        if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
            return JSONResponse({"detail": "A request may have at most 1 MB."}, 413)
        return self._app

    def _has_token(self, request: Request) -> bool:
        """Look in the header and the link. A cookie would go to every port of the host."""
        access, linked = self._access, request.query_params.get("token", "")
        bearer = request.headers.get("authorization", "").partition(" ")[2]
        return access.is_token(bearer) or access.is_token(linked) or access.redeem(linked)

    def _needs_no_token(self, request: Request) -> bool:
        path, query = request.scope["path"], request.query_params
        if request.method not in ("GET", "HEAD") or "token" in query:
            return False
        if _MEDIA.fullmatch(path):
            return self._access.is_media_key(query.get("key", ""))
        return bool(_PUBLIC.fullmatch(path))

    def _refusal(self, request: Request) -> str | None:
        host = request.headers.get("host", "").lower()
        if not ((match := _HOST.fullmatch(host)) and self._is_ours(match[1] or match[2])):
            return "This server does not answer to that host name."
        origin = request.headers.get("origin", f"http://{host}").lower()
        # A picture or a sound in another site's page is fetched with no Origin.
        embedded = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if origin not in (f"http://{host}", f"https://{host}") or (
            embedded and request.scope["path"] != "/"
        ):
            return "This server does not answer other sites."
        return None

    def _is_ours(self, name: str) -> bool:
        """Accept known names, and numbers: another site can point its own name at this machine."""
        try:
            return ipaddress.ip_address(name).is_loopback or self._shared
        except ValueError:
            return name in self._names


def _by_number(request: Request) -> str | None:
    """Return the address that `localhost` stands for: a browser signs in at one of them only."""
    name, colon, port = request.headers["host"].lower().partition(":")
    if name != "localhost":
        return None
    number = "[::1]" if ":" in request.scope["server"][0] else "127.0.0.1"
    query = request.scope["query_string"].decode("latin-1")
    return f"//{number}{colon}{port}/{'?' if query else ''}{query}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
