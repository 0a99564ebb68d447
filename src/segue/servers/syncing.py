"""Reading a server's songs: which track each one is, and what its user thinks of it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from segue.errors import EmptyLibraryError, ServerError
from segue.servers.client.client import Client, PagingError, Song
from segue.servers.client.matching import Found, Miss, SongMatcher, Way
from segue.store import Store
from segue.store.ratings import Rating
from segue.store.servers import Connection, MappedSong
from segue.text import count

_STEP = 1000
"""Songs between reports of progress."""

_WAYS: dict[Way, str] = {
    "path": "by path",
    "musicbrainz": "by MusicBrainz id",
    "tags": "by size, length and tags",
}
_MISSES: dict[Miss, str] = {
    "unknown": "Not in Segue's library",
    "ambiguous": "Could be any of several tracks",
    "cue": "A whole disc, which Segue divides by its cue sheet",
}


@dataclass
class SyncReport:
    url: str
    ways: Counter[Way] = field(default_factory=Counter)
    """How many songs were matched in each way."""

    unmatched: dict[Miss, list[str]] = field(default_factory=dict)
    """The others' paths or names, by the reason."""

    rated: int = 0
    played: int = 0
    absent: int = 0
    """How many songs of earlier syncs the server did not list. They are kept."""

    not_on_server: int = 0
    """How many of the library's tracks have no song."""

    notice: str | None = None
    """Why the listing cannot have been whole."""

    @property
    def matched(self) -> int:
        return self.ways.total()

    @property
    def songs(self) -> int:
        return self.matched + sum(map(len, self.unmatched.values()))

    def lines(self) -> list[str]:
        """Return it in sentences."""
        ways = ", ".join(f"{self.ways[way]:,} {by}" for way, by in _WAYS.items() if self.ways[way])
        lines = [f"{self.url}: matched {self.matched:,} of {count(self.songs, 'song')}"]
        lines[0] += f" ({ways})." if ways else "."
        for miss, names in self.unmatched.items():
            lines.append(f"{_MISSES[miss]}: {count(len(names), 'song')}, such as {names[0]}")
        if self.not_on_server:
            lines.append(f"Not on the server: {count(self.not_on_server, 'track')} of the library.")
        if self.rated or self.played:
            lines.append(f"Tracks starred or rated there: {self.rated:,}. Played: {self.played:,}.")
        return lines + self.warnings()

    def warnings(self) -> list[str]:
        absent = f"{self.url} no longer lists {count(self.absent, 'song')}. Nothing was removed."
        return [each for each in (self.notice, absent if self.absent else None) if each]

    def as_dict(self) -> dict[str, Any]:
        return {"url": self.url, "songs": self.songs, "matched": self.matched} | vars(self)


def sync(
    store: Store, connection: Connection, client: Client, progress: Callable[[int, int], None]
) -> SyncReport:
    """Nothing is stored before the listing has ended, and nothing that it lacks is removed."""
    if not (tracks := store.tracks.count() + store.tracks.count(missing=True)):
        raise EmptyLibraryError
    report, matcher = SyncReport(connection.url), SongMatcher(store)
    mapped: dict[str, MappedSong] = {}
    others: set[str] = set()
    ratings: dict[int, Rating] = {}
    try:
        for song in client.songs():
            if song.id in mapped or song.id in others:
                continue
            if isinstance(found := matcher.match(song), Found):
                report.ways[found.way] += 1
                mapped[song.id] = _mapped(song, found)
                ratings[found.track_id] = song.rating.merged(ratings.get(found.track_id))
            else:
                others.add(song.id)
                name = song.path or f"{song.artist} - {song.title}"
                report.unmatched.setdefault(found, []).append(name)
            if (done := len(mapped) + len(others)) % _STEP == 0:
                progress(done, max(done, tracks))
    except PagingError as error:
        report.notice = f"{error} Some songs may be left out."
    if report.songs >= _STEP:
        progress(report.songs, report.songs)
    with store.transaction():
        if not store.servers.stamp(connection.id, "synced"):
            raise ServerError(f"{connection.url} is no longer connected.")
        store.server_songs.update(connection.id, mapped.values(), others)
        report.absent = len(absent := store.server_songs.absent(connection.id))
        for track_id in absent:  # Of a track's two songs, the absent one may have had the stars.
            ratings.pop(track_id, None)
        store.ratings.update(connection.url, ratings)
    report.rated = sum(bool(each.stars) for each in ratings.values())
    report.played = sum(bool(each.play_count) for each in ratings.values())
    on_server = store.server_songs.all_track_ids(connection.id)
    report.not_on_server = len(set(store.tracks.ids()).difference(on_server))
    return report


def _mapped(song: Song, found: Found) -> MappedSong:
    ids = song.album_id or None, song.artist_id or None, song.album_artist_id or None
    return MappedSong(song.id, *ids, song.mark, found.track_id, found.same_file)
