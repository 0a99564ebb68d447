"""The overview of saved playlists and drafts, and clearing old drafts away."""

import json
import time
from typing import NamedTuple

from segue.store.database import Database
from segue.store.playlists import Kind

DAYS_KEPT = 30

_COVERS = 8
_OWN = "playlist_id = playlists.id"
_IS_EDITED = f"""(EXISTS (SELECT 1 FROM playlist_entries WHERE {_OWN} AND edit NOT NULL)
    OR EXISTS (SELECT 1 FROM playlist_removals WHERE {_OWN}))"""


class Summary(NamedTuple):
    id: int
    kind: Kind
    name: str
    refreshed: float
    edited: bool
    length: int
    duration: float
    first_ids: list[int]


class Drafts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def overview(self) -> list[Summary]:
        """Return the saved playlists by name, and then the drafts, latest first."""
        rows = self._database.rows(
            f"""SELECT playlists.id, kind, name, refreshed, {_IS_EDITED},
                count(tracks.id), total(duration), (SELECT json_group_array(track_id) FROM (
                    SELECT track_id FROM playlist_entries WHERE {_OWN} ORDER BY position LIMIT ?
                ))
            FROM playlists LEFT JOIN playlist_entries ON {_OWN}
            LEFT JOIN tracks ON tracks.id = track_id WHERE kind != 'mix'
            GROUP BY playlists.id ORDER BY kind DESC, folded, refreshed DESC""",
            [_COVERS],
        )
        return [
            Summary(id, kind, name, refreshed, bool(edited), length, duration, json.loads(ids))
            for id, kind, name, refreshed, edited, length, duration, ids in rows
        ]

    def untouched(self, name: str) -> list[int]:
        """Return the drafts of this name that nobody has edited."""
        sql = f"SELECT id FROM playlists WHERE kind = 'draft' AND name = ? AND NOT {_IS_EDITED}"
        return self._database.column(sql, [name])

    def prune(self) -> None:
        """Delete those that were never edited, and have long been neither made nor played."""
        self._database.rows(
            f"""DELETE FROM playlists WHERE kind = 'draft' AND refreshed < ?1 AND NOT {_IS_EDITED}
            AND NOT EXISTS (SELECT 1 FROM sessions WHERE {_OWN} AND used >= ?1)""",
            [time.time() - DAYS_KEPT * 86400],
        )
