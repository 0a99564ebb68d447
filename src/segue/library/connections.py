"""The library's connections, and what it knows of their songs."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING
from weakref import proxy

from segue.errors import InputError, needs_server
from segue.library.collection import PathLike
from segue.library.mixes import Mixes
from segue.paths import absolute
from segue.store import Store
from segue.store.servers import Connection, Item, MappedSong

if TYPE_CHECKING:
    from segue.servers.client.contract import Client
    from segue.servers.sync import SyncReport

Server = Connection | int | str | None
"""A connection, its id or its address. None will do where there is just one."""


class Connections(Mixes):
    def __init__(self, folder: PathLike | None = None) -> None:
        super().__init__(folder)
        self._store.servers.playlist_reader = partial(_read_playlist, proxy(self._store))

    def connect(
        self,
        url: str,
        user: str,
        password: str,
        *,
        certificate: PathLike | None = None,
        playlists: bool | None = None,
    ) -> Connection:
        """Log in to a Subsonic server or Jellyfin, and keep the login. Again, it renews that.

        `certificate` is a PEM file to trust. `playlists` is whether all mixes and saved playlists
        go up each day, as they do at first.
        """
        from segue.servers.client.connections import connect

        file = None if certificate is None else absolute(certificate)
        return connect(self._store, url, user, password, file, playlists)

    def connections(self) -> list[Connection]:
        return self._store.servers.all()

    def connection(self, server: Server = None) -> Connection:
        """Return the one that is meant, as it is now, or raise InputError."""
        found, *others = self._chosen(server)
        if others:
            urls = " or ".join(each.url for each in (found, *others))
            raise InputError(f"Several servers are connected. Say which: {urls}")
        return found

    def disconnect(self, server: Server = None) -> Connection:
        """Forget a server and its login. Its playlists stay, and so do the ratings from it."""
        from segue.servers.client.connections import disconnect

        disconnect(self._store, connection := self.connection(server))
        return connection

    def sync(
        self,
        server: Server = None,
        *,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> "SyncReport":
        """Map a server's songs to tracks, and bring in its stars, ratings and play counts."""
        from segue.servers.sync import sync

        with self.server_client(connection := self.connection(server)) as client:
            return sync(self._store, connection, client, progress)

    def server_client(self, server: Server = None) -> "Client":
        """Return a client that calls as the user who connected. Close it, or use `with`."""
        from segue.servers.client.connections import client_of

        return client_of(self._store, self.connection(server))

    def server_tracks(self, server: Server, item: Item, its_id: str) -> list[int]:
        """Return the ids of the tracks of a server's song, album or artist, as last synced."""
        return self._store.server_songs.track_ids(self.connection(server).id, item, its_id)

    def server_songs(self, server: Server, track_ids: Iterable[int]) -> dict[int, list[MappedSong]]:
        """Return the server's songs for each track that has any: its own first, then its copies."""
        return self._store.server_songs.of_tracks(self.connection(server).id, track_ids)

    def tracks_on_server(self, server: Server = None) -> list[int]:
        """Return the ids of all tracks that have a song there."""
        return self._store.server_songs.all_track_ids(self.connection(server).id)

    def _chosen(self, server: Server) -> list[Connection]:
        """None means all."""
        if not (found := self.connections()):
            raise InputError(needs_server("No media server is connected."))
        urls = ", ".join(each.url for each in found)
        if isinstance(server, str):
            from segue.servers.client.connections import named

            found = named(found, server)
        elif server is not None:
            wanted = server if isinstance(server, int) else server.id
            found = [each for each in found if each.id == wanted]
        if not found:
            raise InputError(f"That server is not connected. These are: {urls}")
        return found


def _read_playlist(store: Store, name: str) -> list[int]:
    from segue.servers.client.songs import read_playlist

    return read_playlist(store, name)
