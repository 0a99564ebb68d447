"""One server's songs as tracks, and tracks as its songs."""

import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from segue.collection.index.cache import IndexCache
from segue.errors import InputError, SeedError
from segue.playlists.generator import make_playlist
from segue.playlists.similar import most_similar_sets, most_similar_tracks
from segue.selection.filters import Filters
from segue.selection.request import Request
from segue.selection.seeds import resolve
from segue.servers.client.connections import client_of
from segue.servers.client.contract import ServerClient
from segue.store.servers import Connection
from segue.track import Match, Track, TrackIds

_MOST_SEEDS = 6
"""So many tracks stand for an album or an artist."""

_RESYNC_SECONDS = 3600

_log = logging.getLogger(__name__)


class ServerSeed(NamedTuple):
    """The song, album, artist or folder that an app asks about."""

    id: str
    """The server's id for it."""

    is_song: bool
    track_ids: Sequence[int]


class ServerArtist(NamedTuple):
    name: str
    id: str | None
    album: str | None
    """The server's ids for them and for an album of theirs, as far as its songs tell."""


class Catalogue:
    """The library as one server sees it. `sync` starts a sync in the background."""

    def __init__(
        self, indexes: IndexCache, connection: Connection, sync: Callable[[Connection], None]
    ) -> None:
        self._indexes, self._store = indexes, indexes.store
        self._url, self._sync = connection.url, sync
        self.owner = connection.user
        """The user who connected, as last read."""

        self._synced = -math.inf

    @property
    def connection(self) -> Connection:
        """The connection, found by address, since the owner may remove it and make it again."""
        for connection in self._store.servers.all():
            if connection.url == self._url:
                self.owner = connection.user
                return connection
        raise InputError(f"{self._url} is no longer connected.")

    def seed(self, its_id: str, *items: Literal["song", "album", "artist"]) -> ServerSeed | None:
        """Return the first of these that has the id. Some servers number each kind from 1."""
        for item in items:
            if track_ids := self._store.server_songs.track_ids(self.connection.id, item, its_id):
                return ServerSeed(its_id, item == "song", track_ids)
        return None

    def track(self, song: str) -> Track | None:
        seed = self.seed(song, "song")
        return next(iter(self._store.tracks.by_ids(seed.track_ids)), None) if seed else None

    def anchors(self, seed: ServerSeed) -> list[Track]:
        """Return a few tracks that are spread over a seed."""
        step = math.ceil(len(seed.track_ids) / _MOST_SEEDS)
        return self._store.tracks.by_ids(sorted(seed.track_ids)[::step])

    def songs(self, tracks: Iterable[Track]) -> dict[int, list[str]]:
        """Return the ids of the songs that each track is, the likeliest first, if it is any."""
        found = self._store.server_songs.of_tracks(
            self.connection.id, [track.id for track in tracks]
        )
        return {track_id: [each.song for each in songs] for track_id, songs in found.items()}

    def recording(self, track: Track) -> set[int]:
        """Return the ids of a track and its copies."""
        return {track.id, *(copy.id for copy in self._store.tracks.copies(track.id))}

    def absent(self) -> set[int]:
        """Return the tracks that the server lacks."""
        return {*self._store.tracks.ids()} - {*self._on_server()}

    def client(self) -> ServerClient:
        """Return a client that calls as the owner. Close it, or use `with`."""
        return client_of(self._store, self.connection)

    def is_banned(self, track: Track) -> bool:
        return self._store.plays.is_banned(track.id)

    def similar(self, seed: Track, n: int, filters: Filters | None = None) -> list[Match]:
        found = resolve(self._store, seed)
        return most_similar_tracks(self._store, self._indexes.get(), found, n, filters)

    def similarities(self, seed: Track, tracks: Sequence[Track]) -> dict[int, float]:
        """Return how much each track sounds like the seed, from 0 to 1."""
        within = TrackIds.of(track.id for track in tracks)
        matches = self.similar(seed, len(tracks), Filters.of(within=within)) if tracks else []
        return {seed.id: 1} | {each.track.id: min(max(each.similarity, 0), 1) for each in matches}

    def path(
        self, first: Track, last: Track, n: int, *, is_owner: bool, within: Sequence[Track] = ()
    ) -> list[Track]:
        """Return a path between two tracks. The owner's rules apply only to the owner's paths."""
        if last.id in self.recording(first):
            return [first]
        ids = [track.id for track in within] or self._on_server()
        filters = Filters.of(rules=is_owner, within=TrackIds.of(ids))
        request = Request(seeds=[first, last], n=n, order="path", filters=filters)
        return make_playlist(self._indexes, request)

    def similar_artists(self, seed: ServerSeed, n: int) -> Iterator[ServerArtist]:
        """Yield up to `n` other artists, the nearest first."""
        tracks = self._store.tracks.by_ids(seed.track_ids)
        names = Counter(name for track in tracks for name in track.artists)
        for name, _ in names.most_common(1):
            index, own = self._indexes.get(), resolve(self._store, f"artist:{name}")
            for other in most_similar_sets(self._store, index, own, "artist", n, None):
                artist = self._artist(other.artist) if other.artist else None
                if artist and artist.id != seed.id:
                    yield artist

    def request_resync(self) -> None:
        """Start a sync, at most once an hour, since an app has used an id that is not known."""
        if time.monotonic() - self._synced > _RESYNC_SECONDS:
            self._synced = time.monotonic()
            _log.info("An app has used an id that Segue does not know. Syncing %s", self._url)
            self._sync(self.connection)

    def _on_server(self) -> list[int]:
        return self._store.server_songs.all_track_ids(self.connection.id)

    def _artist(self, name: str) -> ServerArtist | None:
        """Find an artist's ids by their songs. A song has the id of its first artist only."""
        with suppress(SeedError):
            tracks = resolve(self._store, f"artist:{name}").anchors
            own = [t.id for t in tracks if t.artists and t.artists[0].casefold() == name.casefold()]
            songs = self._store.server_songs.of_tracks(self.connection.id, own).values()
            found = Counter(ServerArtist(name, song.artist, song.album) for song, *_ in songs)
            return max(found, key=found.__getitem__, default=None)
        return None
