"""Albums, each across all its discs."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from segue.names import album_title, without_disc
from segue.store.album_keys import AlbumTrack, album_keys
from segue.store.database import Database, json_array
from segue.store.search import query
from segue.tags import Tags

_TAGS = ", ".join(f"locations.{tag}" for tag in AlbumTrack._fields[1:])
_IS_EMPTY = "NOT EXISTS (SELECT 1 FROM locations WHERE album_id = albums.id)"


class Album(NamedTuple):
    id: int
    title: str
    artist: str | None
    """The album artist, or else the artist of its first track."""

    performers: str
    """The artists of the tracks that it was found by."""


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

    def track_ids(self, album_id: int) -> list[int]:
        """Return an album's tracks in playing order."""
        return self._database.column(
            """SELECT track_id FROM locations CROSS JOIN files ON files.id = file_id
            WHERE album_id = ? AND NOT overwritten
            ORDER BY coalesce(disc_number, 1), track_number NULLS LAST, path, start""",
            [album_id],
        )

    def groups(self, track_ids: Iterable[int]) -> list[tuple[str | None, str, list[int]]]:
        """Return the artist, the title and all the tracks of each album that has one of these."""
        rows = self._database.rows(
            """SELECT artist, title, (
                SELECT json_group_array(DISTINCT track_id) FROM locations WHERE album_id = albums.id
            ) FROM albums WHERE id IN (
                SELECT album_id FROM json_each(?) CROSS JOIN locations ON track_id = value
            ) ORDER BY key""",
            [json_array(track_ids)],
        )
        return [(artist, title, json.loads(ids)) for artist, title, ids in rows]

    def prune(self) -> None:
        """Remove the albums that have no track left."""
        self._database.rows(f"DELETE FROM albums WHERE {_IS_EMPTY}")

    def _move(self, location_ids: list[int], album_id: int) -> None:
        self._database.rows(
            """UPDATE locations SET album_id = ?1
            WHERE id IN (SELECT value FROM json_each(?2)) AND album_id IS NOT ?1""",
            [album_id, json_array(location_ids)],
        )


def _stored(key: str) -> bytes:
    """It may hold a folder, whose name need not be text."""
    return key.encode(errors="surrogatepass")
