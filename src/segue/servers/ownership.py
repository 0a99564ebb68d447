"""Which playlists on a server are Segue's, and whether anyone has edited them since."""

from collections.abc import Sequence
from typing import NamedTuple

from segue.names import folded
from segue.servers.client.client import Client, RemotePlaylist, Song
from segue.servers.song_finder import SongFinder
from segue.store.outputs import Upload, Version


class Located(NamedTuple):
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

    def __init__(self, client: Client, finder: SongFinder) -> None:
        self._client, self._finder = client, finder
        self.playlists = {each.id: each for each in client.playlists()}

    def called(self, name: str) -> list[RemotePlaylist]:
        """Return the user's own that have this name."""
        found = (each for each in self.playlists.values() if folded(each.name) == folded(name))
        return [each for each in found if self._client.owns(each)]

    def locate(self, upload: Upload) -> Located | None:
        names = dict.fromkeys(folded(version.name) for version in upload.versions)
        candidates = [each for name in names for each in self.called(name)]
        known = [it for it in candidates if upload.server_id and it.id == upload.remote_id]
        for playlist in known or candidates:
            songs = self._client.playlist_songs(playlist.id)
            is_as_written = any(_lost(each, songs) == [] for each in upload.versions) or any(
                self._lost_only_what_is_gone(each, songs) for each in upload.versions
            )
            if known or (songs and is_as_written):
                return Located(playlist, songs, not is_as_written)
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
