"""Saved playlists: their requests, their entries, and what the listener took out."""

import json
import time
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from segue.errors import InputError
from segue.store.database import Database
from segue.store.naming import checked, folded

Edit = Literal["added", "moved"]

_SAVED = "SELECT id, name, request, refreshed FROM playlists WHERE kind = 'saved'"


class StoredPlaylist(NamedTuple):
    id: int
    name: str
    request: dict[str, Any] | None
    refreshed: float


class StoredEntry(NamedTuple):
    track_id: int
    edit: Edit | None = None


class Playlists:
    """A track may be forgotten at any time, so rows for one that is gone are passed over."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[StoredPlaylist]:
        return self._select("ORDER BY folded")

    def by_id(self, playlist_id: int) -> StoredPlaylist | None:
        return next(iter(self._select("AND id = ?", playlist_id)), None)

    def find(self, name: str) -> StoredPlaylist | None:
        return next(iter(self._select("AND folded = ?", folded(name))), None)

    def named(self, name: str) -> StoredPlaylist:
        if playlist := self.find(name):
            return playlist
        raise InputError(f'There is no playlist "{name}". See what there is: segue playlists')

    def track_ids(self, name: str) -> list[int]:
        """Return a playlist's tracks in order, as they were stored: missing and banned ones too."""
        return [entry.track_id for entry in self.entries(self.named(name).id)]

    def save(self, name: str, request: Mapping[str, Any] | None, seeds: Mapping[str, int]) -> None:
        """Create a playlist, or change its request. `seeds` are those that name one track."""
        with self._database.transaction():
            playlist_id = self._database.value(
                """INSERT INTO playlists (kind, name, folded, request, refreshed)
                VALUES ('saved', ?1, ?2, ?3, ?4)
                ON CONFLICT (kind, folded) DO UPDATE SET request = ?3, refreshed = ?4
                RETURNING id""",
                [checked(name, "playlist"), folded(name), _json(request), time.time()],
            )
            self._database.rows("DELETE FROM playlist_seeds WHERE playlist_id = ?", [playlist_id])
            self._database.repeat(
                "INSERT INTO playlist_seeds SELECT ?, ?, id FROM tracks WHERE id = ?",
                ([playlist_id, json.dumps(seed), track_id] for seed, track_id in seeds.items()),
            )

    def seeds(self, playlist_id: int) -> dict[str, int]:
        sql = "SELECT seed, track_id FROM playlist_seeds WHERE playlist_id = ?"
        return {json.loads(seed): id for seed, id in self._database.rows(sql, [playlist_id])}

    def entries(self, playlist_id: int) -> list[StoredEntry]:
        sql = "SELECT track_id, edit FROM playlist_entries WHERE playlist_id = ? ORDER BY position"
        return list(map(StoredEntry._make, self._database.rows(sql, [playlist_id])))

    def removals(self, playlist_id: int) -> list[int]:
        sql = "SELECT track_id FROM playlist_removals WHERE playlist_id = ?"
        return self._database.column(sql, [playlist_id])

    def set_tracks(
        self, playlist_id: int, entries: Iterable[StoredEntry], removals: Iterable[int] = ()
    ) -> None:
        with self._database.transaction():
            for table in ("playlist_entries", "playlist_removals"):
                self._database.rows(f"DELETE FROM {table} WHERE playlist_id = ?", [playlist_id])
            self._database.repeat(
                "INSERT INTO playlist_entries SELECT ?1, ?2, id, ?4 FROM tracks WHERE id = ?3",
                ([playlist_id, position, *entry] for position, entry in enumerate(entries)),
            )
            self._database.repeat(
                "INSERT INTO playlist_removals SELECT id, ? FROM tracks WHERE id = ?",
                ([playlist_id, track_id] for track_id in set(removals)),
            )

    def set_refreshed(self, playlist_id: int) -> None:
        sql = "UPDATE playlists SET refreshed = ? WHERE id = ?"
        self._database.rows(sql, [time.time(), playlist_id])

    def set_request(self, playlist_id: int, request: Mapping[str, Any]) -> None:
        sql = "UPDATE playlists SET request = ? WHERE id = ?"
        self._database.rows(sql, [_json(request), playlist_id])

    def set_name(self, playlist_id: int, name: str) -> None:
        with self._database.transaction():
            if (taken := self.find(name)) and taken.id != playlist_id:
                raise InputError(
                    f'There is already a playlist "{taken.name}". Choose another name.'
                )
            self._database.rows(
                "UPDATE playlists SET name = ?, folded = ? WHERE id = ?",
                [checked(name, "playlist"), folded(name), playlist_id],
            )

    def delete(self, playlist_id: int) -> None:
        self._database.rows("DELETE FROM playlists WHERE id = ?", [playlist_id])

    def _select(self, clause: str, *values: int | str) -> list[StoredPlaylist]:
        return [
            StoredPlaylist(id, name, request and json.loads(request), refreshed)
            for id, name, request, refreshed in self._database.rows(f"{_SAVED} {clause}", values)
        ]


def _json(request: Mapping[str, Any] | None) -> str | None:
    return None if request is None else json.dumps(request)
