"""Albums: telling apart those of one title, and their playing order, where tags are half there."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from segue.names import album_folder, album_title, disc_in, lead_artist, plain, without_disc
from segue.store.database import Database, json_array
from segue.store.search import FIRST_MATCHES, begins, query
from segue.track import Tags

_EVERY_ARTISTS = re.compile(r"(?:(?:very )?best(?: of)?|(?:greatest )?hits|live|singles|demos?)")

_TITLES_AT_ONCE = 200
_VARIOUS = "Various artists"
COVER = """coalesce(
    min(track_id) FILTER (WHERE locations.id = tracks.location_id AND NOT tracks.missing),
    min(track_id)
)"""
"""An SQL aggregate over locations: the track to read a picture from, a present one if any is."""

_IS_EMPTY = "NOT EXISTS (SELECT 1 FROM locations WHERE album_id = albums.id)"


class AlbumTrack(NamedTuple):
    path: Path
    album: str
    album_artist: str | None
    artist: str | None
    musicbrainz_album: str | None
    compilation: bool | None
    disc_number: int | None
    track_number: int | None


class AlbumEntry(NamedTuple):
    """A track as one album lists it. The same audio may have other tags elsewhere."""

    track_id: int
    recording: int
    """Copies share it."""

    path: Path
    start: float | None
    artist: str | None
    title: str | None
    album: str
    disc_number: int | None
    track_number: int | None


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
        """Divide the tracks of each title that has new ones into albums. Hold the scan lock.

        The write lock is taken only to store a few titles' albums.
        """
        titles = self._database.column("SELECT title_key FROM albums WHERE NOT settled")
        for start in range(0, len(titles), _TITLES_AT_ONCE):
            some = {title: self._divide(title) for title in titles[start : start + _TITLES_AT_ONCE]}
            with self._database.transaction():
                for title, albums in some.items():
                    self._save(title, albums)

    def _divide(self, title: str) -> dict[str, dict[int, AlbumTrack]]:
        """Return the locations of each album that has a title, by the album's key."""
        tags = ", ".join(f"locations.{tag}" for tag in AlbumTrack._fields[1:])
        rows = self._database.rows(
            f"""SELECT locations.id, path, {tags} FROM albums
            CROSS JOIN locations ON album_id = albums.id CROSS JOIN files ON files.id = file_id
            WHERE title_key = ? ORDER BY path, start""",
            [title],
        )
        tracks = {id: AlbumTrack(Path(os.fsdecode(path)), *its) for id, path, *its in rows}
        keys = album_keys(title, list(tracks.values()))
        albums: dict[str, dict[int, AlbumTrack]] = defaultdict(dict)
        for location_id, track in tracks.items():
            albums[keys[track]][location_id] = track
        return albums

    def _save(self, title: str, albums: dict[str, dict[int, AlbumTrack]]) -> None:
        for key, tracks in albums.items():
            first = min(tracks.values(), key=lambda track: not track.album_artist)
            album_id = self._database.upsert(
                "albums",
                _stored(key),
                title_key=title,
                title=without_disc(first.album) or first.album,
                artist=first.album_artist or first.artist,
                settled=1,
            )
            self._move(list(tracks), album_id)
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


def album_keys(title: str, tracks: Sequence[AlbumTrack]) -> dict[AlbumTrack, str]:
    """Return each track's album: its id, or else its album artist and title.

    A track that lacks these takes what its folder has.
    """
    folders = defaultdict(list)
    for track in tracks:
        folders[album_folder(track.path)].append(track)
    return {
        track: f"{title}\0{key}"
        for folder, some in folders.items()
        for track, key in _in_folder(title, folder, some).items()
    }


def _in_folder(title: str, folder: str, tracks: list[AlbumTrack]) -> dict[AlbumTrack, str]:
    is_one = _is_one_album(title, tracks)
    named = {plain(track.album_artist) for track in tracks if track.album_artist}
    performers = {lead_artist(track.artist) for track in tracks}
    is_various = len(performers) > 1 or any(track.compilation for track in tracks)

    def owner(track: AlbumTrack) -> str:
        if track.album_artist:
            return plain(track.album_artist)
        if is_one and len(named) == 1:
            return min(named)
        return folder if is_one and is_various else lead_artist(track.artist) or folder

    ids: dict[str, set[str | None]] = defaultdict(set)
    for track in tracks:
        ids[owner(track)] |= {track.musicbrainz_album} - {None}
    only_id = {name: some.pop() for name, some in ids.items() if len(some) == 1}
    return {t: t.musicbrainz_album or only_id.get(owner(t)) or owner(t) for t in tracks}


def _is_one_album(title: str, tracks: list[AlbumTrack]) -> bool:
    """Whether a folder holds one album. Not so if two artists each have a track 1 in it."""
    if any(track.compilation for track in tracks):
        return True
    artists_at = defaultdict(set)
    for track in tracks:
        if track.track_number:
            place = track.path.parent, track.album, track.disc_number, track.track_number
            artists_at[place].add(lead_artist(track.artist))
    if not artists_at:
        return not _EVERY_ARTISTS.fullmatch(title)  # Any artist may have a "Greatest Hits".
    return 2 * sum(len(artists) > 1 for artists in artists_at.values()) < len(artists_at)


def in_playing_order(entries: Iterable[AlbumEntry]) -> list[AlbumEntry]:
    """Sort an album's entries by disc and number.

    Each gets the disc that its folder or title names, since rippers call every disc the first.
    Folders come before numbers only if they share some, as "Side A" and "Side B" do. The tracks of
    a compilation may each lie in their artist's folder.
    """
    numbered = [entry._replace(disc_number=_disc(entry)) for entry in entries]
    places = defaultdict(set)
    for entry in numbered:
        if entry.track_number:
            places[entry.disc_number or 1, entry.track_number].add(entry.recording)
    by_folder = 2 * sum(len(each) > 1 for each in places.values()) > len(places)
    return sorted(
        numbered,
        key=lambda entry: (
            entry.disc_number or 1,
            _naturally(entry.path.parent) if by_folder else [],
            entry.track_number is None,
            entry.track_number or 0,
            _naturally(entry.path),
            entry.start or 0,
        ),
    )


def _disc(entry: AlbumEntry) -> int | None:
    if (entry.disc_number or 1) > 1:
        return entry.disc_number
    return disc_in(entry.path.parent.name) or disc_in(entry.album) or entry.disc_number


def _naturally(path: Path) -> list[str | int]:
    """Return a sort key by which 2.flac comes before 10.flac."""
    parts = re.split(r"([0-9]{1,18})", str(path).casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def _is_one(artist_tags: str) -> bool:
    return len(set(map(lead_artist, json.loads(artist_tags))) - {None}) <= 1


def _stored(key: str) -> bytes:
    """Return a key as bytes, since it may hold a folder whose name is not text."""
    return key.encode(errors="surrogatepass")
