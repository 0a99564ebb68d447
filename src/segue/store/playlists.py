"""Stored playlists: their requests, their entries, and their last few changes."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from segue.errors import InputError, StaleError, with_hint
from segue.names import checked, folded
from segue.store.database import Database

# What each playlist was before its last few changes.

KEPT = 20


class PlaylistChange(NamedTuple):
    id: int
    label: str
    """Such as "the refresh"."""


class Changes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, playlist_id: int, label: str, earlier: Sequence[Any]) -> None:
        self._database.rows(
            "INSERT INTO playlist_changes (playlist_id, label, earlier) VALUES (?, ?, ?)",
            [playlist_id, label, json.dumps(earlier)],
        )
        self._database.rows(
            """DELETE FROM playlist_changes WHERE id IN (
                SELECT id FROM playlist_changes WHERE playlist_id = ?
                ORDER BY id DESC LIMIT -1 OFFSET ?
            )""",
            [playlist_id, KEPT],
        )

    def last(self, playlist_id: int) -> PlaylistChange | None:
        sql = "SELECT max(id), label FROM playlist_changes WHERE playlist_id = ?"
        id, label = self._database.rows(sql, [playlist_id])[0]
        return PlaylistChange(id, label) if id else None

    def take(self, change_id: int) -> Any:
        """Forget a change, and return what was there before it."""
        sql = "DELETE FROM playlist_changes WHERE id = ? RETURNING earlier"
        return json.loads(self._database.value(sql, [change_id]))


# Stored playlists: their requests, their entries, and what the listener took out.

Kind = Literal["saved", "draft", "mix"]
Edit = Literal["added", "moved"]

PlaylistKey = str | int
"""The name of a saved playlist, or the id of a list of any kind."""


class StoredPlaylist(NamedTuple):
    id: int
    kind: Kind
    name: str
    request: dict[str, Any] | None
    refreshed: float
    daily: bool


class StoredEntry(NamedTuple):
    track_id: int
    edit: Edit | None = None
    id: int | None = None
    """It is given when the entry is stored, and never used again."""


class Contents(NamedTuple):
    """All that a change may touch."""

    request: dict[str, Any] | None
    seeds: dict[str, int]
    """Those of the request's seeds that name one track."""

    entries: list[StoredEntry]
    removals: list[int]


class Playlists:
    """A track may be forgotten at any time, so rows for one that is gone are passed over."""

    def __init__(self, database: Database) -> None:
        self._database, self.changes = database, Changes(database)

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

    def changeable(self, key: PlaylistKey) -> StoredPlaylist:
        if (playlist := self.get(key)).kind == "mix":
            raise InputError("A daily mix cannot be changed. Keep a copy of it, and change that.")
        return playlist

    def track_ids(self, name: str) -> list[int]:
        """Return a playlist's tracks in order, as they were stored: missing and banned ones too."""
        return [entry.track_id for entry in self.entries(self.get(name).id)]

    def create(self, kind: Literal["saved", "draft"], name: str) -> int:
        is_saved = kind == "saved"
        playlist_id: int = self._database.value(
            """INSERT INTO playlists (kind, name, folded, refreshed, daily)
            VALUES (?, ?, ?, ?, ?) RETURNING id""",
            [
                kind,
                checked(name, "playlist"),
                folded(name) if is_saved else None,
                time.time(),
                is_saved,
            ],
        )
        return playlist_id

    def entries(self, playlist_id: int) -> list[StoredEntry]:
        sql = """SELECT track_id, edit, id FROM playlist_entries
            WHERE playlist_id = ? ORDER BY position"""
        return list(map(StoredEntry._make, self._database.rows(sql, [playlist_id])))

    def contents(self, playlist_id: int) -> Contents:
        seeds = "SELECT seed, track_id FROM playlist_seeds WHERE playlist_id = ?"
        removals = "SELECT track_id FROM playlist_removals WHERE playlist_id = ? ORDER BY 1"
        return Contents(
            self.get(playlist_id).request,
            {json.loads(seed): id for seed, id in self._database.rows(seeds, [playlist_id])},
            self.entries(playlist_id),
            self._database.column(removals, [playlist_id]),
        )

    def set_contents(self, playlist_id: int, contents: Contents) -> None:
        with self._database.transaction():
            self.set_request(playlist_id, contents.request)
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

    def set_refreshed(self, playlist_id: int) -> None:
        self._set(playlist_id, refreshed=time.time())

    def set_request(self, playlist_id: int, request: Mapping[str, Any] | None) -> None:
        self._set(playlist_id, request=None if request is None else json.dumps(request))

    def set_daily(self, playlist_id: int, daily: bool) -> None:
        self._set(playlist_id, daily=daily)

    def set_draft_name(self, playlist_id: int, name: str) -> None:
        self._set(playlist_id, name=checked(name, "playlist"))

    def keep_as(self, playlist_id: int, name: str) -> None:
        """Make it the saved playlist of that name."""
        with self._database.transaction():
            if (taken := self.find(name)) and taken.id != playlist_id:
                raise InputError(
                    f'There is already a playlist "{taken.name}". Choose another name.'
                )
            self._set(
                playlist_id, kind="saved", name=checked(name, "playlist"), folded=folded(name)
            )

    def delete(self, playlist_id: int) -> None:
        self._database.rows("DELETE FROM playlists WHERE id = ?", [playlist_id])

    def _set(self, playlist_id: int, **values: Any) -> None:
        columns = ", ".join(f"{column} = :{column}" for column in values)
        sql = f"UPDATE playlists SET {columns} WHERE id = :id"
        self._database.rows(sql, values | {"id": playlist_id})

    def _select(self, condition: str, *values: int | str) -> list[StoredPlaylist]:
        sql = f"SELECT id, kind, name, request, refreshed, daily FROM playlists WHERE {condition}"
        return [
            StoredPlaylist(id, kind, name, request and json.loads(request), refreshed, bool(daily))
            for id, kind, name, request, refreshed, daily in self._database.rows(sql, values)
        ]


def _identified(entries: list[StoredEntry], before: list[StoredEntry]) -> list[StoredEntry]:
    """A track that stays in a list keeps its entry's id, even if it was chosen anew."""
    taken, free = {entry.id for entry in entries}, defaultdict(list)
    for entry in reversed(before):
        if entry.id not in taken:
            free[entry.track_id].append(entry.id)
    return [
        entry._replace(id=ids.pop()) if not entry.id and (ids := free[entry.track_id]) else entry
        for entry in entries
    ]


# The overview of saved playlists and drafts, and clearing old drafts away.

DAYS_KEPT = 30

_COVERS = 8
_OWN = "playlist_id = playlists.id"
_IS_EDITED = f"""(EXISTS (SELECT 1 FROM playlist_entries WHERE {_OWN} AND edit NOT NULL)
    OR EXISTS (SELECT 1 FROM playlist_removals WHERE {_OWN}))"""


class Summary(NamedTuple):
    id: int
    kind: Kind
    name: str
    refreshed: float
    edited: bool
    length: int
    duration: float
    first_ids: list[int]


class Drafts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def overview(self) -> list[Summary]:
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

    def untouched(self, name: str) -> list[int]:
        """Return the drafts of this name that nobody has edited."""
        sql = f"SELECT id FROM playlists WHERE kind = 'draft' AND name = ? AND NOT {_IS_EDITED}"
        return self._database.column(sql, [name])

    def prune(self) -> None:
        """Delete those that were never edited, and have long been neither made nor played."""
        self._database.rows(
            f"""DELETE FROM playlists WHERE kind = 'draft' AND refreshed < ?1 AND NOT {_IS_EDITED}
            AND NOT EXISTS (SELECT 1 FROM sessions WHERE {_OWN} AND used >= ?1)""",
            [time.time() - DAYS_KEPT * 86400],
        )
