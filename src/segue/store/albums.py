"""Albums, each across all its discs."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from segue.names import album_title, lead_artist, plain, without_disc
from segue.store.album_keys import AlbumTrack, album_keys
from segue.store.album_order import AlbumEntry, in_playing_order
from segue.store.database import Database, json_array
from segue.store.search import FIRST_MATCHES, begins, query
from segue.tags import Tags

_TAGS = ", ".join(f"locations.{tag}" for tag in AlbumTrack._fields[1:])
_VARIOUS = "Various artists"
COVER = """coalesce(
    min(track_id) FILTER (WHERE locations.id = tracks.location_id AND NOT tracks.missing),
    min(track_id)
)"""
"""Of some locations, a track that is there to read a picture from."""

_IS_EMPTY = "NOT EXISTS (SELECT 1 FROM locations WHERE album_id = albums.id)"


class Album(NamedTuple):
    id: int
    title: str
    artist: str | None
    """The album artist, or else the artist of its first track."""

    performers: str
    """The artists of the tracks that it was found by."""


class AlbumSummary(NamedTuple):
    id: int
    title: str
    artist: str | None
    """The album artist, or else the artist of all its tracks, or "Various artists"."""

    year: int | None
    cover: int
    """The id of the track whose picture stands for it."""


class Albums:
    def __init__(self, database: Database) -> None:
        self._database = database

    def link(self, location_id: int, tags: Tags) -> None:
        """Put a new location with the others of its album's title, until they are settled."""
        if title := album_title(tags.album):
            values = {"title_key": title, "title": tags.album, "settled": 0}
            album_id = self._database.upsert("albums", _stored(title), **values)
            self._move([location_id], album_id)

    def settle(self) -> None:
        """Divide the tracks of each title that has new ones into albums."""
        for title in self._database.column("SELECT title_key FROM albums WHERE NOT settled"):
            rows = self._database.rows(
                f"""SELECT locations.id, path, {_TAGS} FROM albums
                CROSS JOIN locations ON album_id = albums.id CROSS JOIN files ON files.id = file_id
                WHERE title_key = ? ORDER BY path, start""",
                [title],
            )
            tracks = {id: AlbumTrack(Path(os.fsdecode(path)), *tags) for id, path, *tags in rows}
            keys, albums = album_keys(title, list(tracks.values())), defaultdict(list)
            for location_id, track in tracks.items():
                albums[keys[track]].append(location_id)
            for key, location_ids in albums.items():
                first = min(map(tracks.__getitem__, location_ids), key=lambda t: not t.album_artist)
                album_id = self._database.upsert(
                    "albums",
                    _stored(key),
                    title_key=title,
                    title=without_disc(first.album) or first.album,
                    artist=first.album_artist or first.artist,
                    settled=1,
                )
                self._move(location_ids, album_id)
            self._database.rows(f"DELETE FROM albums WHERE title_key = ? AND {_IS_EMPTY}", [title])

    def search(self, text: str, *, limit: int) -> list[Album]:
        """Return albums with a track that has all these words in its album, artist or title."""
        rows = self._database.rows(
            """SELECT albums.id, albums.title, albums.artist,
                coalesce(group_concat(DISTINCT locations.artist), '')
            FROM search CROSS JOIN locations ON locations.id = search.rowid
            CROSS JOIN albums ON albums.id = album_id
            WHERE search MATCH ? GROUP BY albums.id LIMIT ?""",
            [query(text, ["name", "album", "credits"]), limit],
        )
        return list(map(Album._make, rows))

    def beginning(self, text: str, *, limit: int) -> list[int]:
        """Return albums whose title and artist have words that begin with all of these."""
        rows = self._database.rows(
            f"""SELECT id, title, artist FROM albums WHERE id IN (
                SELECT album_id FROM {FIRST_MATCHES}
                CROSS JOIN locations ON locations.id = found.rowid
                UNION SELECT * FROM (SELECT id FROM albums WHERE title_key = :key LIMIT 1000)
            ) ORDER BY title_key != :key, title_key""",
            {"query": query(text, ["name", "album", "credits"], prefixes=True), "key": plain(text)},
        )
        found = (id for id, title, artist in rows if begins(text, f"{title} {artist or ''}"))
        return list(islice(found, limit))

    def summaries(self, album_ids: Iterable[int]) -> list[AlbumSummary]:
        """Return the albums that exist, in the order given."""
        rows = self._database.rows(
            f"""SELECT albums.id, albums.title, albums.artist, max(year), {COVER},
                count(album_artist), json_group_array(DISTINCT locations.artist)
            FROM json_each(?) AS wanted CROSS JOIN albums ON albums.id = wanted.value
            CROSS JOIN locations ON album_id = albums.id CROSS JOIN tracks ON tracks.id = track_id
            GROUP BY wanted.key ORDER BY wanted.key""",
            [json_array(album_ids)],
        )
        return [
            AlbumSummary(id, title, artist if is_named or _is_one(tags) else _VARIOUS, year, cover)
            for id, title, artist, year, cover, is_named, tags in rows
        ]

    def of_track(self, track_id: int) -> int | None:
        """Return the album that a track is shown with, or else any that it is on."""
        album_id: int | None = self._database.value(
            """SELECT album_id FROM tracks CROSS JOIN locations ON track_id = tracks.id
            WHERE tracks.id = ? AND album_id NOT NULL ORDER BY locations.id != location_id""",
            [track_id],
        )
        return album_id

    def entries(self, album_id: int) -> list[AlbumEntry]:
        """Return an album's locations in playing order."""
        rows = self._database.rows(
            """SELECT track_id, coalesce(recording, -track_id), path, start, artist, title, album,
                disc_number, track_number
            FROM locations CROSS JOIN files ON files.id = file_id
            CROSS JOIN tracks ON tracks.id = track_id WHERE album_id = ? AND NOT overwritten""",
            [album_id],
        )
        return in_playing_order(
            AlbumEntry(id, recording, Path(os.fsdecode(path)), *tags)
            for id, recording, path, *tags in rows
        )

    def track_ids(self, album_id: int) -> list[int]:
        """Return an album's tracks in playing order."""
        return [entry.track_id for entry in self.entries(album_id)]

    def groups(self, track_ids: Iterable[int]) -> list[tuple[int, str | None, str, list[int]]]:
        """Return the id, artist, title and all the tracks of each album that has one of these."""
        rows = self._database.rows(
            """SELECT id, artist, title, (
                SELECT json_group_array(DISTINCT track_id) FROM locations WHERE album_id = albums.id
            ) FROM albums WHERE id IN (
                SELECT album_id FROM json_each(?) CROSS JOIN locations ON track_id = value
            ) ORDER BY key""",
            [json_array(track_ids)],
        )
        return [(id, artist, title, json.loads(ids)) for id, artist, title, ids in rows]

    def prune(self) -> None:
        """Remove the albums that have no track left."""
        self._database.rows(f"DELETE FROM albums WHERE {_IS_EMPTY}")

    def _move(self, location_ids: list[int], album_id: int) -> None:
        self._database.rows(
            """UPDATE locations SET album_id = ?1
            WHERE id IN (SELECT value FROM json_each(?2)) AND album_id IS NOT ?1""",
            [album_id, json_array(location_ids)],
        )


def _is_one(artist_tags: str) -> bool:
    return len(set(map(lead_artist, json.loads(artist_tags))) - {None}) <= 1


def _stored(key: str) -> bytes:
    """It may hold a folder, whose name need not be text."""
    return key.encode(errors="surrogatepass")
