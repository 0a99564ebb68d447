"""Listening sessions, as they were after their latest change."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from segue.store.database import Database

# Listening sessions, as they were after their latest change.

_REVISION = """steps, track_id, revision, rewound
    FROM sessions JOIN radios ON radios.id = radio_id WHERE sessions.id = ?"""


class StoredSession(NamedTuple):
    id: str
    radio_id: int
    began: float
    track_id: int | None
    undo: list[Any]
    revision: tuple[object, ...]


class Progress(NamedTuple):
    """How far a player is into the track that is on, and how many of its seconds have sounded."""

    seconds: float = 0
    heard: float = 0


class SessionSummary(NamedTuple):
    id: str
    radio_id: int | None
    playlist_id: int | None
    name: str | None
    track_id: int
    seconds: float
    used: float


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, session_id: str, radio_id: int, now: float, player: str | None) -> StoredSession:
        self._database.rows(
            """INSERT INTO sessions (id, radio_id, began, used, undo, player)
            VALUES (?1, ?2, ?3, ?3, '[]', ?4)""",
            [session_id, radio_id, now, player],
        )
        return StoredSession(session_id, radio_id, now, None, [], self.revision(session_id) or ())

    def update(self, session_id: str, used: float, track_id: int | None, undo: list[Any]) -> None:
        """The track may have been forgotten meanwhile, or be from outside the library."""
        self._database.rows(
            """UPDATE sessions SET used = ?1, track_id = (SELECT id FROM tracks WHERE id = ?2),
                seconds = seconds * (track_id IS ?2), heard = heard * (track_id IS ?2),
                undo = ?3, steps = steps + 1
            WHERE id = ?4""",
            [used, track_id, json.dumps(undo), session_id],
        )

    def progress(self, session_id: str) -> Progress:
        rows = self._database.rows("SELECT seconds, heard FROM sessions WHERE id = ?", [session_id])
        return Progress(*rows[0]) if rows else Progress()

    def set_progress(self, session_id: str, used: float, track_id: int, progress: Progress) -> None:
        """Do nothing unless that track is on."""
        self._database.rows(
            "UPDATE sessions SET used = ?, seconds = ?, heard = ? WHERE id = ? AND track_id = ?",
            [used, *progress, session_id, track_id],
        )

    def of_player(self, player: str) -> list[SessionSummary]:
        """Return the owner's sessions on a player that have a track on, the latest first."""
        rows = self._database.rows(
            """SELECT sessions.id, radio_id, playlist_id, coalesce(playlists.name, sessions.name),
                track_id, seconds, used
            FROM sessions LEFT JOIN radios ON radios.id = radio_id
            LEFT JOIN playlists ON playlists.id = playlist_id
            WHERE player = ? AND account_id IS NULL AND track_id NOT NULL ORDER BY used DESC""",
            [player],
        )
        return list(map(SessionSummary._make, rows))

    def find(self, session_id: str) -> StoredSession | None:
        sql = f"SELECT radio_id, began, track_id, undo, {_REVISION}"
        for radio_id, began, track_id, undo, *revision in self._database.rows(sql, [session_id]):
            state = track_id, json.loads(undo), tuple(revision)
            return StoredSession(session_id, radio_id, began, *state)
        return None

    def latest(self, player: str, account: int | None) -> tuple[str, float] | None:
        """Return the id of the session that a player used last, and when."""
        rows = self._database.rows(
            """SELECT sessions.id, used FROM sessions JOIN radios ON radios.id = radio_id
            WHERE player = ? AND account_id IS ? ORDER BY used DESC LIMIT 1""",
            [player, account],
        )
        return next(iter(rows), None)

    def revision(self, session_id: str) -> tuple[object, ...] | None:
        """Return something that changes with the session and its radio's plays, if it exists."""
        return next(iter(self._database.rows(f"SELECT {_REVISION}", [session_id])), None)

    def remove(self, session_id: str) -> None:
        self._database.rows("DELETE FROM sessions WHERE id = ?", [session_id])

    def remove_unused(self, since: float) -> None:
        self._database.rows("DELETE FROM sessions WHERE used < ?", [since])


# The listening sessions that play a list in order.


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
