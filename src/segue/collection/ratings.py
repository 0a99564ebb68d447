"""Ratings and play counts from a table that another program wrote."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from segue.collection.matcher import SongInfo, SongMatcher
from segue.collection.playlist_files.path_style import meanings
from segue.errors import InputError
from segue.store import Store
from segue.store.ratings import Rating
from segue.tables import Row, TableError, column, counts, ratings, rows, times
from segue.text import read_text

LARGEST_MEGABYTES = 250

_COLUMNS = {
    "path": ("file", "filename", "filepath", "location", "url", "uri", "fullpath"),
    "artist": ("artists", "artistname", "trackartist", "performer"),
    "title": ("name", "song", "songtitle", "songname", "tracktitle", "trackname"),
    "rating": ("stars", "myrating", "userrating", "starrating"),
    "play count": ("playcount", "plays", "timesplayed", "playcounter", "listens"),
    "last played": ("lastplayed", "lastplay", "playdate", "lastplayedat", "datelastplayed"),
}
_VALUES = "rating", "play count", "last played"


@dataclass
class ImportedRatings:
    tracks: int = 0
    scale: float | None = None
    """What was taken to mean five stars."""

    unmatched: list[str] = field(default_factory=list)


def import_ratings(store: Store, path: Path, scale: float | None) -> ImportedRatings:
    """Store a table's ratings in place of its earlier ones. If any is unclear, nothing changes."""
    try:
        table = _table(read_text(path, megabytes=LARGEST_MEGABYTES))
        table = [(line, row) for line, row in table if _names_a_track(row)]
        cells = [[(line, row.get(name, "")) for line, row in table] for name in _VALUES]
        stars, scale = ratings(cells[0], scale)
        values = map(Rating, stars, counts(cells[1]), times(cells[2]))
    except TableError as error:
        raise InputError(f"Cannot read {path}: {error}.") from error
    result, matcher = ImportedRatings(scale=scale), SongMatcher(store)
    found: dict[int, Rating] = {}
    for (_, row), rating in zip(table, values, strict=True):
        if any(rating):
            # A rating is of the song, so it goes to every track that the row may mean.
            if not (tracks := matcher.match(_song(row, path.parent)).tracks):
                result.unmatched.append(
                    row.get("path") or f"{row.get('artist')} - {row.get('title')}"
                )
            found |= {each.id: rating.merged(found.get(each.id)) for each in tracks}
    if not found:
        example = f" The first row is {result.unmatched[0]}" if result.unmatched else ""
        raise InputError(f"{path} has no rating or play of a track in the library.{example}")
    store.ratings.replace(os.fsencode(path).decode(errors="replace"), found)
    result.tracks = len(found)
    return result


def _song(row: Row, folder: Path) -> SongInfo:
    written = row.get("path", "")
    paths = [next(meanings(written, uri=False))] if written else []
    title, artist, album = (row.get(tag, "") for tag in ("title", "artist", "album"))
    return SongInfo(paths, title, artist, album, folder=folder)


def _table(text: str) -> list[tuple[int, Row]]:
    if re.match(r'\s*(\[\s*)?{\s*"', text):
        objects = list(enumerate(map(_row, _objects(text)), 1))
        if _is_header({name for _, row in objects for name in row}):
            return objects
    elif table := rows(text, _COLUMNS, _is_header):
        return list(table)
    raise TableError(
        'no row names the columns "path", or "artist" and "title", with "rating", "play count" or'
        ' "last played". Save it as CSV or JSON'
    )


def _is_header(names: set[str]) -> bool:
    return ("path" in names or {"artist", "title"} <= names) and not names.isdisjoint(_VALUES)


def _names_a_track(row: Row) -> bool:
    """Tell a song's row from one of totals, which would spoil the scale."""
    return bool(re.search(r"\.\w", row.get("path", "")) or (row.get("artist") and row.get("title")))


def _objects(text: str) -> Iterable[object]:
    """Read an array, or an object on each line."""
    try:
        if text.lstrip().startswith("["):
            return list(json.loads(text))
        return [json.loads(line) for line in text.split("\n") if line.strip()]
    except (ValueError, RecursionError) as error:
        raise TableError(f"it is not whole JSON ({error})") from error


def _row(record: object) -> Row:
    items = record.items() if isinstance(record, dict) else ()
    return {column(key, _COLUMNS): str(value).strip() for key, value in items if value is not None}
