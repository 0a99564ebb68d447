"""Reading an M3U playlist, and finding its tracks even if it was made on another machine."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from segue.errors import InputError, SeedError
from segue.lookup.files import tracks_in_file
from segue.lookup.foreign import PathMatcher
from segue.playlist_files.cues import MPD_NAME, MPV_NAME, VLC_OPTION, mpd_track
from segue.playlist_files.entry import Entry
from segue.playlist_files.formats import RAW_HEADER
from segue.playlist_files.path_style import is_address
from segue.store import Store
from segue.text import read_text
from segue.track import Track

LARGEST_MEGABYTES = 20
MOST_ENTRIES = 50_000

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
        matcher = PathMatcher(store)
        entries = [_entry(store, matcher, file.absolute().parent, *each) for each in listed]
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


def _entry(
    store: Store, matcher: PathMatcher, folder: Path, written: str, comments: list[str]
) -> Entry:
    times = {m[1].lower(): float(m[2]) for m in map(VLC_OPTION.fullmatch, comments) if m}
    kept = tuple(line for line in comments if not VLC_OPTION.fullmatch(line))
    location, start, end = _unwrapped(written), times.get("start"), times.get("stop")
    if edl := MPV_NAME.fullmatch(location):
        location, start, end = edl[1], float(edl[2]), float(edl[2]) + float(edl[3])
    elif MPD_NAME.fullmatch(location) and "\0" not in location:
        for base in [folder, *store.files.roots()]:
            if cue := mpd_track(_absolute(base, location)):
                location, start = str(cue[0]), cue[1]
                break
    is_path = not is_address(location) and "\0" not in location
    tracks = _tracks(store, matcher, folder, location) if is_path else []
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


def _tracks(store: Store, matcher: PathMatcher, folder: Path, location: str) -> list[Track]:
    for spelling in dict.fromkeys([location, location.replace("\\", "/")]):
        try:
            if tracks := tracks_in_file(store, _absolute(folder, spelling)):
                return tracks
        except SeedError:
            return []
    paths = matcher.match(location).paths
    return store.tracks.at(paths[0]) if len(paths) == 1 else []
