"""Reading tracks: by id, by path, by audio, by words and by chance."""

import json
import os
import random
import struct
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from segue.store.database import Database
from segue.text import words
from segue.track import Identity, Track

Field = Literal["name", "album", "file"]
"""What words are looked for in: artist and title, the album, or the file's name."""

_MOST_WORDS = 64
_PLAYABLE = "NOT missing AND id NOT IN never"
_AT_PLACES = """SELECT tracks.id, path, duration, start, "end", overwritten OR files.missing,
    artist, title, places.album, album_artist, genre, year
    FROM places JOIN tracks ON tracks.id = track_id JOIN files ON files.id = file_id"""


class Tracks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, *, missing: bool | None = None) -> list[Track]:
        """Return tracks in order of path: all of them, or only the missing or the present."""
        return self._select(
            "SELECT * FROM listing WHERE ?1 IS NULL OR missing = ?1 ORDER BY path, start", missing
        )

    def page(self, *, limit: int, offset: int = 0) -> list[Track]:
        """Return some of the tracks that are present, in the order that they were added."""
        sql = "SELECT id FROM tracks WHERE NOT missing ORDER BY id LIMIT ? OFFSET ?"
        return self.by_ids(row[0] for row in self._database.rows(sql, [limit, offset]))

    def by_chance(self, n: int) -> list[Track]:
        """Return up to `n` tracks that may be played, drawn at random."""
        last = self._database.value("SELECT max(id) FROM tracks") or 0
        # Ids have gaps where tracks were forgotten, so each draw takes the next one that is there.
        sql = f"SELECT id FROM tracks WHERE id > ? AND {_PLAYABLE} ORDER BY id LIMIT 1"
        starts = random.sample(range(last), min(last, 2 * n))
        drawn = dict.fromkeys(filter(None, (self._database.value(sql, [id]) for id in starts)))
        return self.by_ids(list(drawn)[:n])

    def is_playable(self, track_id: int) -> bool:
        """Return whether a track is present, and not among those never to play."""
        sql = f"SELECT 1 FROM tracks WHERE id = ? AND {_PLAYABLE}"
        return bool(self._database.value(sql, [track_id]))

    def count(self, *, missing: bool = False) -> int:
        lost: int = self._database.value("SELECT count(*) FROM tracks WHERE missing")
        return lost if missing else int(self._database.value("SELECT count(*) FROM tracks")) - lost

    def missing_ids(self) -> list[int]:
        return [row[0] for row in self._database.rows("SELECT id FROM tracks WHERE missing")]

    def by_ids(self, track_ids: Iterable[int]) -> list[Track]:
        """Return the tracks that exist, in the order given."""
        return self._select(
            """SELECT listing.* FROM json_each(?) AS wanted
            CROSS JOIN listing ON listing.id = wanted.value""",
            json.dumps([int(track_id) for track_id in track_ids]),
        )

    def at(self, path: Path) -> list[Track]:
        """Return a file's tracks as they are there. Those that it has lost come as they are now."""
        tracks = self._select(
            f"""{_AT_PLACES} WHERE path = ?1 AND overwritten = (
                SELECT min(overwritten) FROM places WHERE file_id = files.id
            ) ORDER BY start, places.id""",
            os.fsencode(path),
        )
        return self.by_ids(track.id for track in tracks) if tracks and tracks[0].missing else tracks

    def identity(self, track_id: int) -> Identity:
        sql = "SELECT head, duration, marks FROM tracks WHERE id = ?"
        return _identity(*self._database.rows(sql, [track_id])[0])

    def find(self, identity: Identity) -> int | None:
        """Return the id of the track with this audio."""
        sql = "SELECT id, head, duration, marks FROM tracks WHERE head = ? ORDER BY id"
        rows = self._database.rows(sql, [identity.head])
        return next((row[0] for row in rows if identity.matches(_identity(*row[1:]))), None)

    def search(
        self,
        text: str,
        fields: Sequence[Field] = ("name",),
        *,
        prefixes: bool = False,
        limit: int,
        offset: int = 0,
    ) -> list[Track]:
        """Return tracks that have all the words of `text`, or words that begin with them."""
        # Words hold only letters and digits, so nothing in them can be taken for query syntax.
        terms = [f'"{word}"{"*" * prefixes}' for word in words(text)[:_MOST_WORDS]]
        if not terms:
            return []
        rows = self._database.rows(
            """SELECT DISTINCT track_id FROM search CROSS JOIN places ON places.id = search.rowid
            WHERE search MATCH ? LIMIT ? OFFSET ?""",
            [f"{{{' '.join(fields)}}}: ({' '.join(terms)})", limit, offset],
        )
        return self.by_ids(track_id for (track_id,) in rows)

    def _select(self, sql: str, *values: Any) -> list[Track]:
        return [_track(*row) for row in self._database.each(sql, values)]


def _track(
    id: int, path: bytes, duration: float, start: Any, end: Any, missing: int, *tags: Any
) -> Track:
    artist, title, album, album_artist, genre, year = tags
    return Track(
        id=id,
        path=Path(os.fsdecode(path)),
        duration=duration,
        start=start,
        end=start + duration if end is None and start is not None else end,
        missing=bool(missing),
        artist=artist,
        title=title,
        album=album,
        album_artist=album_artist,
        genre=genre,
        year=year,
    )


def _identity(head: int, duration: float, marks: bytes) -> Identity:
    numbers = iter(struct.unpack(f"<{len(marks) // 4}I", marks))
    return Identity(head, duration, tuple(frozenset(islice(numbers, size)) for size in numbers))
