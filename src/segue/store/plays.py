"""What the listener did: plays with their verdicts, and bans."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from segue.store.database import Database
from segue.store.recordings import with_copies

Verdict = Literal["accepted", "skipped", "seed", "unlike"]
"""The last two are asked for outright: more like this track, and nothing like it."""

_COPIES = with_copies("SELECT ? AS track_id")
_PLAYS = "SELECT track_id, time, verdict, judged, heard, radio_id FROM plays"


class StoredPlay(NamedTuple):
    """The track and the time tell it from all others."""

    track_id: int
    time: float
    verdict: Verdict | None = None
    judged: float | None = None
    heard: float | None = None
    radio_id: int | None = None


class Plays:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, plays: Iterable[StoredPlay]) -> None:
        """Add or update plays. Their track or radio may have been removed meanwhile."""
        self._database.repeat(
            """INSERT INTO plays (track_id, time, verdict, judged, heard, radio_id)
            SELECT id, ?2, ?3, ?4, ?5, (SELECT id FROM radios WHERE id = ?6)
            FROM tracks WHERE id = ?1
            ON CONFLICT DO UPDATE SET verdict = ?3, judged = ?4, heard = ?5,
                radio_id = excluded.radio_id""",
            plays,
        )

    def remove(self, track_id: int, time: float) -> None:
        self._database.rows("DELETE FROM plays WHERE track_id = ? AND time = ?", [track_id, time])

    def all(self, radio_id: int | None = None, *, last: int | None = None) -> list[StoredPlay]:
        """Return all plays or a radio's, oldest first; with `last`, only that many."""
        where = "?1 IS NULL" if radio_id is None else "radio_id = ?1"
        rows = self._database.rows(
            f"{_PLAYS} WHERE {where} ORDER BY time DESC LIMIT ?2",
            [radio_id, -1 if last is None else last],
        )
        return [StoredPlay._make(row) for row in reversed(rows)]

    def of_recording(self, track_id: int) -> list[StoredPlay]:
        rows = self._database.rows(f"{_PLAYS} WHERE track_id IN ({_COPIES})", [track_id])
        return [StoredPlay._make(row) for row in rows]

    def heard_since(self, time: float) -> list[int]:
        """Return the tracks that have played since, and their copies."""
        sql = """SELECT track_id FROM plays WHERE time >= ?
            AND (heard NOT NULL OR coalesce(verdict, '') NOT IN ('seed', 'unlike'))"""
        return self._database.column(with_copies(sql), [time])

    def bans(self) -> list[int]:
        """Return the tracks that the listener named."""
        return self._database.column("SELECT track_id FROM bans")

    def banned_ids(self) -> list[int]:
        """Return those tracks and their copies."""
        return self._database.column(with_copies("SELECT track_id FROM bans"))

    def is_banned(self, track_id: int) -> bool:
        sql = f"SELECT 1 FROM bans WHERE track_id IN ({_COPIES})"
        return bool(self._database.value(sql, [track_id]))

    def set_banned(self, track_id: int, banned: bool) -> bool:
        """Ban a track, or lift its own ban. Return whether that changed anything."""
        sql = (
            "INSERT OR IGNORE INTO bans SELECT id FROM tracks WHERE id = ? RETURNING 1"
            if banned
            else "DELETE FROM bans WHERE track_id = ? RETURNING 1"
        )
        return bool(self._database.rows(sql, [track_id]))
