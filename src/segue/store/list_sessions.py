"""The listening sessions that play a list in order."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from segue.store.database import Database


class StoredListSession(NamedTuple):
    playlist_id: int | None
    """None if it was given its tracks, or its playlist has been deleted."""

    name: str | None
    track_ids: list[int]
    entry_ids: list[int]
    """Those of the playlist's entries, which tell two of one track apart."""

    position: int
    track_id: int | None
    undo: list[Any]


class ListSessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, session_id: str, now: float, player: str | None, playlist_id: int | None) -> None:
        self._database.rows(
            """INSERT INTO sessions (id, began, used, player, playlist_id, entries, position, undo)
            VALUES (?1, ?2, ?2, ?3, ?4, '[[], []]', 0, '[]')""",
            [session_id, now, player, playlist_id],
        )

    def set_list(
        self, session_id: str, name: str | None, track_ids: list[int], entry_ids: Sequence[int] = ()
    ) -> None:
        sql = "UPDATE sessions SET name = ?, entries = ? WHERE id = ?"
        self._database.rows(sql, [name, json.dumps([track_ids, entry_ids]), session_id])

    def set_position(self, session_id: str, position: int) -> None:
        self._database.rows("UPDATE sessions SET position = ? WHERE id = ?", [position, session_id])

    def find(self, session_id: str) -> StoredListSession | None:
        rows = self._database.rows(
            """SELECT playlist_id, coalesce(playlists.name, sessions.name), entries, position,
                track_id, sessions.undo
            FROM sessions LEFT JOIN playlists ON playlists.id = playlist_id
            WHERE sessions.id = ? AND entries NOT NULL""",
            [session_id],
        )
        for playlist_id, name, entries, position, track_id, undo in rows:
            track_ids, entry_ids = json.loads(entries)
            return StoredListSession(
                playlist_id, name, track_ids, entry_ids, position, track_id, json.loads(undo)
            )
        return None

    def can_follow(self, playlist_id: int) -> bool:
        return bool(self._database.value("SELECT 1 FROM playlists WHERE id = ?", [playlist_id]))
