"""What listeners did: plays with their verdicts, and bans. An `account` of None is the owner."""

import threading
from collections.abc import Iterable
from itertools import chain, islice
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.store.database import Database, json_array
from segue.store.recordings import with_copies

Verdict = Literal["accepted", "skipped", "seed", "unlike"]
"""The last two are asked for outright: more like this track, and nothing like it."""

BANNED = with_copies("SELECT track_id FROM bans")
_COPIES = with_copies("SELECT ? AS track_id")
PLAY_COLUMNS = "track_id, time, verdict, judged, heard, radio_id"
_PLAYS = f"SELECT {PLAY_COLUMNS} FROM plays"
_SAVED_AT_ONCE = 400

_KEPT = "plays", "bans", "ratings", "playlist_entries", "playlist_removals"
_POINTING = "sessions", "server_songs", "playlist_seeds", "mix_seeds"
_BY_CHOICE = {
    "playlist_entries": """AND (edit NOT NULL
        OR playlist_id IN (SELECT id FROM playlists WHERE kind = 'saved'))"""
}
"""To be put in a daily mix or a draft by Segue is nothing that the listener did."""


class StoredPlay(NamedTuple):
    """A row of the history. Its track and its time are its key."""

    track_id: int
    time: float
    verdict: Verdict | None = None
    judged: float | None = None
    heard: float | None = None
    radio_id: int | None = None


class Plays:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._totals: dict[int | None, tuple[int, NDArray[np.float32]]] = {}
        self._totals_lock = threading.Lock()

    def save(self, plays: Iterable[StoredPlay], account: int | None = None) -> None:
        """Add or update plays. Their track or radio may have been removed meanwhile."""
        # Many to a statement, since each statement copies every page that its triggers touch.
        rest = iter(plays)
        while batch := list(islice(rest, _SAVED_AT_ONCE)):
            self._database.rows(
                f"""WITH new_plays ({PLAY_COLUMNS})
                AS (VALUES {", ".join(["(?, ?, ?, ?, ?, ?)"] * len(batch))})
                INSERT INTO plays ({PLAY_COLUMNS}, account_id)
                SELECT id, time, verdict, judged, heard,
                    (SELECT id FROM radios WHERE id = radio_id), ?
                FROM new_plays CROSS JOIN tracks WHERE id = track_id
                ON CONFLICT DO UPDATE SET verdict = excluded.verdict, judged = excluded.judged,
                    heard = excluded.heard, radio_id = excluded.radio_id""",
                [*chain.from_iterable(batch), account],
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

    def verdict(self, track_id: int, time: float) -> Verdict | None:
        sql = "SELECT verdict FROM plays WHERE track_id = ? AND time = ?"
        verdict: Verdict | None = self._database.value(sql, [track_id, time])
        return verdict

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

    def totals(self, account: int | None) -> NDArray[np.float32]:
        """Return a row of yeses and a row of skips, by track id, up to the highest that has any.

        The array is kept, so a later call reads only the tracks whose verdicts have changed.
        """
        with self._totals_lock:
            seen, totals = self._totals.get(account, (0, np.zeros((2, 0), np.float32)))
            [(latest, *columns)] = self._database.rows(
                """SELECT max(revision), group_concat(track_id), group_concat(yeses),
                    group_concat(skips)
                FROM verdict_totals WHERE account = ? AND revision > ?""",
                [account or 0, seen],
            )
            if latest:
                ids, *counts = (np.fromstring(text, np.int32, sep=",") for text in columns)
                totals = np.pad(totals, [(0, 0), (0, max(0, ids.max() + 1 - totals.shape[1]))])
                totals[0, ids], totals[1, ids] = counts
                self._totals[account] = latest, totals
            return totals

    def bans(self) -> list[int]:
        """Return the tracks that the listener banned, without their copies."""
        return self._database.column("SELECT track_id FROM bans")

    def banned_ids(self) -> list[int]:
        """Return the banned tracks and their copies."""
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


class History:
    """All that a listener did to a track: its plays, bans, ratings and places in playlists."""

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
        """Return the missing tracks that have a history, and no known copy."""
        has_any = " OR ".join(
            f"EXISTS (SELECT 1 FROM {table} WHERE track_id = tracks.id)" for table in _KEPT
        )
        return self._database.column(
            f"SELECT id FROM tracks WHERE missing AND recording IS NULL AND ({has_any})"
        )

    def hand_over(self, track_id: int, copy_id: int) -> None:
        """Move a track's history to a copy, which gets the earlier of their dates of adding."""
        for table in (*_KEPT, *_POINTING):
            self._database.rows(
                f"UPDATE OR IGNORE {table} SET track_id = ? WHERE track_id = ?", [copy_id, track_id]
            )
        self._database.rows(
            """UPDATE tracks SET added = (SELECT min(added) FROM tracks WHERE id IN (?1, ?2))
            WHERE id = ?1""",
            [copy_id, track_id],
        )
