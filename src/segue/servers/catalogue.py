"""One server's songs as tracks, and tracks as its songs."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from segue.errors import InputError, SeedError
from segue.library import Library
from segue.store.servers import Connection
from segue.track import Track

MOST_SEEDS = 6
"""So many tracks stand for an album or an artist."""

RESYNC_SECONDS = 3600


class Seed(NamedTuple):
    """What an app asks about."""

    id: str
    """The server's."""

    is_song: bool
    track_ids: Sequence[int]


class Artist(NamedTuple):
    name: str
    id: str | None
    album: str | None
    """The server's ids for them and for an album of theirs, as far as its songs tell."""


class Catalogue:
    """`sync` starts a sync of a connection in the background."""

    def __init__(
        self, library: Library, connection: Connection, sync: Callable[[Connection], None]
    ) -> None:
        self.library, self._url, self._sync = library, connection.url, sync
        self.owner = connection.user
        """The user who connected, as last read."""

        self._synced = -math.inf

    @property
    def connection(self) -> Connection:
        """It goes by the address, since the owner may remove the connection and make it again."""
        for connection in self.library.connections():
            if connection.url == self._url:
                self.owner = connection.user
                return connection
        raise InputError(f"{self._url} is no longer connected.")

    def seed(self, its_id: str, *items: Literal["song", "album", "artist"]) -> Seed | None:
        """Return the first of these that has the id. Some servers number each kind from 1."""
        for item in items:
            if track_ids := self.library.server_tracks(self.connection, item, its_id):
                return Seed(its_id, item == "song", track_ids)
        return None

    def track(self, song: str) -> Track | None:
        seed = self.seed(song, "song")
        return next(iter(self.library.tracks_by_id(seed.track_ids)), None) if seed else None

    def anchors(self, seed: Seed) -> list[Track]:
        """Return a few tracks that are spread over a seed."""
        step = math.ceil(len(seed.track_ids) / MOST_SEEDS)
        return self.library.tracks_by_id(sorted(seed.track_ids)[::step])

    def songs(self, tracks: Iterable[Track]) -> dict[int, list[str]]:
        """Return the ids of the songs that each track is, the likeliest first, if it is any."""
        found = self.library.server_songs(self.connection, [track.id for track in tracks])
        return {track_id: [each.song for each in songs] for track_id, songs in found.items()}

    def recording(self, track: Track) -> set[int]:
        """Return the ids of a track and its copies."""
        return {track.id, *(copy.id for copy in self.library.copies(track, sure=False))}

    def absent(self) -> set[int]:
        """Return the tracks that the server lacks."""
        return {*self.library.track_ids()} - {*self.library.tracks_on_server(self.connection)}

    def similarities(self, seed: Track, tracks: Sequence[Track]) -> dict[int, float]:
        """Return how much each track sounds like the seed, from 0 to 1."""
        within = _as_seed(track.id for track in tracks)
        matches = self.library.similar(seed, len(tracks), within=within) if tracks else []
        return {seed.id: 1} | {each.track.id: min(max(each.similarity, 0), 1) for each in matches}

    def path(
        self, first: Track, last: Track, n: int, *, is_owner: bool, within: Sequence[Track] = ()
    ) -> list[Track]:
        """The owner's rules steer a path by the owner's ratings and skips, so only the owner's."""
        if last.id in self.recording(first):
            return [first]
        ids = [track.id for track in within] or self.library.tracks_on_server(self.connection)
        return self.library.path(first, last, n, rules=is_owner, within=_as_seed(ids))

    def similar_artists(self, seed: Seed, n: int) -> Iterator[Artist]:
        """Yield up to `n` other artists, the nearest first."""
        tracks = self.library.tracks_by_id(seed.track_ids)
        names = Counter(name for track in tracks for name in track.artists)
        for name, _ in names.most_common(1):
            for other in self.library.similar(f"artist:{name}", n):
                if (artist := self._artist(other.artist)) and artist.id != seed.id:
                    yield artist

    def doubt(self) -> None:
        """An app uses an id that is not known, so sync, though not too often."""
        if time.monotonic() - self._synced > RESYNC_SECONDS:
            self._synced = time.monotonic()
            self._sync(self.connection)

    def _artist(self, name: str) -> Artist | None:
        """A server gives a song the id of its first artist only."""
        with suppress(SeedError):
            tracks = self.library.seed_tracks(f"artist:{name}")
            own = [t.id for t in tracks if t.artists and t.artists[0].casefold() == name.casefold()]
            songs = self.library.server_songs(self.connection, own).values()
            found = Counter(Artist(name, song.artist, song.album) for song, *_ in songs)
            return max(found, key=found.__getitem__, default=None)
        return None


def _as_seed(track_ids: Iterable[int]) -> str:
    """No track has the id 0, and with it the list may be empty."""
    return "id:0," + ",".join(map(str, track_ids))
