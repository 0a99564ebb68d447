"""Ratings and play counts from a table that another program wrote."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from unicodedata import normalize

from segue.collection.matcher import SongInfo, SongMatcher
from segue.collection.playlist_files.path_style import meanings
from segue.errors import InputError
from segue.store import Store
from segue.store.ratings import Rating
from segue.tables import Row, TableError, column, rows
from segue.text import read_text

# Reading a whole column at a time, since one cell may not show its scale or its order of dates.

Cells = Sequence[tuple[int, str]]
"""Each with its line."""

_NOTHING = re.compile(r"(?i)|[-–—?]|n/?a|#n/a|nan|null|none|never|unrated|0+|-1(?:[.,]0+)?|\$\w+")
_NUMBER = r"\d*[.,]?\d+"
_SCALES = 1, 5, 10, 100, 255
_DATE = re.compile(r"(\d{1,4})([./-]) ?(\d\d?)\2 ?(\d{1,4})\b,? ?(.*)")
_CLOCKS = "", "%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"
_WITH_NAMES = "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y", "%d-%b-%y"
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


def ratings(cells: Cells, scale: float | None) -> tuple[list[float | None], float | None]:
    """Return stars, and the number that means five. Unless given, it is the least that fits."""
    read = [_rating(line, text) for line, text in _plain(cells)]
    bare = [value for value, top in read if value and not top]
    if scale is not None and not (scale > 0 and max(bare, default=0) <= scale):
        raise TableError(f"its ratings do not fit a scale of {scale:g}")
    if bare and not scale:
        if set(bare) == {1}:
            raise TableError("its ratings are all 1, which may be one star or five. Give --scale")
        if not (scale := next((top for top in _SCALES if max(bare) <= top), None)):
            raise TableError(f"it has a rating of {max(bare):g}. Give --scale")
    return [round(5 * value / (top or scale or 5), 2) or None for value, top in read], scale


def counts(cells: Cells) -> list[int | None]:
    return [_count(line, text) if text else None for line, text in _plain(cells)]


def times(cells: Cells) -> list[float | None]:
    """A time with no zone is local."""
    cells = _plain(cells)
    day_first = _is_day_first(cells)
    return [_time(line, text, day_first) if text else None for line, text in cells]


def _plain(cells: Cells) -> Cells:
    texts = ((line, normalize("NFKC", text.replace("½", "+")).strip("' ")) for line, text in cells)
    return [(line, "" if _NOTHING.fullmatch(text) else text) for line, text in texts]


def _rating(line: int, text: str) -> tuple[float, float | None]:
    """Return a value, and the top of its scale if the cell shows that."""
    if re.fullmatch(r"[★⭐*☆\ufe0f +]*", text):
        value, top = len(re.findall("[★⭐*]", text)) + text.count("+") / 2, 5.0
    elif found := re.fullmatch(rf"(?i)({_NUMBER}) ?(?:(%)|(?:/|of) ?(\d+)|(stars?|★))?", text):
        value = float(found[1].replace(",", "."))
        top = 100 if found[2] else float(found[3] or 5 * bool(found[4]))
    else:
        value, top = 2, 1
    if top and value > top:
        raise TableError(f"line {line} has {text!r} where a rating should be")
    return value, top or None


def _count(line: int, text: str) -> int | None:
    if not (found := re.fullmatch(r"(\d{1,3}(?:[.,' ]\d{3}){1,2}|\d{1,9})(?:[.,]00?)?", text)):
        raise TableError(f"line {line} has {text!r} where a play count should be")
    return int(re.sub(r"\D", "", found[1])) or None


def _is_day_first(cells: Cells) -> bool:
    dates = [(line, m) for line, text in cells if (m := _DATE.fullmatch(text)) and len(m[1]) < 3]
    if any(int(date[1]) > 12 or date[2] == "." for _, date in dates):
        return True
    unclear = [(line, date[0]) for line, date in dates if int(date[1]) != int(date[3])]
    if unclear and not any(int(date[3]) > 12 for _, date in dates):
        line, text = unclear[0]
        raise TableError(
            f"line {line} has {text!r}, whose day and month cannot be told apart."
            " Save the dates like 2026-01-31"
        )
    return False


def _time(line: int, text: str, day_first: bool) -> float | None:
    with suppress(ValueError, OverflowError, OSError):
        seconds = _seconds(text, day_first)
        if seconds < 2**32:
            return seconds if seconds > 24 * 3600 else None  # Some programs write 1970 for never.
    raise TableError(f"line {line} has {text!r} where a date should be")


def _seconds(text: str, day_first: bool) -> float:
    if re.fullmatch(_NUMBER, text) and not re.fullmatch(r"(19|20)\d{6}", text):
        number = float(text.replace(",", "."))
        if 1 < number < 10**5:
            return (_SPREADSHEET_EPOCH + timedelta(number)).timestamp()
        return number / 1000 if number > 10**11 else number
    with suppress(ValueError):
        return datetime.fromisoformat(text.removesuffix(" UTC")).timestamp()
    dates: Sequence[str] = _WITH_NAMES
    if found := _DATE.fullmatch(text):
        order = "Y m d" if len(found[1]) > 2 else "d m" if day_first else "m d"
        order += "" if len(found[1]) > 2 else " Y" if len(found[4]) > 2 else " y"
        text = f"{found[1]} {found[3]} {found[4]} {found[5]}".strip()
        dates = [" ".join(f"%{part}" for part in order.split())]
    for form in (f"{date} {clock}".strip() for date in dates for clock in _CLOCKS):
        with suppress(ValueError):
            return datetime.strptime(text, form).timestamp()
    raise ValueError(text)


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
    """Replace what this file said before. If any of it is unclear, nothing changes."""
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
    paths = list(meanings(written, uri=False)) if (written := row.get("path")) else []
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
    """A row of totals does not, and would spoil the scale."""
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
