"""The media servers that the library is connected to."""

import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from segue.store.database import Database

Kind = Literal["subsonic", "jellyfin"]


class Connection(NamedTuple):
    """It holds no secret."""

    id: int
    kind: Kind
    url: str
    """Without "/rest" or a last slash."""

    user: str
    playlists: bool
    """Whether all mixes and saved playlists go up each day."""

    synced: float | None
    refreshed: float | None
    """When its daily sync and uploads last ended."""


class Servers:
    playlist_reader: Callable[[str], list[int]]
    """From the name of a playlist on a server to track ids. `Library`, which has the clients,
    sets it for the seeds, which lie below them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Connection]:
        sql = f"SELECT {', '.join(Connection._fields)} FROM servers ORDER BY id"
        found = map(Connection._make, self._database.rows(sql))
        return [each._replace(playlists=bool(each.playlists)) for each in found]

    def save(self, kind: Kind, url: str, user: str, playlists: bool | None) -> Connection:
        """Add a connection, or renew one. Another user, who sees other songs, starts afresh."""
        with self._database.transaction():
            for old in self.all():
                if old.url == url and (old.kind, old.user.casefold()) != (kind, user.casefold()):
                    self.delete(old.id)
            self._database.rows(
                """INSERT INTO servers (kind, url, user, playlists)
                VALUES (?1, ?2, ?3, coalesce(?4, 1)) ON CONFLICT (url) DO UPDATE
                SET user = ?3, playlists = coalesce(?4, playlists), refreshed = NULL""",
                [kind, url, user, playlists],
            )
            return next(each for each in self.all() if each.url == url)

    def stamp(self, server_id: int, event: Literal["synced", "refreshed"]) -> bool:
        """Note that it happened now. Return whether the server is still connected."""
        sql = f"UPDATE servers SET {event} = ? WHERE id = ? RETURNING id"
        return bool(self._database.rows(sql, [time.time(), server_id]))

    def delete(self, server_id: int) -> None:
        self._database.rows("DELETE FROM servers WHERE id = ?", [server_id])
