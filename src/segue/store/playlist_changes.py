"""What each playlist was before its last few changes."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from segue.store.database import Database

KEPT = 20


class Change(NamedTuple):
    id: int
    label: str
    """Such as "the refresh"."""


class Changes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, playlist_id: int, label: str, earlier: Sequence[Any]) -> None:
        self._database.rows(
            "INSERT INTO playlist_changes (playlist_id, label, earlier) VALUES (?, ?, ?)",
            [playlist_id, label, json.dumps(earlier)],
        )
        self._database.rows(
            """DELETE FROM playlist_changes WHERE id IN (
                SELECT id FROM playlist_changes WHERE playlist_id = ?
                ORDER BY id DESC LIMIT -1 OFFSET ?
            )""",
            [playlist_id, KEPT],
        )

    def last(self, playlist_id: int) -> Change | None:
        sql = "SELECT max(id), label FROM playlist_changes WHERE playlist_id = ?"
        id, label = self._database.rows(sql, [playlist_id])[0]
        return Change(id, label) if id else None

    def take(self, change_id: int) -> Any:
        """Forget a change, and return what was there before it."""
        sql = "DELETE FROM playlist_changes WHERE id = ? RETURNING earlier"
        return json.loads(self._database.value(sql, [change_id]))
