"""Genres, and which tracks have them."""

import json
from collections.abc import Callable

from segue.names import genre_words
from segue.store.database import Database
from segue.track import Tags, values_in


class Genres:
    def __init__(self, database: Database) -> None:
        self._database = database

    def link(self, location_id: int, tags: Tags) -> None:
        """Give a new location the genres in its tags."""
        for name in values_in(tags.genre):
            genre_id = self._database.upsert("genres", genre_words(name), name=name)
            self._database.rows(
                "INSERT OR IGNORE INTO location_genres VALUES (?, ?)", [location_id, genre_id]
            )

    def track_ids(self, wanted: Callable[[str], bool]) -> list[int]:
        """Return the tracks that have a genre whose name is wanted."""
        genres = self._database.rows("SELECT id, name FROM genres")
        return self._database.column(
            """SELECT track_id FROM location_genres CROSS JOIN locations ON id = location_id
            WHERE genre_id IN (SELECT value FROM json_each(?))""",
            [json.dumps([genre_id for genre_id, name in genres if wanted(name)])],
        )

    def names(self) -> dict[str, str]:
        """Return every genre's name, by key."""
        return dict(self._database.each("SELECT key, name FROM genres"))

    def tags(self, most: int) -> dict[int, str]:
        """Return the genre tags of all tagged tracks, or of an even spread of about `most`."""
        tagged = self._database.value("SELECT count(genre) FROM locations")
        # Scattered by a multiplicative hash, since a plain stride could fall in step with albums.
        sql = """SELECT track_id, genre FROM locations
            WHERE genre NOT NULL AND (track_id * 40503 % 65536) * ? < ? * 65536 ORDER BY id DESC"""
        return dict(self._database.rows(sql, [tagged, most]))

    def prune(self) -> None:
        """Remove the genres that have no track left."""
        self._database.rows(
            """DELETE FROM genres
            WHERE NOT EXISTS (SELECT 1 FROM location_genres WHERE genre_id = genres.id)"""
        )
