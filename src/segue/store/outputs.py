"""What Segue wrote outside the library, and so may write again: files and uploads."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from segue.store.database import Database

# The playlist files that Segue wrote and keeps fresh.


class ExportedFile(NamedTuple):
    path: Path
    options: dict[str, Any]
    """The keywords of `Export`."""

    content: bytes
    """As Segue last wrote or read it."""

    versions: tuple[list[int], ...] = ()
    """The ids that it has held lately, since a player may write an old list back."""


class Exports:
    """A file belongs to one saved playlist, or for None, to the daily mixes."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, playlist_id: int | None) -> list[ExportedFile]:
        sql = """SELECT path, options, content, versions FROM exports
            WHERE playlist_id IS ? ORDER BY path"""
        return [
            ExportedFile(Path(os.fsdecode(path)), json.loads(options), content, (*json.loads(ids),))
            for path, options, content, ids in self._database.rows(sql, [playlist_id])
        ]

    def save(self, playlist_id: int | None, file: ExportedFile) -> None:
        self._database.rows(
            "REPLACE INTO exports VALUES (?, ?, ?, ?, ?)",
            [
                os.fsencode(file.path),
                playlist_id,
                json.dumps(file.options),
                file.content,
                json.dumps(file.versions),
            ],
        )

    def forget(self, path: Path) -> None:
        self._database.rows("DELETE FROM exports WHERE path = ?", [os.fsencode(path)])


# The playlists that Segue made on servers.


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
