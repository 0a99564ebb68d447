"""Artists and genres: the names that many tracks share, and which tracks have them."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from enum import IntFlag
from itertools import islice
from typing import Literal, NamedTuple

from segue.names import credited, genre_words, is_composer, lead_artist, plain
from segue.store.albums import COVER
from segue.store.database import Database, json_array
from segue.store.search import FIRST_MATCHES, begins, query
from segue.track import FileTags, Tags, values_in


class Role(IntFlag):
    ARTIST = 1
    ALBUM_ARTIST = 2
    COMPOSER = 4
    JOINT = 8
    """A whole tag that names several, such as "A feat. B". Each of them has a credit too."""


class ArtistSummary(NamedTuple):
    id: int
    name: str
    length: int
    """How many recordings credit them."""

    cover: int
    """The id of the track whose picture stands for them."""


_KEYS = "SELECT key FROM artists WHERE"
_CREDITED = """credits CROSS JOIN locations ON locations.id = credits.location_id
    CROSS JOIN tracks ON tracks.id = track_id"""
_RECORDING = "coalesce(recording, -track_id)"
_MOST_WORDS = 16
_USES = {
    "artists": "credits WHERE artist_id = artists.id",
    "genres": "location_genres WHERE genre_id = genres.id",
}
_IS_ONE_NAME = {"artists": f"roles != {Role.JOINT.value}", "genres": "1"}


def _has(roles: Role) -> str:
    return f"EXISTS (SELECT 1 FROM credits WHERE artist_id = artists.id AND roles & {roles.value})"


class Artists:
    def __init__(self, database: Database) -> None:
        self._database = database

    def link(self, location_id: int, tags: FileTags) -> None:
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
        for tag, sort in (
            (tags.artist, tags.artist_sort),
            (tags.album_artist, tags.album_artist_sort),
        ):
            if tag and sort and plain(sort) != plain(tag):
                sql = "UPDATE artists SET sort_key = ? WHERE key = ?"
                self._database.rows(sql, [plain(sort), plain(tag)])
        self._database.repeat(
            "INSERT INTO credits VALUES (?, ?, ?)", [(location_id, *each) for each in roles.items()]
        )

    def keys(self, name: str) -> set[str]:
        """Return the artists that a name means: whole, as it is sorted, or a composer's surname.

        Beck is not Jeff Beck, so a surname counts only if no performer has that very name.
        """
        key = plain(name)
        keys = set(self._database.column(f"{_KEYS} key = ?1 OR sort_key = ?1", [key]))
        performs = f"{_KEYS} key = ? AND {_has(Role.ARTIST | Role.ALBUM_ARTIST)}"
        if not self._database.value(performs, [key]):
            sql = f"SELECT key, name FROM artists WHERE instr(key, ?) AND {_has(Role.COMPOSER)}"
            rows = self._database.rows(sql, [key.rpartition(" ")[2]])
            keys |= {its for its, composer in rows if is_composer(key, composer)}
        return keys

    def names(self) -> dict[str, str]:
        """Return every artist's name, by key."""
        roles = _has(Role.ARTIST | Role.ALBUM_ARTIST | Role.COMPOSER)
        return dict(self._database.each(f"SELECT key, name FROM artists WHERE {roles}"))

    def named(self, name: str) -> ArtistSummary | None:
        ids = self._database.column("SELECT id FROM artists WHERE key = ?", [plain(name)])
        return next(iter(self.summaries(ids)), None)

    def search(self, text: str, *, limit: int) -> list[int]:
        """Return artists whose names have words that begin with all of these."""
        rows = self._database.rows(
            f"""SELECT id, name FROM artists WHERE id IN (
                SELECT artist_id FROM {FIRST_MATCHES}
                CROSS JOIN credits ON location_id = found.rowid
                UNION SELECT id FROM artists WHERE key = :key
            ) AND {_has(~Role.JOINT)} ORDER BY instr(key, :key) != 1, key""",
            {"query": query(text, ["name", "credits"], prefixes=True), "key": plain(text)},
        )
        found = (id for id, name in rows if begins(text, name) and lead_artist(name))
        return list(islice(found, limit))

    def summaries(self, artist_ids: Iterable[int]) -> list[ArtistSummary]:
        """Return the artists that exist, in the order given."""
        rows = self._database.rows(
            f"""SELECT artists.id, name, count(DISTINCT {_RECORDING}), {COVER}
            FROM json_each(?) AS wanted CROSS JOIN artists ON artists.id = wanted.value
            CROSS JOIN {_CREDITED} WHERE artist_id = artists.id
            GROUP BY wanted.key ORDER BY wanted.key""",
            [json_array(artist_ids)],
        )
        return list(map(ArtistSummary._make, rows))

    def page(self, artist_id: int, limit: int = -1, offset: int = 0) -> list[int]:
        """Return a track for each recording that credits an artist, album by album."""
        return self._database.column(
            f"""SELECT track_id FROM (
                SELECT track_id, album_id, disc_number, path, start, min(tracks.missing)
                FROM {_CREDITED} CROSS JOIN files ON files.id = file_id
                WHERE artist_id = ? GROUP BY {_RECORDING}
            ) ORDER BY album_id NULLS LAST, disc_number, path, start LIMIT ? OFFSET ?""",
            [artist_id, limit, offset],
        )

    def album_ids(self, artist_id: int) -> list[int]:
        sql = f"SELECT DISTINCT album_id FROM {_CREDITED} WHERE artist_id = ? AND album_id NOT NULL"
        return self._database.column(sql, [artist_id])

    def track_ids(self, keys: Iterable[str]) -> list[int]:
        """Return the tracks that credit any of these artists, in order of path."""
        return self._database.column(
            """SELECT track_id FROM artists CROSS JOIN credits ON artist_id = artists.id
            CROSS JOIN locations ON locations.id = location_id
            CROSS JOIN files ON files.id = file_id
            WHERE key IN (SELECT value FROM json_each(?)) ORDER BY path, start""",
            [json.dumps(list(keys))],
        )

    def groups(self, track_ids: Iterable[int]) -> list[tuple[int, str, None, list[int]]]:
        """Return the id, the name and all the tracks of each artist who plays one of these."""
        plays = f"roles & {Role.ARTIST.value}"
        rows = self._database.rows(
            f"""SELECT id, name, (
                SELECT json_group_array(DISTINCT track_id) FROM credits
                CROSS JOIN locations ON locations.id = location_id
                WHERE artist_id = artists.id AND {plays}
            ) FROM artists WHERE id IN (
                SELECT artist_id FROM json_each(?) CROSS JOIN locations ON track_id = value
                CROSS JOIN credits ON location_id = locations.id WHERE {plays}
            ) ORDER BY key""",
            [json_array(track_ids)],
        )
        return [(id, name, None, json.loads(ids)) for id, name, ids in rows if lead_artist(name)]

    def prune(self) -> None:
        """Remove the artists that have no track left."""
        self._database.rows(
            """DELETE FROM artists
            WHERE NOT EXISTS (SELECT 1 FROM credits WHERE artist_id = artists.id)"""
        )

    def _id(self, name: str) -> int:
        return self._database.upsert("artists", plain(name), name=name)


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


class Suggestions:
    """The names that fit what someone has begun to type."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def names(self, table: Literal["artists", "genres"], key: str, limit: int) -> list[str]:
        """Return those with words that begin with each word of a key, the commonest first."""
        words = key.split()[:_MOST_WORDS]
        fits = " AND ".join(["instr(' ' || key, ' ' || ?)"] * len(words)) or "1"
        return self._database.column(
            f"""SELECT name FROM {table}
            WHERE {fits} AND EXISTS (SELECT 1 FROM {_USES[table]} AND {_IS_ONE_NAME[table]})
            ORDER BY key != ?, (SELECT count(*) FROM {_USES[table]}) DESC, key LIMIT ?""",
            [*words, key, limit],
        )
