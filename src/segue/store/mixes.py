"""Daily mixes: what each is known by, and its tracks on the last few days that were asked for."""

import time
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from segue.store.database import Database
from segue.store.playlists import Playlists, StoredEntry

DAYS_KEPT = 31


class StoredMix(NamedTuple):
    name: str
    track_ids: list[int]
    id: int | None = None


class Mixes:
    """A mix is known by its number, and its cluster by its seeds."""

    def __init__(self, database: Database) -> None:
        self._database, self._playlists = database, Playlists(database)

    def seeds(self) -> dict[int, list[int]]:
        seeds: dict[int, list[int]] = {}
        sql = "SELECT number, track_id FROM mix_seeds ORDER BY number, track_id"
        for number, track_id in self._database.rows(sql):
            seeds.setdefault(number, []).append(track_id)
        return seeds

    def set_seeds(self, seeds: Mapping[int, Sequence[int]]) -> None:
        with self._database.transaction():
            self._database.rows("DELETE FROM mix_seeds")
            self._database.repeat(
                "INSERT INTO mix_seeds SELECT id, ? FROM tracks WHERE id = ?",
                ([number, track_id] for number, ids in seeds.items() for track_id in ids),
            )

    def names(self) -> dict[int, str]:
        """Return the name that each was given last."""
        sql = "SELECT number, name FROM playlists WHERE kind = 'mix' ORDER BY id"
        return dict(self._database.rows(sql))

    def of_day(self, day: date) -> dict[int, StoredMix]:
        sql = "SELECT id, number, name FROM playlists WHERE day = ?"
        with self._database.transaction(write=False):
            return {
                number: StoredMix(name, [each.track_id for each in self._playlists.entries(id)], id)
                for id, number, name in self._database.rows(sql, [day.isoformat()])
            }

    def save(self, day: date, mixes: Mapping[int, StoredMix]) -> None:
        """Store some of a day's mixes. The days that were made longest ago go, but never today."""
        with self._database.transaction():
            for number, mix in mixes.items():
                playlist_id = self._database.value(
                    """INSERT INTO playlists (kind, name, day, number, refreshed)
                    VALUES ('mix', ?1, ?2, ?3, ?4)
                    ON CONFLICT (day, number) DO UPDATE SET name = ?1, refreshed = ?4
                    RETURNING id""",
                    [mix.name, day.isoformat(), number, time.time()],
                )
                self._playlists.set_tracks(playlist_id, map(StoredEntry, mix.track_ids))
            self._database.rows(
                """DELETE FROM playlists WHERE day != ? AND day NOT IN (
                    SELECT day FROM playlists WHERE day NOT NULL
                    GROUP BY day ORDER BY max(refreshed) DESC LIMIT ?
                )""",
                [date.today().isoformat(), DAYS_KEPT],
            )
