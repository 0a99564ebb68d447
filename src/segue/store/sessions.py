"""Listening sessions, as they were after their latest change."""

import json
from typing import Any, NamedTuple

from segue.store.database import Database

_REVISION = """used, track_id, revision, rewound
    FROM sessions JOIN radios ON radios.id = radio_id WHERE sessions.id = ?"""


class StoredSession(NamedTuple):
    id: str
    radio_id: int
    began: float
    track_id: int | None
    undo: list[Any]
    revision: tuple[object, ...]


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
            """UPDATE sessions SET used = ?, track_id = (SELECT id FROM tracks WHERE id = ?),
            undo = ? WHERE id = ?""",
            [used, track_id, json.dumps(undo), session_id],
        )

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
