"""The playlist files that Segue wrote and keeps fresh."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from segue.store.database import Database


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
