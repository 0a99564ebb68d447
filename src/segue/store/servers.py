"""The media servers that the library is connected to, and which of their songs is which track."""

import json
import time
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from segue.store.database import Database, json_array
from segue.store.recordings import with_copies

Kind = Literal["subsonic", "jellyfin"]
ABSENT_DAYS = 7
"""A song that a server stops listing is kept so long, since its disk may only be unplugged."""

Item = Literal["song", "album", "artist"]

_COLUMNS = "song, album, artist, album_artist, mark, track_id, same_file, absent"


class Connection(NamedTuple):
    """A server, and the user on it. The password or token is kept elsewhere."""

    id: int
    kind: Kind
    url: str
    """Without "/rest" or a last slash."""

    user: str
    playlists: bool
    """Whether all mixes and saved playlists go up each day."""

    synced: float | None
    refreshed: float | None
    """When its daily sync and uploads last ended."""


class Servers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Connection]:
        sql = f"SELECT {', '.join(Connection._fields)} FROM servers ORDER BY id"
        found = map(Connection._make, self._database.rows(sql))
        return [each._replace(playlists=bool(each.playlists)) for each in found]

    def save(self, kind: Kind, url: str, user: str, playlists: bool | None) -> Connection:
        """Add a connection, or renew one. Another user, who sees other songs, starts afresh."""
        with self._database.transaction():
            for old in self.all():
                if old.url == url and (old.kind, old.user.casefold()) != (kind, user.casefold()):
                    self.delete(old.id)
            self._database.rows(
                """INSERT INTO servers (kind, url, user, playlists)
                VALUES (?1, ?2, ?3, coalesce(?4, 1)) ON CONFLICT (url) DO UPDATE
                SET user = ?3, playlists = coalesce(?4, playlists), refreshed = NULL""",
                [kind, url, user, playlists],
            )
            return next(each for each in self.all() if each.url == url)

    def stamp(self, server_id: int, event: Literal["synced", "refreshed"]) -> bool:
        """Note that it happened now. Return whether the server is still connected."""
        sql = f"UPDATE servers SET {event} = ? WHERE id = ? RETURNING id"
        return bool(self._database.rows(sql, [time.time(), server_id]))

    def delete(self, server_id: int) -> None:
        self._database.rows("DELETE FROM servers WHERE id = ?", [server_id])


class MappedSong(NamedTuple):
    """A song and its track. The first four are the server's ids; the schema explains the rest."""

    song: str
    album: str | None
    artist: str | None
    album_artist: str | None
    mark: int
    track_id: int
    same_file: bool
    absent: float | None = None


class ServerSongs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def update(self, server_id: int, songs: Collection[MappedSong], others: Iterable[str]) -> None:
        """Store what a server listed. The `others` are no track, and the rest are now absent."""
        database, now = self._database, time.time()
        with database.transaction():
            sql = "SELECT song, track_id FROM server_songs WHERE server_id = ?"
            before = dict(database.each(sql, [server_id]))
            sql = "UPDATE server_songs SET absent = ? WHERE server_id = ? AND absent IS NULL"
            database.rows(sql, [now, server_id])
            database.repeat(
                f"""REPLACE INTO server_songs (server_id, {_COLUMNS})
                SELECT ?1, ?2, ?3, ?4, ?5, ?6, id, ?8, ?9 FROM tracks WHERE id = ?7""",
                ([server_id, *song] for song in songs),
            )
            database.repeat(
                "DELETE FROM server_songs WHERE server_id = ? AND song = ?",
                ([server_id, song] for song in others if song in before),
            )
            # A track that is listed under a new id has not gone.
            renewed = (song.track_id for song in songs if before.get(song.song) != song.track_id)
            database.rows(
                """DELETE FROM server_songs WHERE server_id = ? AND absent NOT NULL
                AND (absent < ? OR +track_id IN (SELECT value FROM json_each(?)))""",
                [server_id, now - ABSENT_DAYS * 86400, json_array(renewed)],
            )

    def absent(self, server_id: int) -> list[int]:
        """Return the track of each song that the last sync did not list."""
        sql = "SELECT track_id FROM server_songs WHERE server_id = ? AND absent NOT NULL"
        return self._database.column(sql, [server_id])

    def count(self, server_id: int) -> int:
        sql = "SELECT count(*) FROM server_songs WHERE server_id = ?"
        return int(self._database.value(sql, [server_id]))

    def track_ids(self, server_id: int, item: Item, its_id: str) -> list[int]:
        """Return the tracks of a song, an album or an artist."""
        columns = [item, "album_artist"] if item == "artist" else [item]
        either = " UNION ".join(
            f"SELECT track_id FROM server_songs WHERE server_id = ?1 AND {column} = ?2"
            for column in columns
        )
        return self._database.column(either, [server_id, its_id])

    def all_track_ids(self, server_id: int) -> list[int]:
        """Return the tracks that the server has, or has a copy of."""
        own = "SELECT track_id FROM server_songs WHERE server_id = ?"
        return self._database.column(with_copies(own), [server_id])

    def of_tracks(self, server_id: int, track_ids: Iterable[int]) -> dict[int, list[MappedSong]]:
        """Return the songs of each track's recording that has any, the likeliest first."""
        rows = self._database.each(
            f"""SELECT own.id, {_COLUMNS}
            FROM json_each(?1) AS wanted CROSS JOIN tracks AS own ON own.id = wanted.value
            CROSS JOIN tracks AS copy ON copy.id = own.id OR copy.recording = own.recording
            CROSS JOIN server_songs INDEXED BY server_songs_by_track ON track_id = copy.id
            WHERE server_id = ?2
            ORDER BY wanted.key, absent NOT NULL, NOT same_file, copy.id != own.id, song""",
            [json_array(dict.fromkeys(track_ids)), server_id],
        )
        songs: dict[int, list[MappedSong]] = {}
        for track_id, *song in rows:
            songs.setdefault(track_id, []).append(MappedSong(*song))
        return songs

    def by_ids(self, server_id: int, song_ids: Iterable[str]) -> dict[str, MappedSong]:
        rows = self._database.each(
            f"""SELECT {_COLUMNS} FROM json_each(?) CROSS JOIN server_songs
            ON server_id = ? AND song = value""",
            [json.dumps(list(song_ids)), server_id],
        )
        return {row[0]: MappedSong(*row) for row in rows}
