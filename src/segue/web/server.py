"""Serving a library until Ctrl-C: the API, the page, and errors as answers."""

import ipaddress
import logging
import mimetypes
import re
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from segue.errors import InputError, LibraryError, NotAnalysedError, SegueError, StaleError
from segue.jobs import JobRunner
from segue.library import Library
from segue.servers.sockets import HttpServer, listen
from segue.text import one_line
from segue.web.api import (
    library,
    maps,
    playlists,
    recipes,
    server,
    sessions,
    stations,
    tracks,
)
from segue.web.api.common import Problem, Served
from segue.web.client import announced, running_address, stored_token
from segue.web.guard import LARGEST_BODY, Access, Guard
from segue.web.phone import LanListener
from segue.web.services import Services

log = logging.getLogger(__name__)

_STATIC = Path(__file__).with_name("static")


def create_app(services: Services, host: str) -> ASGIApp:
    app = FastAPI(
        title="Segue",
        version=version("segue"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # These pages would load scripts from the network.
        redoc_url=None,
        dependencies=[Depends(HTTPBearer(auto_error=False))],  # To describe what Guard enforces.
        redirect_slashes=False,
        max_body_size=LARGEST_BODY,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={SegueError: _refused, RequestValidationError: _invalid},
        responses={"4XX": {"model": Problem, "description": "Refused, with the reason"}},
    )
    app.state.services = services
    for module in (tracks, sessions, stations, playlists, recipes, maps, library, server):
        app.include_router(module.router, prefix="/api")
    mimetypes.add_type("text/javascript", ".js")  # Some Windows registries say text/plain.
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.get("/", include_in_schema=False)(_front_page)
    return Guard(app, services.access, host, _page)


def _front_page(request: Request, services: Served) -> HTMLResponse:
    """Return the page. Whoever comes by a link gets the keys too, which the page then keeps."""
    if not request.state.has_token:
        return HTMLResponse(_page())
    access = services.access
    keys = f'<meta name="keys" data-token="{access.token}" data-media="{access.media_key}">'
    signed_in = _page().replace("</head>", f"{keys}</head>", 1)
    return HTMLResponse(signed_in, headers={"cache-control": "no-store"})


def _page(name: str = "index.html") -> str:
    """Put the page together. A comment that holds only the name of a file stands for that file."""
    markup = (_STATIC / name).read_text("utf-8")
    return re.sub(r"<!-- (\S+\.html) -->", lambda comment: _page(comment[1]), markup)


async def _refused(_: Request, error: SegueError) -> JSONResponse:
    status = 409 if isinstance(error, LibraryError | NotAnalysedError | StaleError) else 400
    return JSONResponse({"detail": one_line(error)}, status)


async def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"][1:] or first["loc"]))
    return JSONResponse({"detail": one_line(f"{place[:100]}: {first['msg']}.")}, 422)


USUAL_PORT = 7348


class PlayerServer(HttpServer):
    """The page's server. It takes connections from the start, and answers them once it is `run`."""

    def __init__(
        self, library: Library, jobs: JobRunner, host: str, listening: socket.socket
    ) -> None:
        name, self.port = listening.getsockname()[:2]
        phone = LanListener(name, self.port, lambda host: create_app(self.services, host))
        access = Access(stored_token(library.folder))
        self.services: Services = Services(library, jobs, access, phone, self.stop)
        self._socket = listening
        if ipaddress.ip_address(name).is_unspecified:
            name = "::1" if ":" in name else "127.0.0.1"
        self.address = f"[{name}]:{self.port}" if ":" in name else f"{name}:{self.port}"
        self.link = f"http://{self.address}/?token={access.token}"
        super().__init__(create_app(self.services, host))

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        # Measuring loudness needs this, and the first song should not wait for it.
        threading.Thread(target=import_module, args=["scipy.signal"], daemon=True).start()
        super().run(sockets or [self._socket])

    def stop(self) -> None:
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self.services.phone.shut()
        await super().shutdown(sockets)


@contextmanager
def serving(
    library: Library, host: str, port: int | None, jobs: JobRunner | None = None
) -> Iterator[PlayerServer]:
    """Yield a server. With no port it takes the usual one, or if that is taken, a free one.

    `jobs` is a runner to share. Its jobs are stopped when the server ends.
    """
    if not host.strip():  # Most likely an unset shell variable, and not every network.
        raise InputError("The host is empty. Leave out --host to serve this computer alone.")
    if other := running_address(library):
        log.warning(
            "This library's player is already running at http://%s/, which segue play opens."
            " Starting a second one.",
            other,
        )
    with listen(host, USUAL_PORT if port is None else port, or_any=port is None) as listening:
        server = PlayerServer(library, jobs or JobRunner(library.folder), host, listening)
        with closing(server.services), announced(library, server.address):
            yield server
