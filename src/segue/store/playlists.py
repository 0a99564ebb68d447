"""Stored playlists: their requests, their entries, and their last few changes."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, Literal, NamedTuple

from segue.errors import InputError, StaleError, with_hint
from segue.names import checked, folded
from segue.store.database import Database

Kind = Literal["saved", "draft", "mix"]
Edit = Literal["added", "moved"]

PlaylistKey = str | int
"""The name of a saved playlist, or the id of a list of any kind."""

_CHANGES_KEPT = 20
_DRAFT_DAYS = 30
_COVERS = 8
_OWN = "playlist_id = playlists.id"
_IS_EDITED = f"""(EXISTS (SELECT 1 FROM playlist_entries WHERE {_OWN} AND edit NOT NULL)
    OR EXISTS (SELECT 1 FROM playlist_removals WHERE {_OWN}))"""


class StoredPlaylist(NamedTuple):
    id: int
    """0 until it is saved."""

    kind: Kind
    name: str
    request: dict[str, Any] | None = None
    refreshed: float = 0
    daily: bool = False


class StoredEntry(NamedTuple):
    track_id: int
    edit: Edit | None = None
    id: int | None = None
    """None until the entry is stored. An id is never used again."""


class Contents(NamedTuple):
    """All that a change may touch."""

    request: dict[str, Any] | None
    seeds: dict[str, int]
    """The track id of each of the request's seeds that names one track."""

    entries: list[StoredEntry]
    removals: list[int]


class PlaylistChange(NamedTuple):
    id: int
    label: str
    """Such as "the refresh"."""


class Summary(NamedTuple):
    id: int
    kind: Kind
    name: str
    refreshed: float
    edited: bool
    length: int
    duration: float
    first_ids: list[int]


class Playlists:
    """Lists of all kinds. A write passes over any track that has been forgotten meanwhile."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, kind: Kind = "saved") -> list[StoredPlaylist]:
        return self._select("kind = ? ORDER BY folded", kind)

    def by_id(self, playlist_id: int) -> StoredPlaylist | None:
        return next(iter(self._select("id = ?", playlist_id)), None)

    def find(self, name: str) -> StoredPlaylist | None:
        return next(iter(self._select("kind = 'saved' AND folded = ?", folded(name))), None)

    def get(self, key: PlaylistKey) -> StoredPlaylist:
        if playlist := self.by_id(key) if isinstance(key, int) else self.find(key):
            return playlist
        if isinstance(key, int):
            raise StaleError("That playlist is no longer there.")
        raise InputError(
            with_hint(f'There is no playlist "{key}".', "See what there is: segue playlists")
        )

    def summaries(self) -> list[Summary]:
        """Return the saved playlists by name, and then the drafts, latest first."""
        rows = self._database.rows(
            f"""SELECT playlists.id, kind, name, refreshed, {_IS_EDITED},
                count(tracks.id), total(duration), (SELECT json_group_array(track_id) FROM (
                    SELECT track_id FROM playlist_entries WHERE {_OWN} ORDER BY position LIMIT ?
                ))
            FROM playlists LEFT JOIN playlist_entries ON {_OWN}
            LEFT JOIN tracks ON tracks.id = track_id WHERE kind != 'mix'
            GROUP BY playlists.id ORDER BY kind DESC, folded, refreshed DESC""",
            [_COVERS],
        )
        return [
            Summary(id, kind, name, refreshed, bool(edited), length, duration, json.loads(ids))
            for id, kind, name, refreshed, edited, length, duration, ids in rows
        ]

    def unedited_draft(
        self, name: str, request: dict[str, Any] | None, track_ids: list[int]
    ) -> StoredPlaylist | None:
        """Return a draft with just this name, request and tracks, if nobody has edited it."""
        for draft in self._select(f"kind = 'draft' AND name = ? AND NOT {_IS_EDITED}", name):
            if draft.request == request and self.track_ids(draft.id) == track_ids:
                return draft
        return None

    def track_ids(self, key: PlaylistKey) -> list[int]:
        """Return a playlist's tracks in order, as they were stored: missing and banned ones too."""
        return [entry.track_id for entry in self.entries(self.get(key).id)]

    def entries(self, playlist_id: int) -> list[StoredEntry]:
        sql = """SELECT track_id, edit, id FROM playlist_entries
            WHERE playlist_id = ? ORDER BY position"""
        return list(map(StoredEntry._make, self._database.rows(sql, [playlist_id])))

    def contents(self, playlist: StoredPlaylist) -> Contents:
        seeds = "SELECT seed, track_id FROM playlist_seeds WHERE playlist_id = ?"
        removals = "SELECT track_id FROM playlist_removals WHERE playlist_id = ? ORDER BY 1"
        return Contents(
            playlist.request,
            {json.loads(seed): id for seed, id in self._database.rows(seeds, [playlist.id])},
            self.entries(playlist.id),
            self._database.column(removals, [playlist.id]),
        )

    def save(self, playlist: StoredPlaylist) -> StoredPlaylist:
        """Create or update a saved playlist or a draft. A saved playlist's name must be free."""
        name, is_saved = checked(playlist.name, "playlist"), playlist.kind == "saved"
        values = playlist._asdict() | {
            "name": name,
            "folded": folded(name) if is_saved else None,
            "request": None if playlist.request is None else json.dumps(playlist.request),
        }
        with self._database.transaction():
            if is_saved and (taken := self.find(name)) and taken.id != playlist.id:
                raise InputError(
                    f'There is already a playlist "{taken.name}". Choose another name.'
                )
            playlist_id = self._database.value(
                """INSERT INTO playlists (id, kind, name, folded, request, refreshed, daily)
                VALUES (nullif(:id, 0), :kind, :name, :folded, :request, :refreshed, :daily)
                ON CONFLICT (id) DO UPDATE SET (kind, name, folded, request, refreshed, daily)
                    = (:kind, :name, :folded, :request, :refreshed, :daily)
                RETURNING id""",
                values,
            )
        return playlist._replace(id=playlist_id, name=name)

    def set_contents(self, playlist_id: int, contents: Contents) -> None:
        """Store all but the request, which `save` does."""
        with self._database.transaction():
            self.set_tracks(playlist_id, contents.entries)
            for table in ("playlist_seeds", "playlist_removals"):
                self._database.rows(f"DELETE FROM {table} WHERE playlist_id = ?", [playlist_id])
            self._database.repeat(
                "INSERT INTO playlist_seeds SELECT ?, ?, id FROM tracks WHERE id = ?",
                ([playlist_id, json.dumps(seed), id] for seed, id in contents.seeds.items()),
            )
            self._database.repeat(
                "INSERT INTO playlist_removals SELECT id, ? FROM tracks WHERE id = ?",
                ([playlist_id, track_id] for track_id in contents.removals),
            )

    def set_tracks(self, playlist_id: int, entries: Iterable[StoredEntry]) -> None:
        with self._database.transaction():
            entries = _identified(list(entries), self.entries(playlist_id))
            self._database.rows("DELETE FROM playlist_entries WHERE playlist_id = ?", [playlist_id])
            self._database.repeat(
                "INSERT INTO playlist_entries SELECT ?5, ?1, ?2, id, ?4 FROM tracks WHERE id = ?3",
                ([playlist_id, position, *entry] for position, entry in enumerate(entries)),
            )

    def delete(self, playlist_id: int) -> None:
        self._database.rows("DELETE FROM playlists WHERE id = ?", [playlist_id])

    def prune_drafts(self) -> None:
        """Delete the drafts that were never edited, and have long been neither made nor played."""
        self._database.rows(
            f"""DELETE FROM playlists WHERE kind = 'draft' AND refreshed < ?1 AND NOT {_IS_EDITED}
            AND NOT EXISTS (SELECT 1 FROM sessions WHERE {_OWN} AND used >= ?1)""",
            [time.time() - _DRAFT_DAYS * 86400],
        )

    def add_change(self, playlist_id: int, label: str, earlier: Contents) -> None:
        """Remember what a playlist held before a change, and forget the oldest changes."""
        self._database.rows(
            "INSERT INTO playlist_changes (playlist_id, label, earlier) VALUES (?, ?, ?)",
            [playlist_id, label, json.dumps(earlier)],
        )
        self._database.rows(
            """DELETE FROM playlist_changes WHERE id IN (
                SELECT id FROM playlist_changes WHERE playlist_id = ?
                ORDER BY id DESC LIMIT -1 OFFSET ?
            )""",
            [playlist_id, _CHANGES_KEPT],
        )

    def last_change(self, playlist_id: int) -> PlaylistChange | None:
        sql = "SELECT max(id), label FROM playlist_changes WHERE playlist_id = ?"
        id, label = self._database.rows(sql, [playlist_id])[0]
        return PlaylistChange(id, label) if id else None

    def before_change(self, change_id: int) -> Contents | None:
        sql = "SELECT earlier FROM playlist_changes WHERE id = ?"
        if not (earlier := self._database.value(sql, [change_id])):
            return None
        request, seeds, entries, removals = json.loads(earlier)
        return Contents(request, seeds, list(map(StoredEntry._make, entries)), removals)

    def forget_change(self, change_id: int) -> None:
        self._database.rows("DELETE FROM playlist_changes WHERE id = ?", [change_id])

    def _select(self, condition: str, *values: int | str) -> list[StoredPlaylist]:
        sql = f"SELECT id, kind, name, request, refreshed, daily FROM playlists WHERE {condition}"
        return [
            StoredPlaylist(id, kind, name, request and json.loads(request), refreshed, bool(daily))
            for id, kind, name, request, refreshed, daily in self._database.rows(sql, values)
        ]


def _identified(entries: list[StoredEntry], before: list[StoredEntry]) -> list[StoredEntry]:
    """Give each entry that has no id the id of an entry before with its track, if one is free."""
    taken, free = {entry.id for entry in entries}, defaultdict(list)
    for entry in reversed(before):
        if entry.id not in taken:
            free[entry.track_id].append(entry.id)
    return [
        entry._replace(id=ids.pop()) if not entry.id and (ids := free[entry.track_id]) else entry
        for entry in entries
    ]


# Daily mixes: what each is known by, and its tracks on the last few days that were asked for.

DAYS_KEPT = 31


class StoredMix(NamedTuple):
    name: str
    track_ids: list[int]
    id: int | None = None


class Mixes:
    """The stored daily mixes. Each is known by its number, and its cluster by its seeds."""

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
        """Return the name that each mix was given last."""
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
