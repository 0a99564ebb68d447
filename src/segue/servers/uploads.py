"""Playlists on a server: putting them there, keeping them fresh, and sparing the user's own."""

from collections.abc import Iterable, Iterator, Sequence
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
from segue.store.outputs import Output, RemoteVersion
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
    """The tracks that the server lacks."""


class _Found(NamedTuple):
    """One of Segue's playlists, as it is on the server now."""

    playlist: RemotePlaylist
    songs: list[Song]
    edited: bool


class _DroppedError(RefusedError):
    """The server said yes, but the playlist does not hold what was sent."""


class Uploader:
    """Writes playlists to one server. Use it under the library's upload lock.

    An id proves little: a server may change it, or give it to a playlist that the user makes. So a
    playlist is Segue's only while it has the name that Segue gave it, and may be changed only
    while it has the songs too. To rename it is to take it over.
    """

    def __init__(
        self,
        store: Store,
        connection: Connection,
        client: ServerClient,
        progress: OnProgress = ignore,
    ) -> None:
        self.connection, self._outputs, self._client = connection, store.outputs, client
        self.finder = SongFinder(store, connection, client, progress)

    def uploads(self) -> list[Output]:
        return self._outputs.on_server(self.connection.id)

    def upload(self, name: str, tracks: Sequence[Track]) -> Uploaded:
        """Make a playlist, or replace Segue's of that name. A saved one is kept fresh there."""
        wanted = Output("server")
        if isinstance(tracks, SavedPlaylist) and tracks.details.kind == "saved":
            own_name = None if name == tracks.name else name
            wanted = Output("server", playlist_id=tracks.details.id, name=own_name)
        return self._put(name, tracks, wanted, asked=True)

    def send_mixes(self, mixes: Sequence[Mix], *, all_of_them: bool) -> list[str]:
        """Update the mixes that are there, and remove those that have ended. Return notices."""
        there = {each.mix: each for each in self.uploads() if each.mix is not None}
        notices = self._send(
            (_title(mix), mix, there.get(mix.number) or Output("server", mix=mix.number))
            for mix in mixes
            if all_of_them or mix.number in there
        )
        if mixes and not self.finder.lacks_much():
            for number in there.keys() - {mix.number for mix in mixes}:
                self._remove(there[number])
        return notices

    def send_saved(self, playlists: Sequence[SavedPlaylist], *, all_of_them: bool) -> list[str]:
        """Update the saved lists that are there, under their names there. Return notices."""
        there: dict[int | None, list[Output]] = {}
        for upload in self.uploads():
            there.setdefault(upload.playlist_id, []).append(upload)
        return self._send(
            (upload.name or playlist.name, playlist, upload)
            for playlist in playlists
            if playlist
            for upload in there.get(playlist.details.id)
            or [Output("server", playlist_id=playlist.details.id)] * all_of_them
        )

    def read_playlists(self) -> None:
        """Read the server's playlists now, which repairs any that would hide the others."""
        _ = self._playlists

    def _send(self, due: Iterable[tuple[str, Sequence[Track], Output]]) -> list[str]:
        """Put each list there. One that is refused gives a notice, and does not stop the others."""
        notices = []
        for name, tracks, upload in due:
            try:
                self._put(name, tracks, upload, asked=False)
            except (InputError, RefusedError) as error:
                is_named = f'"{name}"' in str(error)
                notices.append(str(error) if is_named else f'"{name}" did not go up. {error}')
        return notices

    def _put(self, name: str, tracks: Sequence[Track], wanted: Output, *, asked: bool) -> Uploaded:
        """Make a playlist, or update the one that Segue made. `wanted` says what it follows.

        Unless this upload was `asked` for, it takes nothing from another list that is kept fresh.
        """
        if len(tracks) > MOST_TRACKS:
            raise InputError(f"A playlist on a server can have at most {MOST_TRACKS:,} tracks.")
        self.finder.find(tracks)  # If that takes a sync, the playlists are read after it.
        upload, old = self._target(name, wanted, asked)
        if old and old.edited:
            raise EditedError(
                f'"{old.playlist.name}" has been edited on {self.connection.url}, and was left as'
                " it is. Rename or delete it there to get Segue's again."
            )
        before = _version(old.playlist.name, old.songs) if old else None
        try:
            return self._fill(name, tracks, upload, before, asked)
        except _DroppedError:
            if self.finder.report:
                raise
        self.finder.sync()  # Navidrome still tells of a song whose file has gone.
        return self._fill(name, tracks, upload, before, asked)

    def _remove(self, upload: Output) -> None:
        """Delete a playlist. One that has been edited stays, as the user's own."""
        if (old := self._locate(upload)) and not old.edited:
            self._client.delete_playlist(old.playlist.id)
            del self._playlists[old.playlist.id]
        self._outputs.forget(upload)

    def _target(self, name: str, wanted: Output, asked: bool) -> tuple[Output, _Found | None]:
        """Return the record to write to, and the playlist to replace if there is one."""
        own = list(_called(self.uploads(), name))
        free = [it for it in own if asked or (it.playlist_id, it.mix) == (None, None)]
        earlier = _called(self._outputs.on_server(None), name)
        located = ((it, self._locate(it)) for it in [wanted, *free, *earlier])
        unused = wanted if wanted.id or not free else free[0]
        upload, old = next(((it, found) for it, found in located if found), (unused, None))
        same_name = self._own_playlists(name)
        if same_name and not (old and old.playlist in same_name):
            is_ours = same_name[0].id in (each.location for each in own)
            raise InputError(
                f'{self.connection.url} already has a playlist "{same_name[0].name}"'
                f"{'' if is_ours else ' that Segue did not make'}. Rename one of the two."
            )
        if wanted.id and wanted.id != upload.id:
            self._outputs.forget(wanted)
        location = old.playlist.id if old else None
        return wanted._replace(id=upload.id, server_id=self.connection.id, location=location), old

    def _fill(
        self,
        name: str,
        tracks: Sequence[Track],
        upload: Output,
        old: RemoteVersion | None,
        asked: bool,
    ) -> Uploaded:
        url, found = self.connection.url, self.finder.find(tracks)
        left_out = [track for track in tracks if track.id not in found]
        if left_out and old and not asked and self.finder.lacks_much():
            raise RefusedError(f'"{name}" was left as it was, since {url} lacks many songs now.')
        if not found:
            raise InputError(f'{url} has none of the tracks of "{name}".')
        songs = [(found[t.id].song, found[t.id].mark) for t in tracks if t.id in found]
        upload = self._write(upload, old, RemoteVersion(name, songs))
        assert upload.location
        self._playlists[upload.location] = RemotePlaylist(upload.location, name)
        return Uploaded(url, name, len(upload.versions[0].songs), left_out)

    def _write(self, upload: Output, old: RemoteVersion | None, new: RemoteVersion) -> Output:
        """Replace `old`, or else make the playlist, so that a failure changes nothing."""
        client, outputs = self._client, self._outputs
        if old == new:
            return outputs.confirm(upload, new)
        # The answer may get lost, and Jellyfin empties a list before it fills it.
        possible = filter(None, [old, RemoteVersion(new.name, []), new])
        with outputs.writing(upload, *possible) as upload:
            try:
                if location := upload.location:
                    client.replace_playlist(location, new.name, _ids(new))
                else:
                    location = client.create_playlist(new.name, _ids(new))
                    upload = outputs.save(upload._replace(location=location))
                written = _version(new.name, client.playlist_songs(location))
                if [*dict(written.songs)] != [*dict(new.songs)]:  # Some keep a song only once.
                    raise _DroppedError(f'{client.url} did not keep the songs of "{new.name}".')
            except ServerError:
                with suppress(ServerError):
                    self._restore(upload, old)
                raise
        return outputs.confirm(upload, written)

    def _restore(self, upload: Output, old: RemoteVersion | None) -> None:
        if not upload.location:
            return
        if not old:
            self._client.delete_playlist(upload.location)
            self._outputs.forget(upload)
        elif _version(old.name, self._client.playlist_songs(upload.location)) != old:
            self._client.replace_playlist(upload.location, old.name, _ids(old))

    @cached_property
    def _playlists(self) -> dict[str, RemotePlaylist]:
        """The server's playlists by id, which are read once."""
        if self.finder.report:
            self._repair_all()
        try:
            listed = self._client.playlists()
        except RefusedError:
            if not self._repair_all():
                raise
            listed = self._client.playlists()
        return {each.id: each for each in listed}

    def _own_playlists(self, name: str) -> list[RemotePlaylist]:
        """Return the connected user's playlists that have this name."""
        found = (each for each in self._playlists.values() if folded(each.name) == folded(name))
        return [each for each in found if self._client.owns(each)]

    def _locate(self, upload: Output) -> _Found | None:
        names = dict.fromkeys(folded(version.name) for version in upload.versions)
        candidates = [each for name in names for each in self._own_playlists(name)]
        known = [it for it in candidates if upload.server_id and it.id == upload.location]
        for playlist in known or candidates:
            songs = self._client.playlist_songs(playlist.id)
            # The exact test comes first, since the other one asks the server.
            unedited = any(upload.is_unedited(songs, it) for it in (_is_same, self._is_remainder))
            if known or (songs and unedited):
                return _Found(playlist, songs, not unedited)
        return None

    def _is_remainder(self, version: RemoteVersion, songs: Sequence[Song]) -> bool:
        """Whether the songs are a version, less those that the server no longer has."""
        lost = _lost(version, songs)
        return lost is not None and not self.finder.listed(lost)

    def _repair_all(self) -> int:
        return sum(map(self._repair, self.uploads()))

    def _repair(self, upload: Output) -> bool:
        """Take out songs that the server has forgotten, and return whether it needed that.

        supysonic shows no playlist, to any app, while one holds such a song.
        """
        if not upload.location:
            return False
        name, songs = written = upload.versions[0]
        listed = self.finder.listed(_ids(written))
        gone = [place for place, (song_id, _) in enumerate(songs) if song_id not in listed]
        if is_repaired := bool(gone) and self._client.mend_playlist(upload.location, gone):
            left = RemoteVersion(name, [song for song in songs if song[0] in listed])
            self._outputs.save(upload._replace(versions=(left,)))
        return is_repaired


def _title(mix: Mix) -> str:
    """Return a mix's name on a server. The number keeps it in its place in an app's list."""
    number = "" if mix.number == REDISCOVERY else f" {mix.number}"
    return f"Daily Mix{number}: {mix.name}"


def _called(uploads: Iterable[Output], name: str) -> Iterator[Output]:
    return (it for it in uploads if folded(name) in (folded(each.name) for each in it.versions))


def _version(name: str, songs: Sequence[Song]) -> RemoteVersion:
    return RemoteVersion(name, [(song.id, song.mark) for song in songs])


def _ids(version: RemoteVersion) -> list[str]:
    return [song_id for song_id, _ in version.songs]


def _is_same(version: RemoteVersion, songs: Sequence[Song]) -> bool:
    return _lost(version, songs) == []


def _lost(version: RemoteVersion, songs: Sequence[Song]) -> list[str] | None:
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
