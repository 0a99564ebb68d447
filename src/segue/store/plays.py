"""What listeners did: plays with their verdicts, and bans."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from segue.store.database import Database, json_array
from segue.store.recordings import with_copies

# What listeners did: plays with their verdicts, and bans. An `account` of None is the owner.

Verdict = Literal["accepted", "skipped", "seed", "unlike"]
"""The last two are asked for outright: more like this track, and nothing like it."""

BANNED = with_copies("SELECT track_id FROM bans")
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

    def save(self, plays: Iterable[StoredPlay], account: int | None = None) -> None:
        """Add or update plays. Their track or radio may have been removed meanwhile."""
        self._database.repeat(
            """INSERT INTO plays (track_id, time, verdict, judged, heard, radio_id, account_id)
            SELECT id, ?2, ?3, ?4, ?5, (SELECT id FROM radios WHERE id = ?6), ?7
            FROM tracks WHERE id = ?1
            ON CONFLICT DO UPDATE SET verdict = ?3, judged = ?4, heard = ?5,
                radio_id = excluded.radio_id""",
            ((*play, account) for play in plays),
        )

    def remove(self, track_id: int, time: float) -> None:
        self._database.rows("DELETE FROM plays WHERE track_id = ? AND time = ?", [track_id, time])

    def all(
        self, radio_id: int | None = None, *, last: int | None = None, account: int | None = None
    ) -> list[StoredPlay]:
        """Return a radio's plays, or else an account's, oldest first; with `last`, that many."""
        where = "account_id IS ?1" if radio_id is None else "radio_id = ?1"
        rows = self._database.rows(
            f"{_PLAYS} WHERE {where} ORDER BY time DESC LIMIT ?2",
            [radio_id or account, -1 if last is None else last],
        )
        return [StoredPlay._make(row) for row in reversed(rows)]

    def heard(self, limit: int, before: float) -> list[StoredPlay]:
        """Return the owner's plays that sounded or were judged by ear, the latest first."""
        rows = self._database.rows(
            f"""{_PLAYS} WHERE time < ? AND account_id IS NULL
            AND (heard > 0 OR verdict IN ('accepted', 'skipped')) ORDER BY time DESC LIMIT ?""",
            [before, limit],
        )
        return list(map(StoredPlay._make, rows))

    def set_verdict(self, track_id: int, time: float, verdict: Verdict | None, now: float) -> bool:
        """Change one of the owner's plays. Return whether it exists."""
        return bool(
            self._database.rows(
                """UPDATE plays SET verdict = ?, judged = ?
                WHERE track_id = ? AND time = ? AND account_id IS NULL RETURNING 1""",
                [verdict, verdict and now, track_id, time],
            )
        )

    def seeds(self, radio_id: int) -> list[int]:
        """Return a radio's seeds, less any banned, in the order that they were given."""
        return self._database.column(
            f"""SELECT track_id FROM plays WHERE radio_id = ? AND verdict = 'seed'
            AND track_id NOT IN ({BANNED}) GROUP BY track_id ORDER BY min(judged)""",
            [radio_id],
        )

    def of_recording(self, track_id: int) -> list[StoredPlay]:
        sql = f"{_PLAYS} WHERE track_id IN ({_COPIES}) AND account_id IS NULL"
        return [StoredPlay._make(row) for row in self._database.rows(sql, [track_id])]

    def heard_since(self, time: float, account: int | None) -> list[int]:
        """Return the tracks that have played since, and their copies."""
        sql = """SELECT track_id FROM plays WHERE time >= ? AND account_id IS ?
            AND (heard NOT NULL OR coalesce(verdict, '') NOT IN ('seed', 'unlike'))"""
        return self._database.column(with_copies(sql), [time, account])

    def bans(self) -> list[int]:
        """Return the tracks that the listener named."""
        return self._database.column("SELECT track_id FROM bans")

    def banned_ids(self) -> list[int]:
        """Return those tracks and their copies."""
        return self._database.column(BANNED)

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


# All that a listener did to a track, taken together.

_KEPT = "plays", "bans", "ratings", "playlist_entries", "playlist_removals"
_POINTING = "sessions", "server_songs", "playlist_seeds", "mix_seeds"
_BY_CHOICE = {
    "playlist_entries": """AND (edit NOT NULL
        OR playlist_id IN (SELECT id FROM playlists WHERE kind = 'saved'))"""
}
"""To be put in a daily mix or a draft by Segue is nothing that the listener did."""


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def count(self, track_ids: Iterable[int]) -> int:
        """Return how many plays, bans, ratings and places in playlists these tracks have."""
        counts = (
            f"""(SELECT count(*) FROM {table} WHERE track_id IN (SELECT value FROM json_each(?1))
            {_BY_CHOICE.get(table, "")})"""
            for table in _KEPT
        )
        count: int = self._database.value(f"SELECT {' + '.join(counts)}", [json_array(track_ids)])
        return count

    def lost_tracks(self) -> list[int]:
        """Return the missing tracks that have any, and no known copy."""
        has_any = " OR ".join(
            f"EXISTS (SELECT 1 FROM {table} WHERE track_id = tracks.id)" for table in _KEPT
        )
        return self._database.column(
            f"SELECT id FROM tracks WHERE missing AND recording IS NULL AND ({has_any})"
        )

    def hand_over(self, track_id: int, copy_id: int) -> None:
        """Give it to another track, which also dates from when the older of the two was added."""
        for table in (*_KEPT, *_POINTING):
            self._database.rows(
                f"UPDATE OR IGNORE {table} SET track_id = ? WHERE track_id = ?", [copy_id, track_id]
            )
        self._database.rows(
            """UPDATE tracks SET added = (SELECT min(added) FROM tracks WHERE id IN (?1, ?2))
            WHERE id = ?1""",
            [copy_id, track_id],
        )
