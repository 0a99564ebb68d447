"""The playlists that Segue made on servers."""

import json
from typing import NamedTuple

from segue.store.database import Database


class Version(NamedTuple):
    """A playlist as it was written."""

    name: str
    songs: list[tuple[str, int]]
    """Each one's id and mark."""


class Upload(NamedTuple):
    """The schema explains the fields."""

    id: int | None = None
    server_id: int | None = None
    remote_id: str | None = None
    playlist_id: int | None = None
    mix: int | None = None
    name: str | None = None
    versions: tuple[Version, ...] = ()


class Uploads:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, server_id: int | None) -> list[Upload]:
        """None gives those of connections that have been removed."""
        sql = f"SELECT {', '.join(Upload._fields)} FROM uploads WHERE server_id IS ? ORDER BY id"
        return [
            Upload._make([*row, tuple(map(_version, json.loads(versions)))])
            for *row, versions in self._database.rows(sql, [server_id])
        ]

    def save(self, upload: Upload) -> Upload:
        upload_id = self._database.value(
            """REPLACE INTO uploads VALUES (
                ?, (SELECT id FROM servers WHERE id = ?), ?,
                (SELECT id FROM playlists WHERE id = ?), ?, ?, ?
            ) RETURNING id""",
            [*upload[:-1], json.dumps(upload.versions)],
        )
        return upload._replace(id=upload_id)

    def forget(self, upload: Upload) -> None:
        self._database.rows("DELETE FROM uploads WHERE id = ?", [upload.id])


def _version(stored: tuple[str, list[tuple[str, int]]]) -> Version:
    return Version(stored[0], [(song, mark) for song, mark in stored[1]])
