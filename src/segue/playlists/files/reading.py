"""Reading an M3U playlist, and finding its tracks even if it was made on another machine."""

import os
import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from itertools import islice, takewhile
from operator import eq
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from segue.catalog.seeds import resolve
from segue.errors import InputError, SeedError
from segue.playlists.files.cues import MPD_NAME, MPV_NAME, VLC_OPTION, sheet_tracks
from segue.playlists.files.entry import Entry
from segue.playlists.files.formats import RAW_HEADER
from segue.playlists.files.locations import is_address
from segue.store import Store
from segue.text import read_text
from segue.track import Track

LARGEST_MEGABYTES = 20
MOST_ENTRIES = 50_000

_MOST_NAMESAKES = 5000
_STRAY_BYTE = re.compile(r"[\udc80-\udcff]")
_HEADER = re.compile(r"(?i)#\s*EXTM3U|#EXTENC")
_OTHER_FORMAT = re.compile(r"(?i)\s*(<\?|<playlist|<smil|\[playlist\]|\[\s*[{\]])|.*\0")


def read_playlist(store: Store, file: Path) -> list[Entry]:
    """Return every entry, in order, whether or not the library knows it."""
    text = _text(file)
    if _OTHER_FORMAT.match(text):
        raise InputError(f"Cannot read {file}: it is not an M3U playlist. Save it as one.")
    listed: list[tuple[str, list[str]]] = []
    comments: list[str] = []
    for match in re.finditer(r"[^\r\n]+", text):
        line = match[0].strip().lstrip("\ufeff")
        if line.startswith("#") and not _HEADER.match(line):
            comments.append(line)
        elif line and not line.startswith("#"):
            listed.append((line, comments))
            comments = []
        if len(listed) > MOST_ENTRIES:
            raise InputError(f"Cannot read {file}: the limit is {MOST_ENTRIES:,} entries.")
    try:
        entries = [_entry(store, file.absolute().parent, *each) for each in listed]
    except UnicodeEncodeError as error:
        raise InputError(f"Cannot read {file}: its names need a UTF-8 locale.") from error
    return entries[:-1] + [replace(last, closing=tuple(comments)) for last in entries[-1:]]


def _text(file: Path) -> str:
    # On Windows, fsdecode refuses what is not UTF-8.
    with suppress(OSError, UnicodeDecodeError):
        if file.is_file() and file.stat().st_size <= LARGEST_MEGABYTES * 1_000_000:
            # A list from `find` or `ls` has each name's own bytes, which need not be text at all.
            raw = os.fsdecode(data := file.read_bytes())
            odd = islice(filter(_STRAY_BYTE.search, raw.splitlines()), MOST_ENTRIES)
            if data.startswith(RAW_HEADER) or any(os.path.isfile(file.parent / n) for n in odd):
                return raw
    return read_text(file, megabytes=LARGEST_MEGABYTES)


def _entry(store: Store, folder: Path, written: str, comments: list[str]) -> Entry:
    times = {m[1].lower(): float(m[2]) for m in map(VLC_OPTION.fullmatch, comments) if m}
    kept = tuple(line for line in comments if not VLC_OPTION.fullmatch(line))
    location, start, end = _unwrapped(written), times.get("start"), times.get("stop")
    if edl := MPV_NAME.fullmatch(location):
        location, start, end = edl[1], float(edl[2]), float(edl[2]) + float(edl[3])
    elif cue := MPD_NAME.fullmatch(location):
        for base in [folder, *store.files.roots()]:
            with suppress(InputError, IndexError):
                image, start = sheet_tracks(_absolute(base, cue[1]))[int(cue[2]) - 1]
                location = str(image)
                break
    tracks = [] if is_address(location) or "\0" in location else _tracks(store, folder, location)
    if not tracks:
        foreign = is_address(location) or PureWindowsPath(location).drive or "\0" in location
        path = Path(PureWindowsPath(location).name) if foreign else _absolute(folder, location)
        tracks = [Track(id=0, path=path, duration=0, missing=True)]
    track = min(tracks, key=lambda each: abs((each.start or 0) - (start or 0)))
    if start is None or track.start is None or abs(track.start - start) > 0.01:
        track = replace(track, start=start, end=end)
    elif end is not None:
        track = replace(track, end=end)
    return Entry(**vars(track), written=written, comments=kept)


def _unwrapped(written: str) -> str:
    """Return the path in a file URL, or in the quotes that file managers put around one."""
    if url := re.fullmatch(r"(?i)file:(?://(?:localhost)?(?=/))?(?:/(?=[a-z]:))?(.*)", written):
        return unquote(url[1], errors="surrogateescape")
    return written[1:-1] if re.fullmatch('".+"', written) else written


def _absolute(folder: Path, location: str) -> Path:
    path = folder / os.path.expanduser(location)
    lexical = Path(os.path.abspath(path))
    # ".." leads from where a linked folder really is.
    if ".." in path.parts and os.path.exists(path) and not os.path.exists(lexical):
        return Path(os.path.realpath(path))
    return lexical


def _tracks(store: Store, folder: Path, location: str) -> list[Track]:
    for spelling in dict.fromkeys([location, location.replace("\\", "/")]):
        path = _absolute(folder, spelling)
        if tracks := store.tracks.at(path):
            return tracks
        if os.path.isfile(path):
            try:
                return [resolve(store, path)]
            except SeedError:
                return []
    return _by_ending(store, location)


def _by_ending(store: Store, location: str) -> list[Track]:
    """Find the one file whose path ends most like this one: in its name and folder at least."""
    wanted = _backward(location)
    if not wanted:
        return []
    named = store.tracks.search(wanted[0], ["file"], limit=_MOST_NAMESAKES)
    shared = {
        path: len(list(takewhile(bool, map(eq, wanted, _backward(str(path))))))
        for track in named
        for path in store.places.paths(track.id)
    }
    most = max([min(2, len(wanted)), *shared.values()])
    best = [path for path in shared if shared[path] == most]
    return store.tracks.at(best[0]) if len(best) == 1 else []


def _backward(location: str) -> list[str]:
    parts = re.split(r"[\\/]", unicodedata.normalize("NFC", location).casefold())
    return [part for part in reversed(parts) if part not in ("", ".", "..")]
