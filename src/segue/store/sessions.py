"""Listening sessions, as they were after their latest change."""

import json
from typing import Any, NamedTuple

from segue.store.database import Database


class StoredSession(NamedTuple):
    id: str
    radio_id: int
    began: float
    used: float
    track_id: int | None
    undo: list[Any]


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, session: StoredSession) -> None:
        self._database.rows(
            "INSERT INTO sessions (id, radio_id, began, used, undo) VALUES (?, ?, ?, ?, '[]')",
            session[:4],
        )

    def update(self, session_id: str, used: float, track_id: int | None, undo: list[Any]) -> None:
        """The track may have been forgotten meanwhile, or be from outside the library."""
        self._database.rows(
            """UPDATE sessions SET used = ?, track_id = (SELECT id FROM tracks WHERE id = ?),
            undo = ? WHERE id = ?""",
            [used, track_id, json.dumps(undo), session_id],
        )

    def find(self, session_id: str) -> StoredSession | None:
        sql = "SELECT id, radio_id, began, used, track_id, undo FROM sessions WHERE id = ?"
        for *fields, undo in self._database.rows(sql, [session_id]):
            return StoredSession._make([*fields, json.loads(undo)])
        return None

    def last_used(self, session_id: str) -> float | None:
        sql = "SELECT used FROM sessions WHERE id = ?"
        used: float | None = self._database.value(sql, [session_id])
        return used

    def remove(self, session_id: str) -> None:
        self._database.rows("DELETE FROM sessions WHERE id = ?", [session_id])

    def remove_unused(self, since: float) -> None:
        self._database.rows("DELETE FROM sessions WHERE used < ?", [since])
