"""Stored radios. One with a name is a station; any other lasts as long as its sessions."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.errors import InputError, with_hint
from segue.names import checked, folded
from segue.store.database import Database, json_array
from segue.store.plays import BANNED, PLAY_COLUMNS, StoredPlay, Verdict

_OWN = "radio_id = :radio AND time <= :until"
_OWN_BY_TRACK = f"+{_OWN}"  # The sign keeps SQLite from scanning the radio's index.
_BY_VERDICT = "plays INDEXED BY plays_by_verdict"
_HEARD = "accepted", "skipped"
_FIRST_PAGE = 16


class Omitted(NamedTuple):
    """How many verdicts were left out at one point of a sequence."""

    accepted: int
    skipped: int


class RadioPlays:
    """The plays that a radio had when this was made, with their verdicts as they are now.

    A track is spent while a play keeps it from playing again: one since the radio was last rewound,
    or one that turned it down.
    """

    def __init__(self, database: Database, radio_id: int) -> None:
        self._database = database
        ends = "SELECT {}(time) FROM plays WHERE radio_id = ?"
        self.began: float = database.value(ends.format("min"), [radio_id])
        self.until: float = database.value(ends.format("max"), [radio_id])
        self._values = {"radio": radio_id, "until": self.until}
        marked = database.integers(
            "SELECT 2 * track_id + (spent NOT NULL) AS n FROM radio_tracks WHERE radio_id = ?",
            [radio_id],
        )
        marks = np.zeros((marked[-1] // 2 + 1, 2), bool)
        marks.flat[marked] = True
        self.is_played, self.is_spent = marks[:, 0] | marks[:, 1], marks[:, 1].copy()
        """By track id, up to the highest that has played."""

    def last_judged(self) -> float:
        sql = (
            f"SELECT max(judged) FROM {_BY_VERDICT} WHERE radio_id = :radio AND verdict = :verdict"
        )
        verdicts = *_HEARD, "seed", "unlike"
        return max(self._rows(sql, verdict=verdict)[0][0] or 0 for verdict in verdicts)

    def of_track(self, track_id: int) -> list[StoredPlay]:
        """Return a track's plays, oldest first."""
        if not is_marked(self.is_played, track_id):
            return []
        where = f"track_id = :track AND {_OWN_BY_TRACK} ORDER BY time"
        return self._plays(f"plays WHERE {where}", track=track_id)

    def latest(self, n: int | None) -> list[StoredPlay]:
        """Return the last `n` plays, or all, oldest first."""
        where = f"{_OWN} ORDER BY time DESC LIMIT :n"
        return self._plays(f"plays WHERE {where}", n=-1 if n is None else n)[::-1]

    def backwards(self) -> Iterator[tuple[Verdict | None, bool]]:
        """Yield each play's verdict and whether its track had played before, the latest first."""
        return self._paged(
            f"""SELECT verdict, EXISTS (
                SELECT 1 FROM plays AS earlier WHERE earlier.track_id = plays.track_id
                AND earlier.time < plays.time AND +earlier.radio_id = :radio
            ) FROM plays WHERE {_OWN} ORDER BY time DESC"""
        )

    def spent_backwards(self) -> Iterator[int]:
        """Yield the spent tracks, from the one that became so last."""
        sql = "SELECT track_id FROM radio_tracks WHERE radio_id = :radio AND spent <= :until"
        return (track_id for (track_id,) in self._paged(f"{sql} ORDER BY spent DESC"))

    def rested(self, before: float) -> Iterator[tuple[float, int]]:
        """Yield the last time and the id of spent, liked tracks, oldest first, up to a time."""
        # If `last` is before `rated`, the track is spent by a skip from before a rewind.
        return self._paged(
            """SELECT last, track_id FROM radio_tracks WHERE radio_id = :radio
            AND verdict = 'accepted' AND last < :before AND last >= rated ORDER BY last""",
            before=before,
        )

    def with_verdict(self, verdict: Verdict) -> list[StoredPlay]:
        return self._plays(f"{_BY_VERDICT} WHERE {_OWN} AND verdict = :verdict", verdict=verdict)

    def last_heard(self, n: int, since: float) -> list[StoredPlay]:
        """Return the last `n` yeses and the last `n` skips, among the plays since a time."""
        source = f"""{_BY_VERDICT} WHERE {_OWN} AND verdict = :verdict
            AND judged >= :since AND time >= :since ORDER BY judged DESC LIMIT :n"""
        return [p for each in _HEARD for p in self._plays(source, verdict=each, since=since, n=n)]

    def banned_likes(self) -> list[int]:
        """Return the banned tracks that are seeds or were accepted."""
        rows = self._rows(
            f"""WITH banned (id) AS ({BANNED}) SELECT id FROM banned WHERE EXISTS (
                SELECT 1 FROM plays WHERE track_id = banned.id AND {_OWN_BY_TRACK}
                AND +verdict IN ('accepted', 'seed')
            )"""
        )
        return [track_id for (track_id,) in rows]

    def verdicts(
        self, depth: int | None, depth_skips: int, track_ids: Iterable[int]
    ) -> Iterator[StoredPlay | Omitted]:
        """Yield the plays that have a verdict, in the order of the verdicts, and omit the middle.

        What stays is all that was asked for outright, all plays of `track_ids`, and of the other
        yeses and skips the first and the last `depth`. `Strategy` explains `depth_skips`.
        """
        ids = json_array(track_ids)
        plays = self.with_verdict("seed") + self.with_verdict("unlike")
        plays += self._plays(
            f"""json_each(:ids) CROSS JOIN plays ON track_id = value
            WHERE {_OWN_BY_TRACK} AND +verdict NOT NULL""",
            ids=ids,
        )
        middles = self._middles(depth, depth_skips, ids)
        for verdict, (low, high) in middles.items():
            for part in ("judged IS NULL", "judged <= :low", "judged > :high"):
                source = f"{_BY_VERDICT} WHERE {_OWN} AND verdict = :verdict AND {part}"
                plays += self._plays(source, verdict=verdict, low=low, high=high)
        plays = sorted(set(plays), key=lambda play: (play.judged or 0, play.time, play.track_id))
        previous = -math.inf
        for judged, same_time in groupby(plays, lambda play: play.judged or 0):
            group, omitted = list(same_time), Counter[str]()
            for verdict, (low, high) in middles.items():
                if max(previous, low) < min(judged, high):
                    omitted[verdict] = self._count(verdict, max(previous, low), min(judged, high))
                    omitted[verdict] -= sum(p.verdict == verdict and judged <= high for p in group)
            if omitted.total():
                yield Omitted(omitted["accepted"], omitted["skipped"])
            yield from group
            previous = judged

    def _middles(
        self, depth: int | None, depth_skips: int, ids: str
    ) -> dict[str, tuple[float, float]]:
        """Return for each kind the times after which, and up to which, verdicts may be omitted."""

        def times(verdict: str, order: str, n: int, end: float = math.inf) -> list[float]:
            rows = self._rows(
                f"""SELECT judged FROM {_BY_VERDICT} WHERE {_OWN} AND verdict = :verdict
                AND judged < :end AND track_id NOT IN (SELECT value FROM json_each(:ids))
                ORDER BY judged {order} LIMIT :n""",
                verdict=verdict,
                end=end,
                ids=ids,
                n=n,
            )
            return [judged for (judged,) in rows]

        middles = dict.fromkeys(_HEARD, (math.inf, math.inf))
        if depth:
            end = min(times("skipped", "DESC", depth_skips), default=math.inf)
            for verdict in _HEARD:
                if len(last := times(verdict, "DESC", depth, end)) == depth:
                    low = times(verdict, "ASC", depth)[-1]
                    middles[verdict] = low, math.nextafter(last[-1], 0)
        return middles

    def _count(self, verdict: str, low: float, high: float) -> int:
        sql = f"""SELECT count(*) FROM {_BY_VERDICT}
            WHERE {_OWN} AND verdict = :verdict AND judged > :low AND judged <= :high"""
        return int(self._rows(sql, verdict=verdict, low=low, high=high)[0][0])

    def _paged(self, sql: str, **values: Any) -> Iterator[Any]:
        """Read ever longer pages as they are needed. An open cursor would hold an old snapshot."""
        offset, size = 0, _FIRST_PAGE
        while rows := self._rows(f"{sql} LIMIT :n OFFSET :at", n=size, at=offset, **values):
            yield from rows
            offset, size = offset + size, 4 * size

    def _plays(self, source: str, **values: Any) -> list[StoredPlay]:
        rows = self._rows(f"SELECT {PLAY_COLUMNS} FROM {source}", **values)
        return list(map(StoredPlay._make, rows))

    def _rows(self, sql: str, **values: Any) -> list[Any]:
        return self._database.rows(sql, self._values | values)


def is_marked(marks: NDArray[np.bool_], track_id: int) -> bool:
    """Look a track up in flags by id, which end at the highest id that is set."""
    return track_id < len(marks) and bool(marks[track_id])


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
