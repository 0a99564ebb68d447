"""The three routes, and a health check. The plugins take anything but status 200 for a failure."""

import secrets
import time
from collections.abc import Callable
from typing import Any, Literal

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from segue.errors import SegueError
from segue.servers.apps import MOST_SONGS, Ask
from segue.servers.catalogue import Catalogue, Seed
from segue.servers.plugin.callers import Callers
from segue.servers.plugin.polling import Poller
from segue.text import one_line
from segue.track import Track

ARTIST_RADIO = 100
"""The plugin does not say how many songs it wants, and takes the first."""

_MOST_ARTISTS = 100


class Routes:
    """Any host name will do: no cookie opens these, so a web page cannot use them."""

    def __init__(
        self,
        catalogue: Catalogue,
        callers: Callers,
        poller: Poller,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._catalogue, self._callers = catalogue, callers
        self._poller, self._clock = poller, clock

    def similar_tracks(self, request: Request) -> Any:
        seed = self._seed(request, "item_id", "song")
        tracks = self._answer(seed, "similar_tracks", _number(request, "n", 10))
        return self._described(tracks, self._catalogue.anchors(seed)[0])

    def find_path(self, request: Request) -> Any:
        first, last = (
            self._catalogue.anchors(self._seed(request, name, "song"))[0]
            for name in ("start_song_id", "end_song_id")
        )
        n = max(_number(request, "count", _number(request, "max_steps", 25)), 2)
        return {
            "path": self._described(self._catalogue.path(first, last, n, is_owner=False), first)
        }

    def similar_artists(self, request: Request) -> Any:
        """The plugin deals out each artist's songs in turn, so the radio is all the first one's."""
        name = "artist_id" if "artist_id" in request.query_params else "artist"
        seed = self._seed(request, name, "artist")
        n = min(_number(request, "n", 10), _MOST_ARTISTS)
        artists: list[dict[str, Any]] = [
            {"artist": artist.name, "artist_id": artist.id, "component_matches": []}
            for artist in self._catalogue.similar_artists(seed, n)
            if artist.id
        ]
        if request.query_params.get("include_component_matches", "").lower() == "true":
            own = self._catalogue.anchors(seed)[0]
            songs = self._described(self._answer(seed, "similar_artists", ARTIST_RADIO), own)
            match = {"artist1_representative_songs": [], "artist2_representative_songs": songs}
            artists = artists or [{"artist": own.artist or "", "artist_id": seed.id}]
            artists[0]["component_matches"] = [match]
        return artists

    def _answer(self, seed: Seed, call: str, count: int) -> list[Track]:
        self._poller.catch_up()
        return self._callers.answer(Ask(seed, call, count, self._clock())) if count else []

    def _seed(self, request: Request, name: str, item: Literal["song", "artist"]) -> Seed:
        if not (its_id := request.query_params.get(name)):
            raise HTTPException(400, f"Give {name}, as the media server's id.")
        if self._catalogue.connection.kind == "jellyfin":
            its_id = its_id.replace("-", "").lower()
        if seed := self._catalogue.seed(its_id, item):
            return seed
        self._catalogue.doubt()
        raise HTTPException(404, f"Segue knows no such {item}. Add its music, and run: segue sync")

    def _described(self, tracks: list[Track], seed: Track) -> list[dict[str, Any]]:
        songs, similar = self._catalogue.songs(tracks), self._catalogue.similarities(seed, tracks)
        return [
            {
                "item_id": songs[track.id][0],
                "title": track.title or one_line(track.path.stem),
                "author": track.artist or "",
                "album": track.album or "",
                "distance": round(1 - similar.get(track.id, 0), 4),
            }
            for track in tracks
            if track.id in songs
        ]


def create_app(routes: Routes, token: str) -> Starlette:
    def guarded(handle: Callable[[Request], Any], needs_token: bool = True) -> Any:
        def endpoint(request: Request) -> JSONResponse:
            kind, _, given = request.headers.get("authorization", "").partition(" ")
            is_token = secrets.compare_digest(given.strip().encode(), token.encode())
            if (needs_token or kind) and not (kind.lower() == "bearer" and is_token):
                advice = "Give the plugin the API token that segue serve prints."
                raise HTTPException(401, advice, {"www-authenticate": "Bearer"})
            return JSONResponse(handle(request))

        return endpoint

    # A container's health check has no token. A plugin's test should fail with a wrong one.
    health = guarded(lambda _: {"status": "ok"}, needs_token=False)
    return Starlette(
        routes=[
            Route("/", health),
            Route("/api/health", health),
            Route("/api/similar_tracks", guarded(routes.similar_tracks)),
            Route("/api/find_path", guarded(routes.find_path)),
            Route("/api/similar_artists", guarded(routes.similar_artists)),
        ],
        exception_handlers={HTTPException: _refused, SegueError: _refused},
    )


def _number(request: Request, name: str, default: int) -> int:
    text = request.query_params.get(name) or str(default)
    if not (text.isdecimal() and len(text) < 20):
        raise HTTPException(400, f"{name} must be a whole number, and not negative.")
    return min(int(text), MOST_SONGS)


def _refused(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": one_line(error)}, 503)
