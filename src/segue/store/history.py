"""What the listener did: plays with their verdicts, and the tracks never to play."""

import json
from collections.abc import Iterable
from typing import Literal, NamedTuple

from segue.store.database import Database

Verdict = Literal["accepted", "skipped", "seed", "unlike"]
"""The last two are asked for outright: more like this track, and nothing like it."""

_PLAYS = "SELECT track_id, time, verdict, judged, station_id FROM history"


class Play(NamedTuple):
    """A track that a radio took up. The track and the time tell it from all others."""

    track_id: int
    time: float
    verdict: Verdict | None = None
    judged: float | None = None
    station_id: int | None = None


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, plays: Iterable[Play]) -> None:
        """Add or replace plays. Their track or station may have been removed meanwhile."""
        self._database.repeat(
            """REPLACE INTO history SELECT id, ?2, ?3, ?4, (SELECT id FROM stations WHERE id = ?5)
            FROM tracks WHERE id = ?1""",
            plays,
        )

    def remove(self, plays: Iterable[Play]) -> None:
        self._database.repeat(
            "DELETE FROM history WHERE track_id = ? AND time = ?", (play[:2] for play in plays)
        )

    def plays(self, station_id: int | None = None, *, last: int | None = None) -> list[Play]:
        """Return all plays or a station's, oldest first; with `last`, only that many."""
        where = "?1 IS NULL" if station_id is None else "station_id = ?1"
        rows = self._database.rows(
            f"{_PLAYS} WHERE {where} ORDER BY time DESC LIMIT ?2",
            [station_id, -1 if last is None else last],
        )
        return [Play._make(row) for row in reversed(rows)]

    def of_track(self, track_id: int) -> list[Play]:
        rows = self._database.rows(f"{_PLAYS} WHERE track_id = ?", [track_id])
        return [Play._make(row) for row in rows]

    def heard_since(self, time: float) -> list[int]:
        sql = "SELECT track_id FROM history WHERE time >= ? AND verdict IS NOT 'unlike'"
        return [track_id for (track_id,) in self._database.rows(sql, [time])]

    def size(self, track_ids: Iterable[int]) -> int:
        """Return how many plays, skips and other verdicts are stored for these tracks."""
        size: int = self._database.value(
            """SELECT count(*) FROM (
                SELECT track_id FROM history UNION ALL SELECT track_id FROM never
            ) WHERE track_id IN (SELECT value FROM json_each(?))""",
            [json.dumps(list(track_ids))],
        )
        return size

    def never_ids(self) -> list[int]:
        return [track_id for (track_id,) in self._database.rows("SELECT track_id FROM never")]

    def set_never(self, track_id: int, never: bool) -> bool:
        """Bar a track, or allow it again. Return whether that changed anything."""
        sql = (
            "INSERT OR IGNORE INTO never SELECT id FROM tracks WHERE id = ? RETURNING 1"
            if never
            else "DELETE FROM never WHERE track_id = ? RETURNING 1"
        )
        return bool(self._database.rows(sql, [track_id]))
