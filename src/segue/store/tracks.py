"""Reading tracks, and choosing the file that stands for a recording."""

import os
import random
import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from segue.store.database import Database, Values, json_array
from segue.store.files import LOST, WITHIN, within
from segue.store.ratings import STARS
from segue.track import Identity, Tags, Track, values_in
from segue.vocabulary import THRESHOLD, position, words_in

_LOSSLESS = (
    *("flac", "alac", "ape", "wavpack", "tta", "tak", "shorten", "wmalossless", "mlp", "truehd"),
    *("mp4als", "ralf", "dsd_", "dst", "pcm_s", "pcm_u", "pcm_f", "pcm_dvd", "pcm_bluray"),
)

_PLAYABLE = """NOT missing AND id NOT IN bans AND NOT EXISTS (
    SELECT 1 FROM tracks AS copy CROSS JOIN bans ON track_id = copy.id
    WHERE copy.recording = tracks.recording
)"""
_AS_STORED = {
    "codec": "codec",
    "bitrate": "bitrate",
    "size": "nullif(size, -1)",
    "rating": STARS,
    "tempo": "coalesce(bpm, tempo)",
    **{trait: trait for trait in ("energy", "speech", "vocals")},
    **{tag.name: tag.name for tag in fields(Tags) if tag.name not in ("artists", "genres")},
}
_COLUMNS = f"""tracks.id, files.path, tracks.duration, start, "end", {LOST}, artists, words,
    {", ".join(_AS_STORED.values())}"""
_FILE = "CROSS JOIN files ON files.id = file_id"
_TRAITS = "LEFT JOIN traits ON traits.track_id = tracks.id"
_AS_SHOWN = f"CROSS JOIN locations ON locations.id = location_id {_FILE} {_TRAITS}"
_WANTED = "json_each(?) AS wanted CROSS JOIN tracks ON tracks.id = wanted.value"


class Tracks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, *, missing: bool | None = None) -> list[Track]:
        """Return tracks in order of path: all of them, or only the missing or the present."""
        return self._select(
            f"tracks {_AS_SHOWN} WHERE ?1 IS NULL OR tracks.missing = ?1 ORDER BY path, start",
            [missing],
        )

    def by_ids(self, track_ids: Iterable[int]) -> list[Track]:
        """Return the tracks that exist, in the order given."""
        return self._select(f"{_WANTED} {_AS_SHOWN}", [json_array(track_ids)])

    def copies(self, track_id: int) -> list[Track]:
        """Return every file of a track's recording that is present, the best first."""
        return self.copies_of_each([track_id]).get(track_id, [])

    def copies_of_each(self, track_ids: Iterable[int]) -> dict[int, list[Track]]:
        """Like `copies`, for those of the tracks that have any such file."""
        rows = self._database.each(
            f"""SELECT own.id, {_COLUMNS}
            FROM json_each(?) AS wanted CROSS JOIN tracks AS own ON own.id = wanted.value
            CROSS JOIN tracks ON tracks.id = own.id OR tracks.recording = own.recording
            CROSS JOIN locations ON locations.track_id = tracks.id {_FILE} {_TRAITS}
            WHERE NOT {LOST} ORDER BY wanted.key, locations.id""",
            [json_array(dict.fromkeys(track_ids))],
        )
        return {
            track_id: best_first([_track(*row[1:]) for row in files])
            for track_id, files in groupby(rows, itemgetter(0))
        }

    def best_copies(self, track_ids: Iterable[int]) -> list[Track]:
        """Return each recording once, at its best file, or as it was if all its files are gone."""
        ids = list(track_ids)
        best = {
            each: completed(files[0], files) for each, files in self.copies_of_each(ids).items()
        }
        best |= {track.id: track for track in self.by_ids(set(ids) - best.keys())}
        return list({best[each].id: best[each] for each in ids if each in best}.values())

    def at(self, path: Path) -> list[Track]:
        """Return a file's tracks as they are there. Those that it has lost come as they are now."""
        tracks = self._select(
            f"""files CROSS JOIN locations ON file_id = files.id
            CROSS JOIN tracks ON tracks.id = locations.track_id {_TRAITS}
            WHERE path = ? AND overwritten = (
                SELECT min(overwritten) FROM locations WHERE file_id = files.id
            ) ORDER BY start, locations.id""",
            [os.fsencode(path)],
        )
        return self.by_ids(track.id for track in tracks) if tracks and tracks[0].missing else tracks

    def by_chance(self, n: int) -> list[Track]:
        """Return up to `n` tracks that may be played, drawn at random."""
        last = self._database.value("SELECT max(id) FROM tracks") or 0
        # Ids have gaps where tracks were forgotten, so each draw takes the next one that is there.
        sql = f"SELECT id FROM tracks WHERE id > ? AND {_PLAYABLE} ORDER BY id LIMIT 1"
        starts = random.sample(range(last), min(last, 2 * n))
        drawn = dict.fromkeys(filter(None, (self._database.value(sql, [id]) for id in starts)))
        return self.by_ids(list(drawn)[:n])

    def is_playable(self, track_id: int) -> bool:
        """Return whether a track is present, and not banned."""
        sql = f"SELECT 1 FROM tracks WHERE id = ? AND {_PLAYABLE}"
        return bool(self._database.value(sql, [track_id]))

    def count(self, *, missing: bool = False) -> int:
        lost: int = self._database.value("SELECT count(*) FROM tracks WHERE missing")
        return lost if missing else int(self._database.value("SELECT count(*) FROM tracks")) - lost

    def ids(self, *, missing: bool = False, limit: int | None = None, offset: int = 0) -> list[int]:
        """Return the present tracks, or the missing, in the order that they were added."""
        return self._database.column(
            f"SELECT id FROM tracks WHERE {'' if missing else 'NOT'} missing"
            " ORDER BY id LIMIT ? OFFSET ?",
            [-1 if limit is None else limit, offset],
        )

    def ids_within(self, folder: Path) -> list[int]:
        """Return the tracks in a folder, in order of path."""
        return self._database.column(
            f"""SELECT track_id FROM files CROSS JOIN locations ON file_id = files.id
            WHERE {WITHIN} AND NOT overwritten ORDER BY path, start""",
            within(folder),
        )

    def ids_between(self, field: str, least: float, most: float) -> list[int]:
        """Return the tracks in which a number, named as in `Track`, lies between two others."""
        return self._database.column(
            f"""SELECT tracks.id FROM locations JOIN tracks ON tracks.id = locations.track_id
            {_TRAITS} WHERE {_AS_STORED.get(field, field)} BETWEEN ? AND ?""",
            [least, most],
        )

    def numbers(self, field: str) -> dict[int, float]:
        """Return a number, named as in `Track`, by the id of each track that has it."""
        number = _AS_STORED[field]
        sql = f"SELECT tracks.id, {number} FROM tracks {_AS_SHOWN} WHERE {number} NOT NULL"
        return dict(self._database.each(sql))

    def ids_with_word(self, word: str) -> list[int]:
        sql = "SELECT track_id FROM traits WHERE substr(words, ?, 1) >= ?"
        return self._database.column(sql, [position(word) + 1, bytes([THRESHOLD])])

    def has_trait(self, trait: str) -> bool:
        """Whether any track has a value for a trait."""
        return bool(self._database.value(f"SELECT 1 FROM traits WHERE {trait} NOT NULL LIMIT 1"))

    def has_dates(self) -> bool:
        """Whether any track has the date it was added. Those of format 1 get one at a scan."""
        return bool(self._database.value("SELECT 1 FROM tracks WHERE added NOT NULL LIMIT 1"))

    def count_lasting(self, seconds: float, *, most: int) -> int:
        """Return how many present tracks last at least so long, up to `most`."""
        sql = "SELECT 1 FROM tracks WHERE duration >= ? AND NOT missing LIMIT ?"
        return len(self._database.rows(sql, [seconds, most]))

    def paths(self, near: str = "") -> Iterator[tuple[int, str]]:
        """Yield ids with paths: at least those that have the plain letters and digits of a text."""
        rows = self._database.each(
            """SELECT track_id, path FROM files CROSS JOIN locations ON file_id = files.id
            WHERE CAST(path AS TEXT) LIKE ?""",
            [f"%{'%'.join(re.findall('[a-zA-Z0-9]+', near))}%"],
        )
        return ((track_id, os.fsdecode(path)) for track_id, path in rows)

    def durations(self, track_ids: Iterable[int]) -> dict[int, float]:
        sql = f"SELECT tracks.id, duration FROM {_WANTED}"
        return dict(self._database.each(sql, [json_array(track_ids)]))

    def identity(self, track_id: int) -> Identity:
        sql = "SELECT head, duration, marks FROM tracks WHERE id = ?"
        return _identity(*self._database.rows(sql, [track_id])[0])

    def audio_hash(self, track_id: int) -> bytes | None:
        """Return the hash of all of a track's audio, if its files ever had to be compared."""
        sql = "SELECT audio_hash FROM tracks WHERE id = ?"
        audio_hash: bytes | None = self._database.value(sql, [track_id])
        return audio_hash

    def matching(self, identity: Identity) -> dict[int, bytes | None]:
        """Return the ids and the hashes of the tracks that may have this audio, oldest first."""
        sql = "SELECT id, audio_hash, head, duration, marks FROM tracks WHERE head = ? ORDER BY id"
        rows = self._database.rows(sql, [identity.head])
        return {id: known for id, known, *its in rows if identity.matches(_identity(*its))}

    def _select(self, source: str, values: Values) -> list[Track]:
        rows = self._database.each(f"SELECT {_COLUMNS} FROM {source}", values)
        return [_track(*row) for row in rows]


def best_first(copies: list[Track]) -> list[Track]:
    """Order the files of a recording: lossless before lossy, then by bitrate, then by tags."""
    bitrates: dict[int, int] = {}

    def merit(file: Track) -> tuple[bool, int, int]:
        # Bitrates are measured, so those of one audio in two files can differ a little.
        bitrate = bitrates.setdefault(file.id, round((file.bitrate or 0) / 1000))
        return (file.codec or "").startswith(_LOSSLESS), bitrate, file.tagged

    return sorted(copies, key=merit, reverse=True) if copies[1:] else copies


def completed(file: Track, copies: list[Track]) -> Track:
    """Return a file with the tags that it lacks taken from the best tagged of its copies."""
    fullest = max(copies, key=lambda copy: copy.tagged)
    rating = file.rating or next((copy.rating for copy in copies if copy.rating), None)
    if fullest is file and rating == file.rating:
        return file
    lacking = [each.name for each in fields(Tags) if not getattr(file, each.name)]
    return replace(file, rating=rating, **{name: getattr(fullest, name) for name in lacking})


def _track(
    id: int,
    path: bytes,
    duration: float,
    start: float | None,
    end: float | None,
    missing: int,
    artists: str | None,
    words: bytes | None,
    *as_stored: Any,
) -> Track:
    values = dict(zip(_AS_STORED, as_stored, strict=True))
    return Track(
        id=id,
        path=Path(os.fsdecode(path)),
        duration=duration,
        start=start,
        end=start + duration if end is None and start is not None else end,
        missing=bool(missing),
        artists=artists.split("\n") if artists else values_in(values["artist"]),
        genres=values_in(values["genre"]),
        words=words_in(words) if words else [],
        **values,
    )


def _identity(head: int, duration: float, marks: bytes) -> Identity:
    numbers = iter(struct.unpack(f"<{len(marks) // 4}I", marks))
    return Identity(head, duration, tuple(frozenset(islice(numbers, size)) for size in numbers))
