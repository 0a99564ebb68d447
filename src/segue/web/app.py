"""The application: the API, the page, and the one place where errors become answers."""

import mimetypes
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from segue.errors import LibraryError, NotAnalysedError, SegueError, StaleError
from segue.text import one_line
from segue.web.api import (
    audio,
    history,
    library,
    maps,
    playlists,
    radios,
    server,
    sessions,
    stations,
    tracks,
)
from segue.web.api.common import Problem, Served
from segue.web.guard import LARGEST_BODY, Guard
from segue.web.page import STATIC, page
from segue.web.services import Services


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
    listening = audio, radios, sessions, history, stations
    for module in (tracks, *listening, playlists, maps, library, server):
        app.include_router(module.router, prefix="/api")
    mimetypes.add_type("text/javascript", ".js")  # Some Windows registries say text/plain.
    app.mount("/static", StaticFiles(directory=STATIC))
    app.get("/", include_in_schema=False)(_front_page)
    return Guard(app, services.access, host)


def _front_page(request: Request, services: Served) -> HTMLResponse:
    """Whoever comes by a link is given the keys, which the page then keeps for itself."""
    if not request.state.has_token:
        return HTMLResponse(page())
    access = services.access
    keys = f'<meta name="keys" data-token="{access.token}" data-media="{access.media_key}">'
    signed_in = page().replace("</head>", f"{keys}</head>", 1)
    return HTMLResponse(signed_in, headers={"cache-control": "no-store"})


async def _refused(_: Request, error: SegueError) -> JSONResponse:
    status = 409 if isinstance(error, LibraryError | NotAnalysedError | StaleError) else 400
    return JSONResponse({"detail": one_line(error)}, status)


async def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"][1:] or first["loc"]))
    return JSONResponse({"detail": one_line(f"{place[:100]}: {first['msg']}.")}, 422)
