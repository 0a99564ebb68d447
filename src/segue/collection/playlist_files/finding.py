"""From a location in a playlist to a track, even if the list was made on another machine."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from urllib.parse import unquote

from segue.collection.lookup.files import tracks_in_file
from segue.collection.lookup.foreign import PathMatcher
from segue.collection.playlist_files.cues import MPD_NAME, mpd_track
from segue.collection.playlist_files.file_ranges import track_in_range
from segue.collection.playlist_files.path_style import is_address
from segue.collection.playlist_files.ranges import MPV_NAME
from segue.errors import SeedError
from segue.store import Store
from segue.track import Track

_FILE_URL = re.compile(r"(?is)file:(?://(?:localhost)?(?=/)|//(?=[a-z]:))?(?:/(?=[a-z]:))?(.*)")


class Found(NamedTuple):
    track: Track
    spelling: str


class Finder:
    """Use one for a whole list."""

    def __init__(self, store: Store, folder: Path, *, uris: bool) -> None:
        self._store, self._folder, self._uris = store, folder, uris
        self._matcher = PathMatcher(store)

    def find(
        self, spellings: Sequence[str], start: float | None, end: float | None
    ) -> Found | None:
        """A file that is where any spelling says comes before one whose path only ends alike."""
        for look in (self._here, self._elsewhere):
            for spelling in dict.fromkeys(spellings):
                for path in _paths(spelling, uri=self._uris):
                    if song := self._mpd_song(path):
                        return Found(song, spelling)
                    if edl := MPV_NAME.fullmatch(path):
                        path, start, end = edl[1], float(edl[2]), float(edl[2]) + float(edl[3])
                    if not is_address(path) and "\0" not in path and (tracks := look(path)):
                        return Found(_part(tracks, start, end), spelling)
        return None

    def _here(self, path: str) -> list[Track]:
        for spelling in dict.fromkeys([path, path.replace("\\", "/")]):
            file = _absolute(self._folder, spelling)
            try:
                if tracks := tracks_in_file(self._store, file):
                    return tracks
            except SeedError:
                return []
        return []

    def _elsewhere(self, path: str) -> list[Track]:
        if os.path.isfile(whole := _absolute(self._folder, path)):
            return []  # It is here, but is not audio.
        file = self._matcher.file(path) or self._matcher.file(str(whole))
        return self._store.tracks.at(file) if file else []

    def _mpd_song(self, path: str) -> Track | None:
        if not MPD_NAME.fullmatch(path) or "\0" in path:
            return None
        for base in [self._folder, *self._store.files.roots()]:
            if song := mpd_track(_absolute(base, path)):
                return track_in_range(self._here(str(song[0])), *song[1:])
        return None


def named_path(folder: Path, written: str, *, uri: bool) -> Path:
    """Return where an entry says that its file is. If that is not here, return just the name."""
    path = next(_paths(written, uri=uri))
    if not path or is_address(path) or PureWindowsPath(path).drive or "\0" in path:
        return Path(PureWindowsPath(path).name)
    return _absolute(folder, path)


def _paths(written: str, *, uri: bool) -> Iterator[str]:
    """Yield what a location may mean, the likeliest first. VLC escapes even a relative path."""
    if re.fullmatch('".+"', written):  # As file managers copy a path.
        written = written[1:-1]
    if url := _FILE_URL.fullmatch(written):
        written, uri = url[1], True
    plain = written if is_address(written) else unquote(written, errors="surrogateescape")
    yield from dict.fromkeys([plain, written] if uri else [written, plain])


def _absolute(folder: Path, location: str) -> Path:
    path = folder / os.path.expanduser(location)
    lexical = Path(os.path.abspath(path))
    # ".." leads from where a linked folder really is.
    if ".." in path.parts and os.path.exists(path) and not os.path.exists(lexical):
        return Path(os.path.realpath(path))
    return lexical


def _part(tracks: list[Track], start: float | None, end: float | None) -> Track:
    track = min(tracks, key=lambda each: abs((each.start or 0) - (start or 0)))
    if start is None or track.start is None or abs(track.start - start) > 0.01:
        return replace(track, start=start, end=end)
    return track if end is None else replace(track, end=end)
