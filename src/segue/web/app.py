"""The application: the API, the page, and the one place where errors become answers."""

import mimetypes
import re
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from segue.errors import LibraryError, NotAnalysedError, SegueError, StaleError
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
from segue.web.guard import LARGEST_BODY, Guard
from segue.web.services import Services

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
