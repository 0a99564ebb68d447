"""Putting playlists on a server, and keeping them fresh there."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from segue.errors import EditedError, InputError, RefusedError
from segue.servers.client.client import Client, RemotePlaylist
from segue.servers.ownership import Located, Ownership, is_called, version_of
from segue.servers.song_finder import SongFinder
from segue.servers.writing import DroppedError, mend, write
from segue.store import Store
from segue.store.outputs import Upload, Version
from segue.store.servers import Connection
from segue.track import Track

MOST_TRACKS = 9000
"""A list goes in one request, so that it arrives whole or not at all. Servers that are written in
Go or Java take 10,000 values in one."""


class Uploaded(NamedTuple):
    url: str
    name: str
    tracks: int
    """How many songs it has there."""

    left_out: list[Track]
    """Those that the server lacks."""


class Uploader:
    """Use it under the library's upload lock."""

    def __init__(
        self,
        store: Store,
        connection: Connection,
        client: Client,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> None:
        self.connection, self._store, self._client = connection, store, client
        self.finder = SongFinder(store, connection, client, progress)

    def uploads(self) -> list[Upload]:
        return self._store.uploads.of(self.connection.id)

    def put(self, name: str, tracks: Sequence[Track], wanted: Upload, *, asked: bool) -> Uploaded:
        """Make a playlist, or update the one that Segue made. `wanted` says what it follows.

        Unless this upload was `asked` for, it takes nothing from another list that is kept fresh.
        """
        if len(tracks) > MOST_TRACKS:
            raise InputError(f"A playlist on a server can have at most {MOST_TRACKS:,} tracks.")
        self.finder.find(tracks)  # If that takes a sync, the playlists are read after it.
        upload, old = self._place_for(name, wanted, asked)
        if old and old.edited:
            raise EditedError(
                f'"{old.playlist.name}" has been edited on {self.connection.url}, and was left as'
                " it is. Rename or delete it there to get Segue's again."
            )
        before = version_of(old.playlist.name, old.songs) if old else None
        try:
            return self._fill(name, tracks, upload, before, asked)
        except DroppedError:
            if self.finder.report:
                raise
        self.finder.sync()  # Navidrome still tells of a song whose file has gone.
        return self._fill(name, tracks, upload, before, asked)

    def remove(self, upload: Upload) -> None:
        """A playlist that has been edited stays, as the user's own."""
        if (old := self.ownership.locate(upload)) and not old.edited:
            self._client.delete_playlist(old.playlist.id)
            del self.ownership.playlists[old.playlist.id]
        self._store.uploads.forget(upload)

    @cached_property
    def ownership(self) -> Ownership:
        """The server's playlists, which are read once."""
        if self.finder.report:
            self._mend()
        try:
            return Ownership(self._client, self.finder)
        except RefusedError:
            if not self._mend():
                raise
        return Ownership(self._client, self.finder)

    def _mend(self) -> int:
        uploads = self._store.uploads
        return sum(mend(uploads, self._client, self.finder, each) for each in self.uploads())

    def _place_for(self, name: str, wanted: Upload, asked: bool) -> tuple[Upload, Located | None]:
        """Return the record to write to, and the playlist to replace if there is one."""
        own = [each for each in self.uploads() if is_called(each, name)]
        free = [it for it in own if asked or (it.playlist_id, it.mix) == (None, None)]
        earlier = [each for each in self._store.uploads.of(None) if is_called(each, name)]
        located = ((it, self.ownership.locate(it)) for it in [wanted, *free, *earlier])
        unused = wanted if wanted.id or not free else free[0]
        upload, old = next(((it, found) for it, found in located if found), (unused, None))
        namesakes = self.ownership.called(name)
        if namesakes and not (old and old.playlist in namesakes):
            is_ours = namesakes[0].id in (each.remote_id for each in own)
            raise InputError(
                f'{self.connection.url} already has a playlist "{namesakes[0].name}"'
                f"{'' if is_ours else ' that Segue did not make'}. Rename one of the two."
            )
        if wanted.id and wanted.id != upload.id:
            self._store.uploads.forget(wanted)
        remote_id = old.playlist.id if old else None
        return wanted._replace(id=upload.id, server_id=self.connection.id, remote_id=remote_id), old

    def _fill(
        self, name: str, tracks: Sequence[Track], upload: Upload, old: Version | None, asked: bool
    ) -> Uploaded:
        url, found = self.connection.url, self.finder.find(tracks)
        left_out = [track for track in tracks if track.id not in found]
        if left_out and old and not asked and self.finder.lacks_much():
            raise RefusedError(f'"{name}" was left as it was, since {url} lacks many songs now.')
        if not found:
            raise InputError(f'{url} has none of the tracks of "{name}".')
        new = Version(name, [(found[t.id].song, found[t.id].mark) for t in tracks if t.id in found])
        upload = write(self._store.uploads, self._client, upload, old, new)
        assert upload.remote_id
        self.ownership.playlists[upload.remote_id] = RemotePlaylist(upload.remote_id, name)
        return Uploaded(url, name, len(upload.versions[0].songs), left_out)
