"""Reading a server's songs, and finding the ids that it has for tracks now."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from segue.collection.matcher import MatchOutcome, SongMatcher, Way
from segue.errors import EmptyLibraryError, ServerError
from segue.reports import OnProgress
from segue.servers.client.contract import PagingError, ServerClient, Song
from segue.servers.client.songs import song_info
from segue.store import Store
from segue.store.ratings import Rating
from segue.store.servers import Connection, MappedSong
from segue.text import count
from segue.track import Track

_STEP = 1000
"""Songs between reports of progress."""

_MOST_CHECKED = 200
"""For more songs, a sync is quicker than asking about each."""

_WAYS: dict[Way, str] = {
    "path": "by path",
    "musicbrainz": "by MusicBrainz id",
    "tags": "by size, length and tags",
}
_MISSES: dict[MatchOutcome, str] = {
    "unknown": "Not in Segue's library",
    "ambiguous": "Could be any of several tracks",
    "cue": "A whole disc, which Segue divides by its cue sheet",
}


@dataclass
class SyncReport:
    url: str
    ways: Counter[MatchOutcome] = field(default_factory=Counter)
    """How many songs were matched in each way."""

    unmatched: dict[MatchOutcome, list[str]] = field(default_factory=dict)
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
        """Return the report in sentences."""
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
    store: Store, connection: Connection, client: ServerClient, progress: OnProgress
) -> SyncReport:
    """Store which track each of a server's songs is, with its rating and its plays.

    Nothing is stored before the listing has ended, and nothing that it lacks is removed.
    """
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
            found = matcher.match(song_info(song))
            if track_id := found.track_id:
                report.ways[found.outcome] += 1
                mapped[song.id] = _mapped(song, track_id, found.same_file)
                ratings[track_id] = song.rating.merged(ratings.get(track_id))
            else:
                others.add(song.id)
                name = song.path or f"{song.artist} - {song.title}"
                report.unmatched.setdefault(found.outcome, []).append(name)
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


def _mapped(song: Song, track_id: int, same_file: bool) -> MappedSong:
    ids = song.album_id or None, song.artist_id or None, song.album_artist_id or None
    return MappedSong(song.id, *ids, song.mark, track_id, same_file)


class SongFinder:
    """Finds the songs of tracks. It syncs if the stored ids will not do, and at most once."""

    def __init__(
        self,
        store: Store,
        connection: Connection,
        client: ServerClient,
        progress: OnProgress,
    ) -> None:
        self._store, self._connection, self._client = store, connection, client
        self._progress = progress
        self.report: SyncReport | None = None
        self._marks: dict[str, int] = {}

    def sync(self) -> SyncReport:
        self.report = self.report or sync(
            self._store, self._connection, self._client, self._progress
        )
        return self.report

    def find(self, tracks: Sequence[Track]) -> dict[int, MappedSong]:
        """Return by track id the song of each track that the server has, in any copy."""
        if not self.report:
            stored = self._stored(tracks)
            # Few servers divide a file by its cue sheet, so no sync would find those tracks.
            lacking = any(t.id and t.id not in stored and t.start is None for t in tracks)
            if stored and not lacking and self._are_current(stored.values()):
                return stored
            self.sync()
        return self._stored(tracks)

    def listed(self, song_ids: Iterable[str]) -> set[str]:
        """Return those of some ids that the server has now."""
        self.sync()
        songs = self._store.server_songs.by_ids(self._connection.id, song_ids).values()
        return {song.song for song in songs if not song.absent}

    def lacks_much(self) -> bool:
        """Whether the last sync looked like half a library."""
        songs, server_id = self._store.server_songs, self._connection.id
        return 10 * len(songs.absent(server_id)) > songs.count(server_id)

    def _stored(self, tracks: Sequence[Track]) -> dict[int, MappedSong]:
        found = self._store.server_songs.of_tracks(self._connection.id, (t.id for t in tracks))
        return {track_id: songs[0] for track_id, songs in found.items() if not songs[0].absent}

    def _are_current(self, songs: Iterable[MappedSong]) -> bool:
        """Ask the server, since some accept an id that is gone, or give it to another song."""
        marks = {song.song: song.mark for song in songs}
        if len(unknown := list(marks.keys() - self._marks.keys())) > _MOST_CHECKED:
            return False
        self._marks |= {song.id: song.mark for song in self._client.songs_by_id(unknown)}
        return marks.items() <= self._marks.items()
