"""The library's playlists on its media servers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date
from typing import TYPE_CHECKING

from segue.errors import InputError, NotAnalysedError, SegueError, ServerError
from segue.library.connections import Connections, Server
from segue.names import checked
from segue.playlists.saved import SavedPlaylist
from segue.store.outputs import Upload
from segue.store.servers import Connection
from segue.track import Track

if TYPE_CHECKING:
    from segue.servers.uploads import Uploaded, Uploader


class Uploads(Connections):
    """With no `server`, each of these is for all that are connected."""

    def check_upload(self, name: str, server: Server = None) -> None:
        """Refuse now, before any long work, a name or a server that `upload` would refuse."""
        checked(name, "playlist")
        self._chosen(server)

    def upload(
        self,
        tracks: Iterable[Track],
        name: str,
        server: Server = None,
        *,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> "list[Uploaded]":
        """Make a private playlist on a server, or replace the one that Segue made by that name.

        A saved playlist is kept fresh there from then on. `progress` is told if it has to sync.
        """
        name, wanted, listed = checked(name, "playlist"), Upload(), list(tracks)
        if isinstance(tracks, SavedPlaylist) and tracks.details.kind == "saved":
            wanted = Upload(
                playlist_id=tracks.details.id, name=None if name == tracks.name else name
            )
        done: list[Uploaded] = []
        failures: list[SegueError] = []
        for connection in self._chosen(server):
            try:
                with self._uploader(connection, progress) as uploader:
                    done.append(uploader.put(name, listed, wanted, asked=True))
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
        from segue.servers.uploads import send_mixes

        connections, mixes, notices = self._chosen(server), self.mixes(), []
        for connection in connections:
            with self._uploader(connection) as uploader:
                notices += send_mixes(uploader, mixes, all_of_them=True)
        return notices

    def refresh_uploads(self, playlist: SavedPlaylist) -> list[str]:
        """Update a saved playlist wherever it has gone up. Return a sentence on each failure."""
        notices = []
        for connection in self.connections():
            uploads = self._store.uploads.of(connection.id)
            if any(each.playlist_id == playlist.details.id for each in uploads):
                from segue.servers.uploads import send_saved

                try:
                    with self._uploader(connection) as uploader:
                        notices += send_saved(uploader, [playlist], all_of_them=False)
                except ServerError as error:
                    notices.append(f'"{playlist.name}" did not go up. {error}')
        return notices

    def servers_due(self) -> list[Connection]:
        """Return those that `refresh_all` has not been through today."""
        today = date.today()
        return [it for it in self.connections() if date.fromtimestamp(it.refreshed or 0) != today]

    def refresh_all(self) -> list[str]:
        """Also sync each server first, once a day, and afterwards send it the lists."""
        messages, due = [], self.servers_due()
        with ExitStack() as stack:
            if connections := self.connections():
                stack.enter_context(self.lock("upload").when_free())
            uploaders = []
            for connection in connections:
                try:
                    uploader = stack.enter_context(self._uploader(connection, lock=False))
                    messages += uploader.finder.sync().warnings() if connection in due else []
                    if connection.playlists or uploader.uploads():
                        _ = uploader.ownership  # It mends what would keep a seed from being read.
                    uploaders.append(uploader)
                except SegueError as error:
                    messages.append(f"No playlist went up. {error}")
            messages += super().refresh_all()
            for uploader in uploaders:
                try:
                    messages += self._send_lists(uploader)
                except SegueError as error:
                    messages.append(f"Not all playlists went up. {error}")
        return messages

    def _send_lists(self, uploader: "Uploader") -> list[str]:
        from segue.servers.uploads import send_mixes, send_saved

        everything = uploader.connection.playlists
        notices = send_saved(uploader, self.saved_playlists(), all_of_them=everything)
        if everything or any(each.mix is not None for each in uploader.uploads()):
            try:
                notices += send_mixes(uploader, self.mixes(), all_of_them=everything)
            except (InputError, NotAnalysedError) as error:  # Trying again soon would not help.
                notices.append(f"The mixes did not go up. {error}")
        self._store.servers.stamp(uploader.connection.id, "refreshed")
        return notices

    @contextmanager
    def _uploader(
        self,
        connection: Connection,
        progress: Callable[[int, int], None] = lambda done, total: None,
        *,
        lock: bool = True,
    ) -> "Iterator[Uploader]":
        """Two processes at once would each make the playlist."""
        from segue.servers.uploads import Uploader

        with (
            self.lock("upload").when_free() if lock else ExitStack(),
            self.server_client(connection) as client,
        ):
            yield Uploader(self._store, connection, client, progress)
