"""What scans remember: the folders that they were given, and the files that they found."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.store.database import Database, json_array
from segue.track import Failure

Stamp = tuple[int, int]
"""A file's size, and a number made of the times when it last changed."""

RETRY: Stamp = (-1, -1)
"""Matches no file. Stored after a failure that may pass, so that the next scan tries again."""

TAG_READER = 1
"""Raise this when scans get more from a file's tags. The next one then reads all tags again."""

LOST = "(overwritten OR files.missing)"
"""Holds for a location that no longer has its track."""

WITHIN = "(path = :path OR path > :below AND path < :above)"

_IS_ITS_RESULT = f"file_id = files.id AND descriptors = :descriptors AND tag_reader >= {TAG_READER}"


def within(path: Path) -> dict[str, bytes]:
    """Return the values for WITHIN, which holds for a path and for all that lies under it."""
    folder, separator = os.fsencode(path).rstrip(os.sep.encode()), ord(os.sep)
    below, above = folder + bytes([separator]), folder + bytes([separator + 1])
    return {"path": os.fsencode(path), "below": below, "above": above}


class KnownFile(NamedTuple):
    size: int
    modified: int
    sheet: bytes | None
    missing: bool
    tracks: int | None
    """How many tracks it gave, or None if these descriptors or today's tags are yet to be read."""

    failure: str | None
    code_page: str | None
    """The one that the user last named for it."""


class Files:
    def __init__(self, database: Database) -> None:
        self._database = database

    def roots(self) -> dict[Path, list[str]]:
        """Return each path that was added, with the patterns that are left out of it."""
        rows = self._database.rows("SELECT path, excluded FROM roots")
        return {Path(os.fsdecode(path)): json.loads(excluded) for path, excluded in rows}

    def remember_root(self, path: Path, excluded: list[str]) -> None:
        self._database.rows(
            "REPLACE INTO roots VALUES (?, ?)", [os.fsencode(path), json.dumps(excluded)]
        )

    def settled(
        self, root: Path, descriptors: str, code_page: str
    ) -> Iterator[tuple[bytes, int, int, int, int]]:
        """Yield the path, stamp, id and tracks of each file that needs nothing as it is."""
        return self._database.each(
            f"""SELECT path, size, modified, id, tracks FROM files CROSS JOIN scan_results
            ON {_IS_ITS_RESULT} WHERE {WITHIN} AND tracks AND failure IS NULL AND sheet IS NULL
            AND NOT missing AND :code_page IN ('', code_page)""",
            within(root) | {"descriptors": descriptors, "code_page": code_page},
        )

    def ids_within(self, root: Path) -> NDArray[np.int64]:
        return self._database.integers(f"SELECT id AS n FROM files WHERE {WITHIN}", within(root))

    def known(self, ids: Iterable[int], descriptors: str) -> Iterator[tuple[bytes, KnownFile]]:
        rows = self._database.each(
            f"""SELECT files.path, size, modified, sheet, missing, tracks, failure, code_page
            FROM json_each(:ids) CROSS JOIN files ON files.id = value
            LEFT JOIN scan_results ON {_IS_ITS_RESULT}""",
            {"ids": json_array(ids), "descriptors": descriptors},
        )
        return ((row[0], KnownFile._make(row[1:])) for row in rows)

    def holds(self, path: Path) -> bool:
        """Whether a scan has been given this path, or has found anything at it or under it."""
        found = (f"SELECT 1 FROM {table} WHERE {WITHIN} LIMIT 1" for table in ("files", "roots"))
        return any(self._database.value(sql, within(path)) for sql in found)

    def is_known(self, file: Path) -> bool:
        """Whether a scan has found this very file."""
        return bool(self._database.value("SELECT 1 FROM files WHERE path = ?", [os.fsencode(file)]))

    def count_tracks(self, root: Path) -> tuple[int, int]:
        """Return how many tracks are under a path, and how many more are missing everywhere."""
        [(present, missing)] = self._database.rows(
            f"""SELECT count(DISTINCT track_id) FILTER (WHERE NOT {LOST}),
                count(DISTINCT track_id) FILTER (
                    WHERE {LOST} AND (SELECT missing FROM tracks WHERE id = track_id)
                )
            FROM files CROSS JOIN locations ON file_id = files.id WHERE {WITHIN}""",
            within(root),
        )
        return present, missing

    def note(self, path: Path, stamp: Stamp, sheet: Path | None) -> int:
        """Record a file as it is now, and return its id. A change voids all earlier results."""
        values = [os.fsencode(path), *stamp, sheet and os.fsencode(sheet)]
        self._database.rows(
            """DELETE FROM scan_results WHERE file_id = (
                SELECT id FROM files WHERE path = ? AND (size, modified, sheet) IS NOT (?, ?, ?)
            )""",
            values,
        )
        file_id: int = self._database.value(
            """INSERT INTO files (path, size, modified, sheet, tag_reader) VALUES (?, ?, ?, ?, 0)
            ON CONFLICT (path) DO UPDATE SET size = excluded.size, modified = excluded.modified,
                sheet = excluded.sheet, missing = 0
            RETURNING id""",
            values,
        )
        return file_id

    def set_encoding(self, file_id: int, codec: str | None, bitrate: int | None) -> None:
        sql = "UPDATE files SET codec = ?, bitrate = ? WHERE id = ?"
        self._database.rows(sql, [codec, bitrate, file_id])

    def set_code_page(self, file_id: int, code_page: str) -> None:
        self._database.rows("UPDATE files SET code_page = ? WHERE id = ?", [code_page, file_id])

    def set_result(self, file_id: int, descriptors: str, tracks: int, failure: str | None) -> None:
        self._database.rows("UPDATE files SET tag_reader = ? WHERE id = ?", [TAG_READER, file_id])
        self._database.rows(
            "REPLACE INTO scan_results VALUES (?, ?, ?, ?)", [file_id, descriptors, tracks, failure]
        )

    def all_tried(self, descriptors: str) -> bool:
        """Whether the file of every present track has been tried for these descriptors."""
        return not self._database.value(
            """SELECT 1 FROM tracks CROSS JOIN locations ON locations.id = location_id
            WHERE NOT missing AND NOT EXISTS (
                SELECT 1 FROM scan_results WHERE file_id = locations.file_id AND descriptors = ?
            ) LIMIT 1""",
            [descriptors],
        )

    def sheet_of(self, image: Path) -> Path | None:
        """Return the cue sheet that divides a file."""
        sheet = self._database.value("SELECT sheet FROM files WHERE path = ?", [os.fsencode(image)])
        return Path(os.fsdecode(sheet)) if sheet else None

    def failures(self) -> list[Failure]:
        rows = self._database.rows(
            """SELECT DISTINCT path, failure FROM scan_results JOIN files ON id = file_id
            WHERE failure IS NOT NULL AND NOT missing ORDER BY path"""
        )
        return [Failure(Path(os.fsdecode(path)), reason) for path, reason in rows]
