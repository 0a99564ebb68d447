"""The routes that AudioMuse-AI's plugins for Navidrome and Jellyfin call, and what they learn.

A plugin passes on no reports and never says whom it asks for, so Segue polls the server for what is
playing. The plugins take anything but status 200 for a failure.
"""

import logging
import math
import secrets
import socket
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from segue.errors import SegueError
from segue.reports import log_fault, without_repeats
from segue.servers.apps import MOST_SONGS, TOPS_UP, AppQueue, SimilarRequest
from segue.servers.catalogue import Catalogue, ServerSeed
from segue.servers.client.contract import NowPlayingEntry, ServerClient
from segue.servers.scrobbles import PROMPTLY, AppRegistry, Report, ScrobbleTracker, State
from segue.servers.similar import answer, mix
from segue.servers.sockets import hosted
from segue.text import one_line
from segue.track import Track

BUSY_SECONDS, IDLE_SECONDS = 2.0, 10.0
"""Between polls. A song that is skipped sooner may go unseen."""

_ARTIST_RADIO = 100
"""The plugin does not say how many songs it wants, and takes the first."""

_MOST_ARTISTS = 100
_OFFER_SECONDS = 600
_MOST_OFFERS = 50

_log = logging.getLogger(__name__)


@contextmanager
def answering_plugins(
    registry: AppRegistry,
    listening: socket.socket,
    token: str,
    clock: Callable[[], float] = time.time,
) -> Iterator["Poller"]:
    """Serve the routes on a socket and poll the server, while the block runs."""
    callers = Callers(registry)
    poller = Poller(registry, callers, clock)
    app = _create_app(Routes(registry.catalogue, callers, poller, clock), token)
    with without_repeats(_log), poller.running(), hosted(app, listening):
        yield poller


class Callers:
    """Works out whom a plugin asks for. If two users fit, or none, the answer is a plain mix."""

    def __init__(self, registry: AppRegistry) -> None:
        self._registry, self._catalogue = registry, registry.catalogue
        self._offers: deque[AppQueue] = deque(maxlen=_MOST_OFFERS)
        self._lock = threading.Lock()

    def answer(self, request: SimilarRequest) -> list[Track]:
        """Return as many tracks as were asked for: both servers would fill up a shorter answer."""
        if tracker := self._caller(request):
            return answer(self._registry, tracker, TOPS_UP, request, self._admit)
        tracks, offer = mix(self._registry, request, self._admit)
        with self._lock:
            self._offers.append(offer)
        return tracks

    def began(self, tracker: ScrobbleTracker, track: Track, now: float) -> None:
        """Give a mix whose caller was not known to the first player that begins it."""
        if tracker.queue and tracker.queue.contains(track):
            return
        with self._lock:
            for offer in reversed(self._offers):
                if track.id in offer.head and now - offer.made < _OFFER_SECONDS:
                    self._offers.remove(offer)
                    tracker.offer = offer
                    return

    def _caller(self, request: SimilarRequest) -> ScrobbleTracker | None:
        active = [each for each in self._registry.trackers("plugin") if each.playback]
        playing = [each for each in active if each.on and each.on.id in request.seed.track_ids]
        found = playing or [each for each in active if _has_queued(each, request)]
        return found[-1] if len({each.account for each in found}) == 1 else None

    def _admit(self, tracks: list[Track]) -> list[Track]:
        """Return the tracks that the server has. It leaves out what the user may not see."""
        songs = self._catalogue.songs(tracks)
        return [track for track in tracks if track.id in songs]


def _has_queued(tracker: ScrobbleTracker, request: SimilarRequest) -> bool:
    with tracker.lock:
        queues = filter(None, [tracker.queue, tracker.offer])
        return any(queue.is_continued_by(request, tracker.on) for queue in queues)


class _Seen(NamedTuple):
    tracker: ScrobbleTracker
    song: str
    at: float


class Poller:
    """Asks the server what is playing, in a thread, and reports that to the trackers."""

    def __init__(
        self, registry: AppRegistry, callers: Callers, clock: Callable[[], float] = time.time
    ) -> None:
        self._registry, self._callers, self._clock = registry, callers, clock
        self._client: ServerClient | None = None
        self._seen: dict[tuple[str, str], _Seen] = {}
        self._polled = self._asked = -math.inf
        self._stopping = False
        self._wake, self._has_polled = threading.Event(), threading.Condition()
        self._begun = self._done = 0

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._run, daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping = True
            self._wake.set()
            thread.join(2)

    def catch_up(self, seconds: float = 2) -> None:
        """Wait for a new poll, though not for a server that hangs."""
        with self._has_polled:
            self._asked, wanted = self._clock(), self._begun + 1
            self._wake.set()
            self._has_polled.wait_for(lambda: self._done >= wanted, seconds)

    def _run(self) -> None:
        while not self._stopping:
            with self._has_polled:
                self._wake.clear()
                self._begun += 1
            self._try_to_poll()
            with self._has_polled:
                self._done += 1
                self._has_polled.notify_all()
            is_busy = self._seen or self._clock() - self._asked < 2 * PROMPTLY
            self._wake.wait(BUSY_SECONDS if is_busy and self._polled > 0 else IDLE_SECONDS)
        self._close_client()

    def _try_to_poll(self) -> None:
        """Poll, and log any failure. The next poll starts afresh."""
        try:
            self._poll()
        except SegueError as error:
            _log.warning("Skips are not being learned. %s", error)
        except Exception:  # noqa: BLE001
            login = self._client.login.secrets if self._client else []
            log_fault(_log, "Skips are not being learned.", login)
        else:
            return
        self._polled = -math.inf
        self._close_client()  # The owner may connect again, with a new password.

    def _poll(self) -> None:
        catalogue = self._registry.catalogue
        _ = catalogue.connection  # Once that is removed, its login is not used again.
        self._client = self._client or catalogue.client()
        began, entries = self._clock(), self._client.now_playing()
        now = self._clock()
        if now - self._polled > PROMPTLY:  # Whole songs may have come and gone.
            self._forget(math.inf)
        # Two devices that go by one name would look like one that skips to and fro.
        players = Counter((entry.user, entry.player) for entry in entries)
        for entry in entries:
            # supysonic names no player, and lists whatever was fetched last, heard or not.
            if entry.user and entry.player and players[entry.user, entry.player] == 1:
                self._report(entry, now)
            elif seen := self._seen.pop((entry.user, entry.player), None):
                _abandon(seen)
        for seen in self._seen.values():
            if seen.at < now:
                self._stop(seen, now)
        self._forget(now - PROMPTLY)
        self._polled = began

    def _report(self, entry: NowPlayingEntry, now: float) -> None:
        registry, key = self._registry, (entry.user, entry.player)
        tracker = registry.tracker("plugin", *key)
        track, seen = registry.catalogue.track(entry.song), self._seen.get(key)
        relayed = (each for each in registry.trackers("relay") if each.account == tracker.account)
        if track and any(each.is_playing(track, now) for each in relayed):
            return  # The relay has heard of it from the app itself.
        self._seen[key] = _Seen(tracker, entry.song, now)
        if seen and seen.song == entry.song and entry.position is None:
            return  # Such an entry stays for as long as the song would last, whatever the app does.
        delay = max(now - self._polled, 60 * (entry.minutes_ago or 0) * (entry.position is None))
        state: State = "paused" if entry.paused else "playing"
        with tracker.lock:
            if track and not (tracker.on and tracker.on.id == track.id):
                self._callers.began(tracker, track, now)
            tracker.report(Report(entry.song, now, state, entry.position, delay=delay), track)

    def _stop(self, seen: _Seen, now: float) -> None:
        with seen.tracker.lock:
            seen.tracker.report(Report(seen.song, now, "stopped"), seen.tracker.on)

    def _forget(self, before: float) -> None:
        """Drop the players that were last listed before a time. Silence is no verdict."""
        for key in [key for key, seen in self._seen.items() if seen.at < before]:
            _abandon(self._seen.pop(key))

    def _close_client(self) -> None:
        if self._client:
            self._client.close()
        self._client = None


def _abandon(seen: _Seen) -> None:
    with seen.tracker.lock:
        seen.tracker.abandon()


class Routes:
    """The three routes. Any host name will do: no cookie opens them, so no web page can."""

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
        """List artists, with the whole radio under the first: the plugin deals out their songs."""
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
            songs = self._described(self._answer(seed, "similar_artists", _ARTIST_RADIO), own)
            match = {"artist1_representative_songs": [], "artist2_representative_songs": songs}
            artists = artists or [{"artist": own.artist or "", "artist_id": seed.id}]
            artists[0]["component_matches"] = [match]
        return artists

    def _answer(self, seed: ServerSeed, call: str, count: int) -> list[Track]:
        self._poller.catch_up()
        return (
            self._callers.answer(SimilarRequest(seed, call, count, self._clock())) if count else []
        )

    def _seed(self, request: Request, name: str, item: Literal["song", "artist"]) -> ServerSeed:
        if not (its_id := request.query_params.get(name)):
            raise HTTPException(400, f"Give {name}, as the media server's id.")
        if self._catalogue.connection.kind == "jellyfin":
            its_id = its_id.replace("-", "").lower()
        if seed := self._catalogue.seed(its_id, item):
            return seed
        self._catalogue.request_resync()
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


def _create_app(routes: Routes, token: str) -> Starlette:
    def guarded(handle: Callable[[Request], Any], needs_token: bool = True) -> Any:
        def answer_to(request: Request) -> Any:
            kind, _, given = request.headers.get("authorization", "").partition(" ")
            is_token = secrets.compare_digest(given.strip().encode(), token.encode())
            if (needs_token or kind) and not (kind.lower() == "bearer" and is_token):
                advice = "Give the plugin the API token that segue serve prints."
                raise HTTPException(401, advice, {"www-authenticate": "Bearer"})
            return handle(request)

        def endpoint(request: Request) -> JSONResponse:
            began, path = time.monotonic(), request.scope["path"]
            try:
                response = JSONResponse(answer_to(request))
            except (HTTPException, SegueError) as error:
                _log.debug("Refused %s: %s", path, error)
                response = _refused(request, error)
            except Exception:  # noqa: BLE001
                log_fault(_log, f"The plugin got no answer from {path}.", [token])
                response = JSONResponse({"error": "Segue has failed. See its log."}, 500)
            milliseconds = 1000 * (time.monotonic() - began)
            _log.info("%s: HTTP %d in %.0f ms", path, response.status_code, milliseconds)
            return response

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
        exception_handlers={HTTPException: _refused},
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
