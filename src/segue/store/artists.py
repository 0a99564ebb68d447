"""Artists, and who is credited where."""

import json
from collections import defaultdict
from collections.abc import Iterable
from enum import IntFlag

from segue.names import credited, plain
from segue.store.database import Database
from segue.tags import Tags


class Role(IntFlag):
    ARTIST = 1
    ALBUM_ARTIST = 2
    COMPOSER = 4
    JOINT = 8
    """A whole tag that names several, such as "A feat. B". Each of them has a credit too."""


class Artists:
    def __init__(self, database: Database) -> None:
        self._database = database

    def link(self, location_id: int, tags: Tags) -> None:
        """Credit all that the tags of a new location name."""
        roles: dict[int, int] = defaultdict(int)
        for role, tag in [
            *((Role.ARTIST, tag) for tag in dict.fromkeys([tags.artist, *tags.artists])),
            (Role.ALBUM_ARTIST, tags.album_artist),
            (Role.COMPOSER, tags.composer),
        ]:
            for name in (names := credited(tag)):
                roles[self._id(name)] |= role.value
            if tag and names != [tag]:
                roles[self._id(tag)] |= Role.JOINT.value
        self._database.repeat(
            "INSERT INTO credits VALUES (?, ?, ?)", [(location_id, *each) for each in roles.items()]
        )

    def track_ids(self, names: Iterable[str]) -> list[int]:
        """Return the tracks that credit any of these artists, in order of path."""
        return self._database.column(
            """SELECT track_id FROM artists CROSS JOIN credits ON artist_id = artists.id
            CROSS JOIN locations ON locations.id = location_id
            CROSS JOIN files ON files.id = file_id
            WHERE key IN (SELECT value FROM json_each(?)) ORDER BY path, start""",
            [json.dumps(list(map(plain, names)))],
        )

    def prune(self) -> None:
        """Remove the artists that have no track left."""
        self._database.rows(
            """DELETE FROM artists
            WHERE NOT EXISTS (SELECT 1 FROM credits WHERE artist_id = artists.id)"""
        )

    def _id(self, name: str) -> int:
        return self._database.upsert("artists", plain(name), name=name)
