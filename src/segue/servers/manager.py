"""A library's media servers. Nothing here loads httpx until a server is spoken to."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from segue.collection.index.cache import IndexCache
from segue.errors import InputError, NotAnalysedError, SegueError, ServerError, needs_server
from segue.names import checked
from segue.paths import PathLike, absolute
from segue.playlists.mixes.manager import MixManager
from segue.playlists.saved import SavedPlaylist
from segue.playlists.saved.manager import PlaylistManager
from segue.reports import OnProgress, ignore
from segue.store import Store
from segue.store.servers import Connection
from segue.track import Track

if TYPE_CHECKING:
    from segue.radio.manager import SessionManager
    from segue.servers.client.contract import ServerClient
    from segue.servers.scrobbles import AppRegistry
    from segue.servers.sync import SyncReport
    from segue.servers.uploads import Uploaded, Uploader

Server = Connection | int | str | None
"""A connection, its id or its address. None means the only one, or for uploads all of them."""


class ServerManager:
    """Connects to media servers, syncs with them, and uploads playlists to them."""

    def __init__(self, indexes: IndexCache, saved: PlaylistManager, daily: MixManager) -> None:
        self._indexes, self._store = indexes, indexes.store
        self._saved, self._daily = saved, daily

    def connect(
        self,
        url: str,
        user: str,
        password: str,
        certificate: PathLike | None,
        playlists: bool | None,
    ) -> Connection:
        from segue.servers.client.connections import connect

        file = None if certificate is None else absolute(certificate)
        return connect(self._store, url, user, password, file, playlists)

    def connection(self, server: Server = None) -> Connection:
        """Return the connection that is meant, as it is now, or raise InputError."""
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
        progress: OnProgress = ignore,
    ) -> "SyncReport":
        """Map a server's songs to tracks, and bring in its stars, ratings and play counts."""
        from segue.servers.sync import sync

        with self.client(connection := self.connection(server)) as client:
            return sync(self._store, connection, client, progress)

    def client(self, server: Server = None) -> "ServerClient":
        """Return a client that calls as the user who connected. Close it, or use `with`."""
        from segue.servers.client.connections import client_of

        return client_of(self._store, self.connection(server))

    def apps(
        self, server: Server, sessions: "SessionManager", sync: Callable[[Connection], None]
    ) -> "AppRegistry":
        """Return what the relay and the plugins' routes share. `sync` starts a background sync."""
        from segue.servers.catalogue import Catalogue
        from segue.servers.scrobbles import AppRegistry

        return AppRegistry(Catalogue(self._indexes, self.connection(server), sync), sessions)

    def check_upload(self, name: str, server: Server = None) -> None:
        """Refuse now, before any long work, a name or a server that `upload` would refuse."""
        checked(name, "playlist")
        self._chosen(server)

    def upload(
        self,
        tracks: Iterable[Track],
        name: str,
        server: Server = None,
        progress: OnProgress = ignore,
    ) -> "list[Uploaded]":
        """Make a private playlist on a server, or replace the one that Segue made by that name.

        A saved playlist is kept fresh there from then on. `progress` is told if it has to sync.
        """
        name = checked(name, "playlist")
        listed = tracks if isinstance(tracks, list) else list(tracks)  # A saved one stays so.
        done: list[Uploaded] = []
        failures: list[SegueError] = []
        for connection in self._chosen(server):
            try:
                with self._uploader(connection, progress) as uploader:
                    done.append(uploader.upload(name, listed))
            except (InputError, ServerError) as error:
                failures.append(error)
        if failures and len(failures) + len(done) > 1:
            said = [*map(str, failures), *(f"It did go up to {each.url}." for each in done)]
            raise type(failures[0])(" ".join(said))
        if failures:
            raise failures[0]
        return done

    def upload_mixes(self, server: Server = None) -> list[str]:
        """Send today's mixes, and again each day. Return a sentence on each that did not go."""
        connections, mixes, notices = self._chosen(server), self._daily.mixes(), []
        for connection in connections:
            with self._uploader(connection) as uploader:
                notices += uploader.send_mixes(mixes, all_of_them=True)
        return notices

    def refresh_uploads(self, playlist: SavedPlaylist) -> list[str]:
        """Update a saved playlist wherever it has gone up. Return a sentence on each failure."""
        notices = []
        for connection in self._store.servers.all():
            uploads = self._store.outputs.on_server(connection.id)
            if any(each.playlist_id == playlist.details.id for each in uploads):
                try:
                    with self._uploader(connection) as uploader:
                        notices += uploader.send_saved([playlist], all_of_them=False)
                except ServerError as error:
                    notices.append(f'"{playlist.name}" did not go up. {error}')
        return notices

    @contextmanager
    def refreshing(self) -> "Iterator[ServerRefresh]":
        """Yield the servers' part in the daily refresh. No other process uploads meanwhile."""
        with ExitStack() as stack:
            if connections := self._store.servers.all():
                stack.enter_context(self._store.lock("upload").when_free())
            yield ServerRefresh(self._store, self._saved, self._daily, connections, stack)

    @contextmanager
    def _uploader(
        self, connection: Connection, progress: OnProgress = ignore
    ) -> "Iterator[Uploader]":
        """Yield an uploader under the lock, since two at once would each make the playlist."""
        from segue.servers.uploads import Uploader

        with self._store.lock("upload").when_free(), self.client(connection) as client:
            yield Uploader(self._store, connection, client, progress)

    def _chosen(self, server: Server) -> list[Connection]:
        """Return the connections that are meant: with None, all."""
        if not (found := self._store.servers.all()):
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


class ServerRefresh:
    """The servers' part in one daily refresh: `sync` before the lists change, and `upload` after.

    A server that fails does not stop the others. Each step returns what was left alone.
    """

    def __init__(
        self,
        store: Store,
        saved: PlaylistManager,
        daily: MixManager,
        connections: list[Connection],
        clients: ExitStack,
    ) -> None:
        self._store, self._saved, self._daily = store, saved, daily
        self._connections, self._clients = connections, clients
        self._uploaders: list[Uploader] = []

    def sync(self, due: Collection[int]) -> list[str]:
        """Reach each server, and sync those whose ids are `due`."""
        messages = []
        for connection in self._connections:
            try:
                messages += self._reach(connection, sync=connection.id in due)
            except SegueError as error:
                messages.append(f"No playlist went up. {error}")
        return messages

    def upload(self) -> list[str]:
        """Send the lists to each server that was reached, and stamp it as refreshed."""
        messages = []
        for uploader in self._uploaders:
            try:
                messages += self._send_lists(uploader)
                self._store.servers.stamp(uploader.connection.id, "refreshed")
            except SegueError as error:
                messages.append(f"Not all playlists went up. {error}")
        return messages

    def _reach(self, connection: Connection, *, sync: bool) -> list[str]:
        from segue.servers.client.connections import client_of
        from segue.servers.uploads import Uploader

        client = self._clients.enter_context(client_of(self._store, connection))
        uploader = Uploader(self._store, connection, client)
        warnings = uploader.finder.sync().warnings() if sync else []
        if connection.playlists or uploader.uploads():
            uploader.read_playlists()  # It mends what would keep a seed from being read.
        self._uploaders.append(uploader)
        return warnings

    def _send_lists(self, uploader: "Uploader") -> list[str]:
        everything = uploader.connection.playlists
        notices = uploader.send_saved(self._saved.all(), all_of_them=everything)
        if everything or any(each.mix is not None for each in uploader.uploads()):
            try:
                notices += uploader.send_mixes(self._daily.mixes(), all_of_them=everything)
            except (InputError, NotAnalysedError) as error:  # Trying again soon would not help.
                notices.append(f"The mixes did not go up. {error}")
        return notices
