"""Which tracks are copies of one another. The schema explains clusters and recordings."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.store.database import Database, json_array

_GIVEN = "SELECT value AS track_id FROM json_each(?1)"


def with_copies(select: str) -> str:
    """Return a query for the `track_id`s of another query, and for those of their copies."""
    return f"""SELECT DISTINCT coalesce(copy.id, own.id) FROM ({select})
        CROSS JOIN tracks AS own ON own.id = track_id
        LEFT JOIN tracks AS copy ON copy.recording = own.recording"""


class Member(NamedTuple):
    """A track of a cluster."""

    id: int
    head: int
    missing: bool
    cluster: int | None
    recording: int | None
    confirmed: bool


class Recordings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def with_copies(self, track_ids: Iterable[int]) -> list[int]:
        return self._database.column(with_copies(_GIVEN), [json_array(track_ids)])

    def count(self, track_ids: Iterable[int]) -> int:
        """Return how many recordings some tracks are of."""
        sql = f"SELECT count(DISTINCT coalesce(-recording, id)) FROM tracks WHERE id IN ({_GIVEN})"
        return int(self._database.value(sql, [json_array(track_ids)]))

    def all(self) -> list[int]:
        """Return a present track of each recording that has several files."""
        return self._database.column(
            """SELECT min(id) FROM tracks WHERE recording NOT NULL AND NOT missing
            GROUP BY recording HAVING count(*) > 1
            UNION SELECT track_id FROM locations GROUP BY track_id HAVING count(*) > 1"""
        )

    def labels(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Return the tracks that are in a cluster, and the recording of each."""
        [columns] = self._database.rows(
            "SELECT group_concat(id), group_concat(recording) FROM tracks WHERE recording NOT NULL"
        )
        ids, recordings = (np.fromstring(text or "", np.int64, sep=",") for text in columns)
        return ids, recordings

    def added_between(self, first: float, last: float) -> list[int]:
        """Return the tracks whose recordings came then. A conversion is not new music."""
        return self._database.column(
            """SELECT id FROM tracks WHERE CASE WHEN recording IS NULL THEN added ELSE (
                SELECT min(added) FROM tracks AS copy WHERE copy.recording = tracks.recording
            ) END BETWEEN ? AND ?""",
            [first, last],
        )

    def unmatched(self, descriptors: str) -> list[int]:
        """Return the described tracks whose copies have not been looked for."""
        return self._database.column(
            """SELECT id FROM tracks WHERE NOT matched AND EXISTS (
                SELECT 1 FROM descriptions WHERE track_id = tracks.id AND descriptors = ?
            ) ORDER BY id""",
            [descriptors],
        )

    def set_matched(self, track_ids: Iterable[int], matched: bool = True) -> None:
        sql = f"UPDATE tracks SET matched = ?2 WHERE id IN ({_GIVEN}) AND matched != ?2"
        self._database.rows(sql, [json_array(track_ids), matched])

    def clustered(self, track_ids: Iterable[int]) -> list[int]:
        """Return those of the tracks that are in a cluster."""
        sql = f"SELECT id FROM tracks WHERE id IN ({_GIVEN}) AND cluster NOT NULL"
        return self._database.column(sql, [json_array(track_ids)])

    def cluster(self, track_id: int) -> list[Member]:
        """Return the tracks of a track's cluster, or it alone, oldest first."""
        rows = self._database.rows(
            """SELECT id, head, missing, cluster, recording, confirmed FROM tracks
            WHERE id = ?1 OR cluster = (SELECT cluster FROM tracks WHERE id = ?1) ORDER BY id""",
            [track_id],
        )
        return list(map(Member._make, rows))

    def members(self, track_ids: Iterable[int]) -> list[Member]:
        """Return some tracks and all others of their clusters, oldest first."""
        rows = self._database.rows(
            f"""SELECT id, head, missing, cluster, recording, confirmed FROM tracks
            WHERE id IN ({_GIVEN}) OR cluster IN (SELECT cluster FROM tracks WHERE id IN ({_GIVEN}))
            ORDER BY id""",
            [json_array(track_ids)],
        )
        return list(map(Member._make, rows))

    def unconfirmed(self, track_ids: Iterable[int] | None = None) -> list[int]:
        """Return a track of each cluster that hearing may divide: of all, or of these tracks'.

        Those in one codec come first, since no conversion explains why they are there twice.
        """
        chosen = "cluster NOT NULL AND NOT confirmed" if track_ids is None else f"id IN ({_GIVEN})"
        return self._database.column(
            f"""SELECT min(tracks.id) FROM tracks
            CROSS JOIN locations ON locations.id = location_id
            CROSS JOIN files ON files.id = file_id
            WHERE cluster IN (SELECT cluster FROM tracks WHERE {chosen}) AND NOT tracks.missing
            GROUP BY cluster HAVING count(*) > 1 AND NOT min(confirmed)
            ORDER BY count(*) = count(DISTINCT codec), max(tracks.id) DESC""",
            [] if track_ids is None else [json_array(track_ids)],
        )

    def new_label(self) -> int:
        """Return a number that no cluster or recording has."""
        label: int = self._database.value(
            """SELECT 1 + max(
                (SELECT coalesce(max(cluster), 0) FROM tracks WHERE cluster NOT NULL),
                (SELECT coalesce(max(recording), 0) FROM tracks WHERE recording NOT NULL)
            )"""
        )
        return label

    def save(self, members: Iterable[Member]) -> None:
        self._database.repeat(
            "UPDATE tracks SET cluster = ?, recording = ?, confirmed = ? WHERE id = ?",
            [(each.cluster, each.recording, each.confirmed, each.id) for each in members],
        )
