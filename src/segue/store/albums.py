"""Albums, each across all its discs."""

from pathlib import Path
from typing import NamedTuple

from segue.names import album_key
from segue.store.database import Database
from segue.store.search import query
from segue.tags import FileTags


class Album(NamedTuple):
    id: int
    title: str
    artist: str | None
    """The album artist, or else the artist of one of its tracks."""

    performers: str
    """The artists of the tracks that it was found by."""


class Albums:
    def __init__(self, database: Database) -> None:
        self._database = database

    def link(self, location_id: int, tags: FileTags, path: Path) -> None:
        """Put a new location on the album that its tags name, if any."""
        if name := album_key(tags, path):
            key = (tags.musicbrainz_album or name).encode(errors="surrogatepass")
            artist = tags.album_artist or tags.artist
            album_id = self._database.upsert("albums", key, title=tags.album, artist=artist)
            self._database.rows(
                "UPDATE locations SET album_id = ? WHERE id = ?", [album_id, location_id]
            )

    def search(self, text: str, *, limit: int) -> list[Album]:
        """Return albums with a track that has all these words in its album, artist or title."""
        rows = self._database.rows(
            """SELECT albums.id, albums.title, albums.artist,
                coalesce(group_concat(DISTINCT locations.artist), '')
            FROM search CROSS JOIN locations ON locations.id = search.rowid
            CROSS JOIN albums ON albums.id = album_id
            WHERE search MATCH ? GROUP BY albums.id LIMIT ?""",
            [query(text, ["name", "album"]), limit],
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

    def prune(self) -> None:
        """Remove the albums that have no track left."""
        self._database.rows(
            """DELETE FROM albums
            WHERE NOT EXISTS (SELECT 1 FROM locations WHERE album_id = albums.id)"""
        )
