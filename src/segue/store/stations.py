"""Named radios. What each has learned is its part of the history."""

import json
import unicodedata
from typing import Any, NamedTuple

from segue.errors import InputError
from segue.store.database import Database
from segue.text import one_line

LONGEST_NAME = 100


class Station(NamedTuple):
    id: int
    name: str
    settings: dict[str, Any]
    accepted: int
    """This includes the seeds."""

    skipped: int
    last_played: float | None


class Stations:
    """Names are matched in any letter case."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Station]:
        return self._select(None)

    def find(self, name: str) -> Station | None:
        return next(iter(self._select(_folded(name))), None)

    def named(self, name: str) -> Station:
        if station := self.find(name):
            return station
        raise InputError(f'There is no station "{name}". See what there is: segue stations')

    def save(self, name: str, settings: dict[str, Any]) -> int:
        """Create a station, or change its settings, and return its id."""
        station_id: int = self._database.value(
            """INSERT INTO stations VALUES (NULL, ?, ?, ?)
            ON CONFLICT (folded) DO UPDATE SET settings = excluded.settings RETURNING id""",
            [_checked(name), _folded(name), json.dumps(settings)],
        )
        return station_id

    def rename(self, name: str, new_name: str) -> None:
        with self._database.transaction():
            station, taken = self.named(name), self.find(new_name)
            if taken and taken.id != station.id:
                raise InputError(f'There is already a station "{taken.name}". Choose another name.')
            self._database.rows(
                "UPDATE stations SET name = ?, folded = ? WHERE id = ?",
                [_checked(new_name), _folded(new_name), station.id],
            )

    def delete(self, name: str) -> None:
        """Remove a station. Its plays stay in the history."""
        self._database.rows("DELETE FROM stations WHERE id = ?", [self.named(name).id])

    def _select(self, folded: str | None) -> list[Station]:
        rows = self._database.rows(
            """SELECT id, name, settings, count(*) FILTER (WHERE verdict IN ('accepted', 'seed')),
                count(*) FILTER (WHERE verdict = 'skipped'), max(time)
            FROM stations LEFT JOIN history ON station_id = id
            WHERE ?1 IS NULL OR folded = ?1 GROUP BY id ORDER BY folded""",
            [folded],
        )
        return [
            Station(id, name, json.loads(settings), *rest) for id, name, settings, *rest in rows
        ]


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(one_line(name).split()))


def _folded(name: str) -> str:
    return _tidy(name).casefold()


def _checked(name: str) -> str:
    if not 0 < len(_tidy(name)) <= LONGEST_NAME:
        raise InputError(f"A station's name must have 1 to {LONGEST_NAME} characters.")
    return _tidy(name)
