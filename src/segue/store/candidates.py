"""Reading tracks for filters, which judge each file that holds a track by itself."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from segue.store.database import Database, Values
from segue.store.files import WITHIN, within
from segue.track import Track

Tag = Literal["artist", "album_artist", "genre", "year"]


class Place(NamedTuple):
    """A track in one file. It is much cheaper to make than a Track."""

    id: int
    path: str
    duration: float
    start: float | None
    end: float | None
    artist: str | None
    title: str | None
    album: str | None
    album_artist: str | None
    genre: str | None
    year: int | None

    def track(self) -> Track:
        end = self.end if self.start is None or self.end else self.start + self.duration
        changed: dict[str, Any] = {"path": Path(self.path), "end": end}
        return Track(**self._asdict() | changed)


_COLUMNS = """track_id, files.path, duration, start, "end",
    artist, title, album, album_artist, genre, year"""
_PRESENT = """CROSS JOIN tracks ON tracks.id = track_id CROSS JOIN files ON files.id = file_id
    WHERE NOT overwritten AND NOT files.missing"""


def places_of(database: Database, track_ids: Iterable[int]) -> Iterator[Place]:
    """Yield the files that hold these tracks, in the order given, and the usual one first."""
    sql = f"""SELECT {_COLUMNS} FROM json_each(?) AS wanted
        CROSS JOIN places ON track_id = wanted.value {_PRESENT} ORDER BY wanted.key, places.id"""
    for track_id, path, *rest in database.rows(sql, [json.dumps(list(track_ids))]):
        yield Place(track_id, os.fsdecode(path), *rest)


def tags_in_use(database: Database, tag: Tag) -> list[Any]:
    sql = f"SELECT DISTINCT {tag} FROM places WHERE {tag} NOT NULL"
    return [value for (value,) in database.rows(sql)]


def ids_tagged(database: Database, tag: Tag, values: Iterable[str | int]) -> list[int]:
    sql = f"SELECT track_id FROM places WHERE {tag} IN (SELECT value FROM json_each(?))"
    return _ids(database, sql, [json.dumps(list(values))])


def ids_lasting(database: Database, least: float, most: float) -> list[int]:
    return _ids(database, "SELECT id FROM tracks WHERE duration BETWEEN ? AND ?", [least, most])


def ids_within(database: Database, folder: Path) -> list[int]:
    """Return the tracks in a folder, in order of path."""
    sql = f"""SELECT track_id FROM files CROSS JOIN places ON file_id = files.id
        WHERE {WITHIN} AND NOT overwritten ORDER BY path, start"""
    return _ids(database, sql, within(folder))


def paths_in_use(database: Database) -> Iterator[tuple[int, str]]:
    sql = "SELECT track_id, path FROM places CROSS JOIN files ON files.id = file_id"
    return ((track_id, os.fsdecode(path)) for track_id, path in database.each(sql))


def genres_in_use(database: Database, most: int) -> dict[int, str]:
    """Return the genre tags of all tracks that have one, or of an even spread of about `most`."""
    tagged = database.value("SELECT count(genre) FROM places")
    # Scattered by a multiplicative hash, since a plain stride could fall in step with albums.
    sql = """SELECT track_id, genre FROM places
        WHERE genre NOT NULL AND (track_id * 40503 % 65536) * ? < ? * 65536 ORDER BY id DESC"""
    return dict(database.rows(sql, [tagged, most]))


def ids_in_several_places(database: Database) -> list[int]:
    return _ids(database, "SELECT track_id FROM places GROUP BY track_id HAVING count(*) > 1", [])


def durations(database: Database) -> dict[int, float]:
    return dict(database.each("SELECT id, duration FROM tracks"))


def sheet_of(database: Database, image: Path) -> Path | None:
    """Return the cue sheet that divides a file."""
    sheet = database.value("SELECT sheet FROM files WHERE path = ?", [os.fsencode(image)])
    return Path(os.fsdecode(sheet)) if sheet else None


def _ids(database: Database, sql: str, values: Values) -> list[int]:
    return [track_id for (track_id,) in database.rows(sql, values)]
