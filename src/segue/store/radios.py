"""Stored radios. One with a name is a station; any other lasts as long as its sessions."""

import json
from typing import Any, NamedTuple

from segue.errors import InputError, with_hint
from segue.names import checked, folded
from segue.store.database import Database
from segue.store.plays import BANNED
from segue.store.radio_plays import RadioPlays


class StoredRadio(NamedTuple):
    id: int
    name: str | None
    request: dict[str, Any]
    rewound: float
    """When the radio was last allowed to play its tracks again."""

    account: int | None
    revision: int
    """Changes with its plays."""


class Station(NamedTuple):
    id: int
    name: str
    settings: dict[str, Any]
    """The request, and when the station was `rewound`."""

    accepted: int
    """Songs, each by its latest verdict. This includes the seeds, and none that is banned."""

    skipped: int
    last_played: float | None


class Radios:
    """The table of radios. Names are matched in any letter case."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def stations(self) -> list[Station]:
        rows = self._database.rows(
            f"""WITH songs AS (
                SELECT radio_id, track_id, verdict, max(rated)
                FROM radios CROSS JOIN radio_tracks ON radio_id = radios.id
                CROSS JOIN tracks ON tracks.id = track_id
                WHERE name NOT NULL AND verdict NOT NULL
                GROUP BY radio_id, coalesce(recording, -track_id)
            ) SELECT id, name, request, rewound,
                count(*) FILTER (
                    WHERE verdict IN ('accepted', 'seed') AND track_id NOT IN ({BANNED})
                ),
                count(*) FILTER (WHERE verdict = 'skipped'),
                (SELECT max(time) FROM plays WHERE radio_id = radios.id)
            FROM radios LEFT JOIN songs ON radio_id = id
            WHERE name NOT NULL GROUP BY id ORDER BY folded"""
        )
        return [
            Station(id, name, json.loads(request) | {"rewound": rewound}, *counts)
            for id, name, request, rewound, *counts in rows
        ]

    def by_id(self, radio_id: int) -> StoredRadio | None:
        return self._select("id", radio_id)

    def find(self, name: str) -> StoredRadio | None:
        return self._select("folded", folded(name))

    def named(self, name: str) -> StoredRadio:
        if station := self.find(name):
            return station
        raise InputError(
            with_hint(f'There is no station "{name}".', "See what there is: segue stations")
        )

    def plays(self, radio_id: int) -> RadioPlays:
        """Return a reader of the plays that a radio has now, which must be at least one."""
        return RadioPlays(self._database, radio_id)

    def has_more_plays(self, radio_id: int, n: int) -> bool:
        """Whether a radio has more than `n` plays."""
        sql = "SELECT 1 FROM plays WHERE radio_id = ? LIMIT 1 OFFSET ?"
        return bool(self._database.value(sql, [radio_id, n]))

    def save(self, name: str | None, request: dict[str, Any], account: int | None = None) -> int:
        """Create a radio, or change the request of the station with this name. Return its id."""
        names = [None, None] if name is None else [checked(name, "station"), folded(name)]
        radio_id: int = self._database.value(
            """INSERT INTO radios (name, folded, request, account_id) VALUES (?, ?, ?, ?)
            ON CONFLICT (folded) DO UPDATE SET request = excluded.request RETURNING id""",
            [*names, json.dumps(request), account],
        )
        return radio_id

    def set_name(self, radio_id: int, name: str) -> None:
        with self._database.transaction():
            if (taken := self.find(name)) and taken.id != radio_id:
                raise InputError(f'There is already a station "{taken.name}". Choose another name.')
            if not self._database.rows(
                "UPDATE radios SET name = ?, folded = ? WHERE id = ? RETURNING 1",
                [checked(name, "station"), folded(name), radio_id],
            ):
                raise InputError("That radio is gone. Start another.")

    def rewind(self, radio_id: int, time: float) -> None:
        self._database.rows("UPDATE radios SET rewound = ? WHERE id = ?", [time, radio_id])

    def delete(self, radio_id: int) -> None:
        """Remove a station. Its plays stay, and a session that is on it goes on, unnamed."""
        with self._database.transaction():
            sql = "UPDATE radios SET name = NULL, folded = NULL WHERE id = ?"
            self._database.rows(sql, [radio_id])
            self.prune()

    def prune(self) -> None:
        """Remove the radios that have no name and no session."""
        self._database.rows(
            """DELETE FROM radios WHERE name IS NULL
            AND id NOT IN (SELECT radio_id FROM sessions WHERE radio_id NOT NULL)"""
        )

    def account(self, server_id: int, name: str) -> int | None:
        """Return the account of a server's user. The one who connected it is the owner: None."""
        database = self._database
        for url, owner in database.rows("SELECT url, user FROM servers WHERE id = ?", [server_id]):
            if name.casefold() == owner.casefold():
                return None
            find = "SELECT id FROM accounts WHERE url = ? AND name = ?"
            if not database.value(find, [url, name]):
                database.rows(
                    "INSERT OR IGNORE INTO accounts (url, name) VALUES (?, ?)", [url, name]
                )
            account: int = database.value(find, [url, name])
            return account
        raise InputError("That server is no longer connected.")

    def _select(self, column: str, value: int | str) -> StoredRadio | None:
        sql = f"""SELECT id, name, request, rewound, account_id, revision FROM radios
            WHERE {column} = ?"""
        for radio_id, name, request, *rest in self._database.rows(sql, [value]):
            return StoredRadio(radio_id, name, json.loads(request), *rest)
        return None
