"""From tracks to the ids that a server has for them at this moment."""

from collections.abc import Callable, Iterable, Sequence

from segue.servers.client.client import Client
from segue.servers.syncing import SyncReport, sync
from segue.store import Store
from segue.store.servers import Connection, MappedSong
from segue.track import Track

_MOST_CHECKED = 200
"""For more songs, a sync is quicker than asking about each."""


class SongFinder:
    """It syncs when it finds that the stored ids will not do, and at most once."""

    def __init__(
        self,
        store: Store,
        connection: Connection,
        client: Client,
        progress: Callable[[int, int], None],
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
            if stored and not lacking and self._still_hold(stored.values()):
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

    def _still_hold(self, songs: Iterable[MappedSong]) -> bool:
        """Some servers take an id that is gone in silence, and some give it to another song."""
        marks = {song.song: song.mark for song in songs}
        if len(unknown := list(marks.keys() - self._marks.keys())) > _MOST_CHECKED:
            return False
        self._marks |= {song.id: song.mark for song in self._client.songs_by_id(unknown)}
        return marks.items() <= self._marks.items()
