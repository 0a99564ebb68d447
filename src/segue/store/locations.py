"""Which track is in which file: the writes that keep ids steady while files come and go."""

import os
import struct
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

from segue.store.albums import Albums
from segue.store.database import Database
from segue.store.files import LOST, WITHIN, within
from segue.store.names import Artists, Genres
from segue.store.search import Search
from segue.track import MAIN_TAGS, FileTags, Identity, values_in

_TAGS = [each.name for each in fields(FileTags) if each.name != "genres"]
_UNTAGGED = " + ".join(f"({tag} IS NULL)" for tag in MAIN_TAGS)
_INSERT = f"""INSERT INTO locations (id, track_id, file_id, start, "end", {", ".join(_TAGS)})
    VALUES (?, ?, ?, ?, ?{", ?" * len(_TAGS)}) RETURNING id"""


class Location(NamedTuple):
    """A track in one file, with what other programs know it by. It is much lighter than a Track."""

    path: str
    id: int
    """The track's."""

    missing: bool
    start: float | None
    size: int
    duration: float
    title: str | None
    artist: str | None
    album: str | None
    track_number: int | None
    musicbrainz: str | None


class Locations:
    """Tracks in files. Write in a transaction, and call `choose` after `vacate` and `put`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._search, self._artists = Search(database), Artists(database)
        self._albums, self._genres = Albums(database), Genres(database)

    def all(self) -> Iterator[Location]:
        """Yield every location, the missing too."""
        rows = self._database.each(
            """SELECT path, track_id, files.missing, start, size, duration, title, artist, album,
                track_number, lower(musicbrainz_recording)
            FROM locations CROSS JOIN files ON files.id = file_id
            CROSS JOIN tracks ON tracks.id = track_id WHERE NOT overwritten"""
        )
        return (Location(os.fsdecode(path), *rest) for path, *rest in rows)

    def new_track(self, identity: Identity) -> int:
        numbers = [number for some in identity.marks for number in (len(some), *sorted(some))]
        marks = struct.pack(f"<{len(numbers)}I", *numbers)
        track_id: int = self._database.value(
            "INSERT INTO tracks (head, duration, marks, added) VALUES (?, ?, ?, ?) RETURNING id",
            [identity.head, identity.duration, marks, int(time.time())],
        )
        return track_id

    def assume_added(self, track_id: int, when: float) -> None:
        """Give a date to a track that was added before dates were kept."""
        self._database.rows(
            "UPDATE tracks SET added = ? WHERE id = ? AND added IS NULL",
            [int(min(when, time.time())), track_id],
        )

    def set_audio_hash(self, track_id: int, audio_hash: bytes) -> None:
        self._database.rows("UPDATE tracks SET audio_hash = ? WHERE id = ?", [audio_hash, track_id])

    def vacate(self, file_id: int) -> list[int]:
        """Mark a file's tracks as gone from it, and return them. `put` brings any back."""
        return self._database.column(
            "UPDATE locations SET overwritten = 1 WHERE file_id = ? RETURNING track_id", [file_id]
        )

    def put(
        self,
        track_id: int,
        file_id: int,
        path: Path,
        span: tuple[float | None, float | None],
        tags: FileTags,
    ) -> None:
        """Record that a track is in a file. Locations where it was overwritten are dropped."""
        lost = self._database.rows(
            "DELETE FROM locations WHERE track_id = ? AND overwritten RETURNING id, file_id",
            [track_id],
        )
        # A retagged file keeps its location's id, and so its rank among the track's copies.
        kept_id = next(
            (location_id for location_id, lost_from in lost if lost_from == file_id), None
        )
        artists = None if tags.artists == values_in(tags.artist) else "\n".join(tags.artists)
        values = vars(tags) | {"artists": artists}
        location_id = self._database.value(
            _INSERT, [kept_id, track_id, file_id, *span, *map(values.get, _TAGS)]
        )
        self._search.link(location_id, tags, path)
        self._artists.link(location_id, tags)
        self._albums.link(location_id, tags)
        self._genres.link(location_id, tags)
        self._drop_if_empty(lost_from for _, lost_from in lost)

    def leave(self, track_id: int, path: Path) -> None:
        """Record that a track, which is also somewhere else, has moved away from a missing file."""
        files = self._database.rows("SELECT id FROM files WHERE path = ?", [os.fsencode(path)])
        for (file_id,) in files:
            sql = "DELETE FROM locations WHERE track_id = ? AND file_id = ?"
            self._database.rows(sql, [track_id, file_id])
            # If the file ever returns, it must be read again.
            self._database.rows("DELETE FROM scan_results WHERE file_id = ?", [file_id])
            self._drop_if_empty([file_id])

    def set_missing(self, paths: Iterable[bytes], missing: bool) -> None:
        track_ids = []
        for path in paths:
            file_id = self._database.value(
                "UPDATE files SET missing = ? WHERE path = ? RETURNING id", [missing, path]
            )
            sql = "SELECT track_id FROM locations WHERE file_id = ?"
            track_ids += self._database.column(sql, [file_id])
            self._drop_if_empty([file_id])
        self.choose(track_ids)

    def track_ids_at(self, path: Path) -> list[int]:
        return [track_id for track_id, _ in self._within(path)]

    def holders(self, track_id: int) -> Iterator[Path]:
        """Yield the files that had a track at their last scan, the one that had it first first."""
        rows = self._database.each(
            """SELECT path FROM locations CROSS JOIN files ON files.id = file_id
            WHERE track_id = ? AND NOT overwritten ORDER BY locations.id""",
            [track_id],
        )
        return (Path(os.fsdecode(path)) for (path,) in rows)

    def reopen_uncompared(self) -> bool:
        """Have files read again that share a track without all their audio having been compared."""
        sql = f"""DELETE FROM scan_results WHERE file_id IN (
            SELECT file_id FROM locations WHERE track_id IN (
                SELECT track_id FROM locations CROSS JOIN files ON files.id = file_id
                WHERE NOT {LOST} GROUP BY track_id HAVING count(*) > 1
            ) AND (SELECT audio_hash FROM tracks WHERE id = track_id) IS NULL
        ) RETURNING 1"""
        return bool(self._database.rows(sql))

    def overwritten(self) -> list[int]:
        """Return the tracks whose only files now hold other audio."""
        return self._database.column(
            """SELECT DISTINCT track_id FROM locations AS lost WHERE overwritten AND NOT EXISTS (
                SELECT 1 FROM locations WHERE track_id = lost.track_id AND NOT overwritten
            )"""
        )

    def lookalikes_of_missing(self) -> dict[int, list[int]]:
        """Return the present tracks that begin like a missing one, or share its image."""
        found = defaultdict(list)
        for lost, present in self._database.each(
            """SELECT lost.id, found.id FROM tracks AS lost CROSS JOIN tracks AS found USING (head)
            WHERE lost.missing AND NOT found.missing
            UNION SELECT lost.id, found.id FROM tracks AS lost
            CROSS JOIN locations ON locations.id = lost.location_id
            CROSS JOIN tracks AS found ON found.marks = lost.marks
            WHERE lost.missing AND NOT found.missing
            AND start NOT NULL AND length(lost.marks) > 8"""
        ):
            found[lost].append(present)
        return found

    def drop_track(self, track_id: int) -> None:
        """Remove a track that no file holds any more."""
        files = self._database.column(
            "DELETE FROM locations WHERE track_id = ? RETURNING file_id", [track_id]
        )
        self._database.rows("DELETE FROM tracks WHERE id = ?", [track_id])
        self._database.repeat(  # If a missing file ever returns, it must be read again.
            """DELETE FROM scan_results
            WHERE file_id = (SELECT id FROM files WHERE id = ? AND missing)""",
            ([file_id] for file_id in files),
        )
        self._drop_if_empty(files)

    def drop_overwritten(self) -> None:
        """Forget where tracks were overwritten, if they are still somewhere else."""
        self._database.rows(
            """DELETE FROM locations WHERE overwritten
            AND NOT (SELECT missing FROM tracks WHERE id = track_id)"""
        )

    def gains(self, track_id: int) -> tuple[float | None, float | None]:
        """Return the track gain and the album gain in the tags of the file that is played."""
        rows = self._database.rows(
            """SELECT track_gain, album_gain FROM tracks
            CROSS JOIN locations ON locations.id = location_id WHERE tracks.id = ?""",
            [track_id],
        )
        return next(iter(rows), (None, None))

    def paths(self, track_id: int, *, missing: bool = False) -> list[Path]:
        """Return every file that held the track at the last scan, or those that were `missing`."""
        rows = self._database.rows(
            """SELECT DISTINCT path FROM locations JOIN files ON files.id = file_id
            WHERE track_id = ? AND missing = ? AND NOT overwritten ORDER BY locations.id""",
            [track_id, missing],
        )
        return [Path(os.fsdecode(path)) for (path,) in rows]

    def only_within(self, paths: Iterable[Path]) -> list[int]:
        """Return the tracks that have no location outside these files and folders."""
        inside = {row for path in paths for row in self._within(path)}
        return [
            track_id
            for track_id, locations in Counter(track_id for track_id, _ in inside).items()
            if locations
            == self._database.value("SELECT count(*) FROM locations WHERE track_id = ?", [track_id])
        ]

    def forget_tracks(self, track_ids: Iterable[int]) -> None:
        """Remove tracks with their history. A scan that finds their files adds them anew."""
        for track_id in track_ids:
            files = self._database.rows(
                "SELECT file_id FROM locations WHERE track_id = ?", [track_id]
            )
            self._database.rows("DELETE FROM tracks WHERE id = ?", [track_id])
            self._database.repeat("DELETE FROM scan_results WHERE file_id = ?", files)
            self._database.repeat(
                """DELETE FROM roots WHERE path = (SELECT path FROM files WHERE id = ?1)
                AND NOT EXISTS (SELECT 1 FROM locations WHERE file_id = ?1)""",
                files,
            )
            self._drop_if_empty(file_id for (file_id,) in files)

    def forget_files(self, path: Path) -> None:
        """Remove a file or a folder's files. Forget the tracks that are nowhere else first."""
        locations = self._within(path)
        for table in ("files", "roots"):
            self._database.rows(f"DELETE FROM {table} WHERE {WITHIN}", within(path))
        self.choose(track_id for track_id, _ in locations)

    def forget_root(self, path: Path) -> None:
        self._database.rows("DELETE FROM roots WHERE path = ?", [os.fsencode(path)])

    def files_within(self, folder: Path) -> list[Path]:
        paths = self._database.column(f"SELECT path FROM files WHERE {WITHIN}", within(folder))
        return [Path(os.fsdecode(path)) for path in paths]

    def _within(self, path: Path) -> list[tuple[int, int]]:
        return self._database.rows(
            f"""SELECT track_id, locations.id FROM locations JOIN files ON files.id = file_id
            WHERE {WITHIN}""",
            within(path),
        )

    def choose(self, track_ids: Iterable[int]) -> None:
        """Show each track at the best tagged of its locations that exist, and then the oldest."""
        self._database.repeat(
            f"""UPDATE tracks SET (location_id, missing) = (
                SELECT locations.id, {LOST} FROM locations JOIN files ON files.id = file_id
                WHERE track_id = ?1 ORDER BY 2, {_UNTAGGED}, 1 LIMIT 1
            ) WHERE id = ?1""",
            ([track_id] for track_id in set(track_ids)),
        )

    def _drop_if_empty(self, file_ids: Iterable[int]) -> None:
        self._database.repeat(
            """DELETE FROM files WHERE id = ?1 AND missing
            AND NOT EXISTS (SELECT 1 FROM locations WHERE file_id = ?1)""",
            ([file_id] for file_id in file_ids),
        )
