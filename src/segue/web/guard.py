"""What every request must pass, and the headers that every answer carries."""

import ipaddress
import re
import socket

from fastapi import Request
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from segue.web.access import Access

LARGEST_BODY = 1_000_000
_COOKIE_SECONDS = 365 * 24 * 3600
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


class Guard:
    def __init__(self, app: ASGIApp, access: Access, host: str) -> None:
        self._app, self._access = app, access
        self._shared = not is_loopback(host)
        self._names = {"localhost", host.lower()}
        if self._shared:
            machine = socket.gethostname().lower()
            self._names |= {machine, f"{machine}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, headers = Request(scope), dict(_HEADERS)
        answer: ASGIApp = self._app
        # Browsers share cookies between ports, so each server names its own.
        cookie = f"segue-{scope['server'][1]}"
        linked = request.query_params.get("token", "")
        if refusal := self._refusal(request):
            answer = JSONResponse({"detail": refusal}, 403)
        elif linked and (self._access.is_token(linked) or self._access.redeem(linked)):
            headers["set-cookie"] = (
                f"{cookie}={self._access.token}; Max-Age={_COOKIE_SECONDS}; Path=/; "
                "HttpOnly; SameSite=Strict"
            )
        elif not (
            self._access.is_token(request.cookies.get(cookie, ""))
            or self._access.is_token(request.headers.get("authorization", "").partition(" ")[2])
        ):
            detail = "This needs the token. Run segue play, or open the link that it printed."
            answer = JSONResponse({"detail": detail}, 401, {"www-authenticate": "Bearer"})
        # The application has this limit too, but would refuse a declared length in plain text.
        if answer is self._app and int(request.headers.get("content-length", 0)) > LARGEST_BODY:
            answer = JSONResponse({"detail": "A request may have at most 1 MB."}, 413)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                given = dict(message["headers"])
                usual = {name.encode(): value.encode() for name, value in headers.items()}
                message["headers"] = list((usual | given).items())
            await send(message)

        await answer(scope, receive, send_with_headers)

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
        """Another site can point its own name at this machine, but cannot own an address."""
        try:
            return ipaddress.ip_address(name).is_loopback or self._shared
        except ValueError:
            return name in self._names


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
