"""Putting playlists on a server, and keeping them fresh there."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from segue.errors import EditedError, InputError, RefusedError, ServerError
from segue.library.servers.client import Client, RemotePlaylist
from segue.library.servers.ownership import Located, Ownership, is_called, version_of
from segue.library.servers.song_finder import SongFinder
from segue.store import Store
from segue.store.servers import Connection
from segue.store.uploads import Upload, Version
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
        url = self.connection.url
        if len(tracks) > MOST_TRACKS:
            raise InputError(f"A playlist on a server can have at most {MOST_TRACKS:,} tracks.")
        upload, old = self._place_for(name, wanted, asked)
        if old and old.edited:
            raise EditedError(
                f'"{old.playlist.name}" has been edited on {url}, and was left as it is.'
                " Rename or delete it there to get Segue's again."
            )
        while True:
            was_synced, found = bool(self.finder.report), self.finder.find(tracks)
            left_out = [track for track in tracks if track.id not in found]
            if left_out and old and not asked and self.finder.lacks_much():
                raise RefusedError(
                    f'"{name}" was left as it was, since {url} lacks many songs now.'
                )
            if not found:
                raise InputError(f'{url} has none of the tracks of "{name}".')
            songs = [(found[t.id].song, found[t.id].mark) for t in tracks if t.id in found]
            try:
                written = self._write(upload, old, Version(name, songs))
            except _DroppedError:
                if was_synced or self.finder.report:
                    raise
                self.finder.sync()  # Navidrome still tells of a song whose file has gone.
            else:
                return Uploaded(url, name, len(written.songs), left_out)

    def remove(self, upload: Upload) -> None:
        """A playlist that has been edited stays, as the user's own."""
        if (old := self._ownership.locate(upload)) and not old.edited:
            self._client.delete_playlist(old.playlist.id)
            del self._ownership.playlists[old.playlist.id]
        self._store.uploads.forget(upload)

    @cached_property
    def _ownership(self) -> Ownership:
        try:
            return Ownership(self._client, self.finder)
        except RefusedError:
            if not [upload for upload in self.uploads() if self._mend(upload)]:
                raise
        return Ownership(self._client, self.finder)

    def _mend(self, upload: Upload) -> bool:
        """supysonic shows no playlist, to any app, while one holds a song that it has forgotten."""
        if not upload.remote_id:
            return False
        name, songs = upload.versions[0]
        listed = self.finder.listed(song_id for song_id, _ in songs)
        gone = [place for place, (song_id, _) in enumerate(songs) if song_id not in listed]
        if is_mended := bool(gone) and self._client.mend_playlist(upload.remote_id, gone):
            left = Version(name, [song for song in songs if song[0] in listed])
            self._store.uploads.save(upload._replace(versions=(left,)))
        return is_mended

    def _place_for(self, name: str, wanted: Upload, asked: bool) -> tuple[Upload, Located | None]:
        """Return the record to write to, and the playlist to replace if there is one."""
        own = [each for each in self.uploads() if is_called(each, name)]
        free = [it for it in own if asked or (it.playlist_id, it.mix) == (None, None)]
        earlier = [each for each in self._store.uploads.of(None) if is_called(each, name)]
        located = ((it, self._ownership.locate(it)) for it in [wanted, *free, *earlier])
        unused = wanted if wanted.id or not free else free[0]
        upload, old = next(((it, found) for it, found in located if found), (unused, None))
        namesakes = self._ownership.called(name)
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

    def _write(self, upload: Upload, old: Located | None, new: Version) -> Version:
        uploads, ids = self._store.uploads, [song_id for song_id, _ in new.songs]
        before = version_of(old.playlist.name, old.songs) if old else Version(new.name, [])
        if before == new:
            uploads.save(upload._replace(versions=(new,)))
            return new
        # The answer may get lost, and Jellyfin empties a list before it fills it.
        upload = uploads.save(upload._replace(versions=(before, Version(new.name, []), new)))
        remote_id = upload.remote_id
        try:
            if remote_id:
                self._client.replace_playlist(remote_id, new.name, ids)
            else:
                remote_id = self._client.create_playlist(new.name, ids)
                upload = uploads.save(upload._replace(remote_id=remote_id))
            written = version_of(new.name, self._client.playlist_songs(remote_id))
            # Some servers keep a song only once.
            if [*dict(written.songs)] != [*dict(new.songs)]:
                raise _DroppedError(
                    f'{self.connection.url} did not keep the songs of "{new.name}".'
                )
        except ServerError:
            with suppress(ServerError):
                self._undo(upload, before if old else None)
            raise
        uploads.save(upload._replace(versions=(written,)))
        self._ownership.playlists[remote_id] = RemotePlaylist(remote_id, new.name)
        return written

    def _undo(self, upload: Upload, before: Version | None) -> None:
        if not upload.remote_id:
            return
        if not before:
            self._client.delete_playlist(upload.remote_id)
            self._store.uploads.forget(upload)
        elif version_of(before.name, self._client.playlist_songs(upload.remote_id)) != before:
            ids = [song_id for song_id, _ in before.songs]
            self._client.replace_playlist(upload.remote_id, before.name, ids)


class _DroppedError(RefusedError):
    """The server said yes, but the playlist does not hold what was sent."""
