"""Reading tracks for filters, which judge each file that holds a track by itself."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from segue.store.database import Database
from segue.track import Track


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
        return Track(**self._asdict() | {"path": Path(self.path), "end": end})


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
