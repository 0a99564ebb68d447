"""Playlists on a server: putting them there, keeping them fresh, and sparing the user's own."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from segue.errors import EditedError, InputError, RefusedError, ServerError
from segue.names import folded
from segue.playlists.mixes import REDISCOVERY, Mix
from segue.playlists.saved import SavedPlaylist
from segue.reports import OnProgress, ignore
from segue.servers.client.contract import RemotePlaylist, ServerClient, Song
from segue.servers.sync import SongFinder
from segue.store import Store
from segue.store.outputs import Upload, Uploads, Version
from segue.store.servers import Connection
from segue.track import Playlist, Track

# Which playlists on a server are Segue's, and whether anyone has edited them since.


class RemoteUpload(NamedTuple):
    """One of Segue's playlists, as it is on the server now."""

    playlist: RemotePlaylist
    songs: list[Song]
    edited: bool


def version_of(name: str, songs: Sequence[Song]) -> Version:
    return Version(name, [(song.id, song.mark) for song in songs])


def is_called(upload: Upload, name: str) -> bool:
    return any(folded(version.name) == folded(name) for version in upload.versions)


class Ownership:
    """An id proves little: a server may change it, or give it to a playlist that the user makes.

    So a playlist is Segue's only while it has the name that Segue gave it, and may be changed only
    while it has the songs too. To rename it is to take it over.
    """

    def __init__(self, client: ServerClient, finder: SongFinder) -> None:
        self._client, self._finder = client, finder
        self.playlists = {each.id: each for each in client.playlists()}

    def called(self, name: str) -> list[RemotePlaylist]:
        """Return the user's own that have this name."""
        found = (each for each in self.playlists.values() if folded(each.name) == folded(name))
        return [each for each in found if self._client.owns(each)]

    def locate(self, upload: Upload) -> RemoteUpload | None:
        names = dict.fromkeys(folded(version.name) for version in upload.versions)
        candidates = [each for name in names for each in self.called(name)]
        known = [it for it in candidates if upload.server_id and it.id == upload.remote_id]
        for playlist in known or candidates:
            songs = self._client.playlist_songs(playlist.id)
            is_as_written = any(_lost(each, songs) == [] for each in upload.versions) or any(
                self._lost_only_what_is_gone(each, songs) for each in upload.versions
            )
            if known or (songs and is_as_written):
                return RemoteUpload(playlist, songs, not is_as_written)
        return None

    def _lost_only_what_is_gone(self, version: Version, songs: Sequence[Song]) -> bool:
        if (lost := _lost(version, songs)) is None:
            return False
        return not self._finder.listed(lost)


def _lost(version: Version, songs: Sequence[Song]) -> list[str] | None:
    """Return the ids of the written songs that a list lacks, or None if any were added or moved."""
    lost, written = [], iter(version.songs)
    for song in songs:
        for song_id, mark in written:
            if song.id == song_id or song.mark == mark:
                break
            lost.append(song_id)
        else:
            return None
    return lost + [song_id for song_id, _ in written]


# Changing one playlist on a server, so that a failure leaves it as it was.


class DroppedError(RefusedError):
    """The server said yes, but the playlist does not hold what was sent."""


def write(
    uploads: Uploads, client: ServerClient, upload: Upload, old: Version | None, new: Version
) -> Upload:
    """Replace `old`, or else make the playlist. Return its record, with what it holds now."""
    if old == new:
        return uploads.save(upload._replace(versions=(new,)))
    # The answer may get lost, and Jellyfin empties a list before it fills it.
    possible = filter(None, [old, Version(new.name, []), new])
    upload = uploads.save(upload._replace(versions=(*possible,)))
    try:
        if remote_id := upload.remote_id:
            client.replace_playlist(remote_id, new.name, _ids(new))
        else:
            remote_id = client.create_playlist(new.name, _ids(new))
            upload = uploads.save(upload._replace(remote_id=remote_id))
        written = version_of(new.name, client.playlist_songs(remote_id))
        if [*dict(written.songs)] != [*dict(new.songs)]:  # Some servers keep a song only once.
            raise DroppedError(f'{client.url} did not keep the songs of "{new.name}".')
    except ServerError:
        with suppress(ServerError):
            _undo(uploads, client, upload, old)
        raise
    return uploads.save(upload._replace(versions=(written,)))


def mend(uploads: Uploads, client: ServerClient, finder: SongFinder, upload: Upload) -> bool:
    """supysonic shows no playlist, to any app, while one holds a song that it has forgotten."""
    if not upload.remote_id:
        return False
    name, songs = written = upload.versions[0]
    listed = finder.listed(_ids(written))
    gone = [place for place, (song_id, _) in enumerate(songs) if song_id not in listed]
    if is_mended := bool(gone) and client.mend_playlist(upload.remote_id, gone):
        left = Version(name, [song for song in songs if song[0] in listed])
        uploads.save(upload._replace(versions=(left,)))
    return is_mended


def _undo(uploads: Uploads, client: ServerClient, upload: Upload, old: Version | None) -> None:
    if not upload.remote_id:
        return
    if not old:
        client.delete_playlist(upload.remote_id)
        uploads.forget(upload)
    elif version_of(old.name, client.playlist_songs(upload.remote_id)) != old:
        client.replace_playlist(upload.remote_id, old.name, _ids(old))


def _ids(version: Version) -> list[str]:
    return [song_id for song_id, _ in version.songs]


# Putting playlists on a server, and keeping them fresh there.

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
        client: ServerClient,
        progress: OnProgress = ignore,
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

    def _place_for(
        self, name: str, wanted: Upload, asked: bool
    ) -> tuple[Upload, RemoteUpload | None]:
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


# What goes up to a server by itself: the daily mixes and the saved playlists.


class Due(NamedTuple):
    name: str
    tracks: Playlist
    upload: Upload


def send_mixes(uploader: Uploader, mixes: Sequence[Mix], *, all_of_them: bool) -> list[str]:
    """Update those that are there, and remove any that there no longer is. Return notices."""
    there = {each.mix: each for each in uploader.uploads() if each.mix is not None}
    due = [
        Due(_title(mix), mix, there.get(mix.number) or Upload(mix=mix.number))
        for mix in mixes
        if all_of_them or mix.number in there
    ]
    notices = list(_send(uploader, due))
    if mixes and not uploader.finder.lacks_much():
        for number in there.keys() - {mix.number for mix in mixes}:
            uploader.remove(there[number])
    return notices


def send_saved(
    uploader: Uploader, playlists: Sequence[SavedPlaylist], *, all_of_them: bool
) -> list[str]:
    """Update those that are there, under the names that they were given. Return notices."""
    there: dict[int | None, list[Upload]] = {}
    for upload in uploader.uploads():
        there.setdefault(upload.playlist_id, []).append(upload)
    due = [
        Due(upload.name or playlist.name, playlist, upload)
        for playlist in playlists
        if playlist
        for upload in there.get(playlist.details.id)
        or [Upload(playlist_id=playlist.details.id)] * all_of_them
    ]
    return list(_send(uploader, due))


def _send(uploader: Uploader, due: Sequence[Due]) -> Iterator[str]:
    """One that is refused does not stop the others."""
    for name, tracks, upload in due:
        try:
            uploader.put(name, tracks, upload, asked=False)
        except (InputError, RefusedError) as error:
            yield str(error) if f'"{name}"' in str(error) else f'"{name}" did not go up. {error}'


def _title(mix: Mix) -> str:
    """The number keeps it in its place in an app's list, and apart from the user's own."""
    return (
        f"Daily Mix: {mix.name}"
        if mix.number == REDISCOVERY
        else f"Daily Mix {mix.number}: {mix.name}"
    )
