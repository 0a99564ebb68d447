"""What methods have made of the tracks: descriptions, traits, the sample to fit on, and fits."""

import io
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from segue.store.database import Database
from segue.track import LONGEST_CLIP, SPOKEN, Traits

_DESCRIBED = """FROM tracks CROSS JOIN descriptions ON track_id = tracks.id
    WHERE descriptors = ? AND descriptions.id <= ?"""

_TRAITS_VERSION = 1
"""The version of the estimators and the vocabulary that give traits."""

_SAMPLE = f"""SELECT description_id, track_id, sample.head, duration, energy, tempo,
    duration >= {LONGEST_CLIP} AND coalesce(speech, 0) < {SPOKEN} AS is_music
    FROM sample CROSS JOIN descriptions ON descriptions.id = description_id
    CROSS JOIN tracks ON tracks.id = track_id LEFT JOIN traits USING (track_id)
    WHERE sample.descriptors = ?1"""


class KnownHeads:
    """How the described tracks' audio begins. A scan's workers ask, so as to skip what moved.

    Only those up to one description count, so no answer depends on how far a scan has come.
    This can be sent to another process on this machine, which then reads the database itself.
    """

    def __init__(self, database: Database | Path, descriptors: str, last: int) -> None:
        self._database = Database(database) if isinstance(database, Path) else database
        self._values = descriptors, last

    def __reduce__(self) -> tuple[Any, ...]:
        return KnownHeads, (self._database.path, *self._values)

    def __contains__(self, head: object) -> bool:
        sql = f"SELECT 1 {_DESCRIBED} AND head = ? LIMIT 1"
        return bool(self._database.value(sql, [*self._values, head]))

    def all(self) -> NDArray[np.int64]:
        return self._database.integers(f"SELECT head AS n {_DESCRIBED}", self._values)


class StoredTraits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, track_id: int, traits: Traits) -> None:
        """Store a track's traits. What only the model hears outlasts an analysis without it."""
        self._database.rows(
            """INSERT INTO traits (track_id, version, tempo, energy, speech, vocals, words)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
            ON CONFLICT DO UPDATE SET version = ?2, tempo = ?3, energy = ?4, speech = ?5,
                vocals = coalesce(?6, vocals), words = coalesce(?7, words)""",
            [track_id, _TRAITS_VERSION, *traits],
        )


class Sampled(NamedTuple):
    track_id: int
    is_music: bool
    summary: bytes
    detail: bytes | None


class StoredFit(NamedTuple):
    descriptors: str
    version: int
    token: int
    tracks: int
    last_description: int
    arrays: Mapping[str, NDArray[Any]]


class Descriptions:
    """Descriptions and fits. `descriptors` names a kind and its version, such as "facets/1"."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def revision(self) -> int:
        """Return a number that changes when any track is described, forgotten, lost or found."""
        return int(self._database.value("SELECT revision FROM state"))

    def add(
        self,
        track_id: int,
        descriptors: str,
        summary: bytes,
        detail: bytes | None,
        traits: Traits | None = None,
    ) -> None:
        """Store a description, and offer it to the sample. Call `trim_sample` after a batch."""
        description_id = self._database.value(
            "INSERT INTO descriptions VALUES (NULL, ?, ?, ?) RETURNING id",
            [track_id, descriptors, summary],
        )
        self._database.rows(
            "INSERT INTO sample SELECT ?, ?, head, ? FROM tracks WHERE id = ?",
            [description_id, descriptors, detail, track_id],
        )
        if traits:
            StoredTraits(self._database).save(track_id, traits)

    def trim_sample(self, descriptors: str, size: int) -> None:
        """Keep music before other audio, and of each the lowest heads of every stratum in turn.

        So a block of like tracks cannot crowd the others out. A track's turn only gets later as
        others are added, so what is kept does not depend on the order of scanning.
        """
        self._database.rows(
            f"""DELETE FROM sample WHERE description_id IN (
                SELECT description_id FROM ({_SAMPLE})
                ORDER BY is_music DESC, row_number() OVER (
                    PARTITION BY is_music, round(energy * 20), round(tempo / 10),
                        round(min(duration, 400) / 20)
                    ORDER BY head
                ), head LIMIT -1 OFFSET ?2
            )""",
            [descriptors, size],
        )

    def sample(self, descriptors: str) -> list[Sampled]:
        """Return the tracks in the sample, in an order that is as good as random."""
        rows = self._database.rows(
            f"""SELECT drawn.track_id, is_music, summary, detail FROM ({_SAMPLE}) AS drawn
            JOIN sample USING (description_id) JOIN descriptions ON id = description_id
            ORDER BY drawn.head""",
            [descriptors],
        )
        return [Sampled._make(row) for row in rows]

    def sampled_music(self, descriptors: str, since: int) -> tuple[int, int]:
        """Return how many tracks of the sample are music, and how many of those follow `since`."""
        [row] = self._database.rows(
            f"""SELECT count(*), count(*) FILTER (WHERE description_id > ?2)
            FROM ({_SAMPLE}) WHERE is_music""",
            [descriptors, since],
        )
        return tuple(row)

    def summaries(self, descriptors: str, track_ids: list[int]) -> list[bytes]:
        """Return the summaries that exist, in the order given."""
        rows = self._database.rows(
            """SELECT summary FROM json_each(?) CROSS JOIN descriptions
            ON track_id = value AND descriptors = ?""",
            [json.dumps(track_ids), descriptors],
        )
        return [summary for (summary,) in rows]

    def track_ids(self, descriptors: str, since: int = 0) -> NDArray[np.int64]:
        """Return the ids of the tracks that were described after the id `since`, in order."""
        sql = "SELECT track_id AS n FROM descriptions WHERE descriptors = ? AND id > ?"
        return self._database.integers(sql, [descriptors, since])

    def count(self, descriptors: str) -> int:
        """Count one kind. That is all less the others, since SQLite counts a table quickly."""
        every = "SELECT count(*) FROM descriptions"
        others = f"({every} WHERE descriptors < ?1) + ({every} WHERE descriptors > ?1)"
        return int(self._database.value(f"SELECT ({every}) - ({others})", [descriptors]))

    def count_since(self, descriptors: str, since: int) -> int:
        """Return how many descriptions follow the id `since`."""
        sql = "SELECT count(*) FROM descriptions WHERE descriptors = ? AND id > ?"
        return int(self._database.value(sql, [descriptors, since]))

    def last_id(self, descriptors: str | None = None) -> int:
        """Return the id of the last description of a kind, or else the last ever given out."""
        if descriptors:
            sql = "SELECT max(id) FROM descriptions WHERE descriptors = ?"
            return self._database.value(sql, [descriptors]) or 0
        sql = "SELECT seq FROM sqlite_sequence WHERE name = 'descriptions'"
        return self._database.value(sql) or 0

    def head_of(self, description_id: int) -> int | None:
        head: int | None = self._database.value(
            """SELECT head FROM descriptions JOIN tracks ON tracks.id = track_id
            WHERE descriptions.id = ?""",
            [description_id],
        )
        return head

    def heads(self, descriptors: str) -> KnownHeads:
        """Return the identity heads of the tracks that are described by now."""
        return KnownHeads(self._database, descriptors, self.last_id(descriptors))

    def is_superseded(self, old: str, new: str) -> bool:
        """Whether every track that has old descriptors, and a file, has been tried for the new.

        With the music unplugged, none has a file. Then the old are all that there is.
        """
        any_new = "SELECT 1 FROM sample WHERE descriptors = ? LIMIT 1"
        return bool(self._database.value(any_new, [new])) and not self._database.value(
            """SELECT 1 FROM descriptions JOIN tracks ON tracks.id = descriptions.track_id
            JOIN locations ON locations.id = location_id
            WHERE descriptors = ? AND NOT missing AND NOT EXISTS (
                SELECT 1 FROM scan_results WHERE file_id = locations.file_id AND descriptors = ?
            ) LIMIT 1""",
            [old, new],
        )

    def drop(self, descriptors: str) -> None:
        for table in ("descriptions", "scan_results"):
            self._database.rows(f"DELETE FROM {table} WHERE descriptors = ?", [descriptors])

    def fitted_on(self, method: str) -> str | None:
        """Return the descriptors of a method's fit."""
        sql = "SELECT descriptors FROM fits WHERE method = ?"
        descriptors: str | None = self._database.value(sql, [method])
        return descriptors

    def fit(self, method: str) -> StoredFit | None:
        for _, *fields, arrays in self._database.rows(
            "SELECT * FROM fits WHERE method = ?", [method]
        ):
            with suppress(BadZipFile, ValueError, EOFError):  # A damaged fit is made again.
                return StoredFit._make([*fields, dict(np.load(io.BytesIO(arrays)))])
        return None

    def save_fit(self, method: str, fit: StoredFit) -> None:
        arrays = io.BytesIO()
        np.savez(arrays, allow_pickle=False, **fit.arrays)
        self._database.rows(
            "REPLACE INTO fits VALUES (?, ?, ?, ?, ?, ?, ?)", [method, *fit[:-1], arrays.getvalue()]
        )
