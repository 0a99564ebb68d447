"""From MPD's songs to the library's tracks and back."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from segue.errors import InputError
from segue.library import Library
from segue.players.mpd.client import Fields, is_sendable
from segue.track import Track


class SongAddress(NamedTuple):
    uri: str
    range: str | None = None


def same_length(song: Fields, track: Track) -> bool:
    """Allow for MPD, which only estimates the length of some files."""
    return abs(float(song.get("duration", "inf")) - track.duration) < 2 + track.duration / 50


class Songs:
    def __init__(self, library: Library, folder: Path) -> None:
        self._library, self.folder = library, folder

    def track(self, song: Fields) -> Track | None:
        """Return the library's track for a song of MPD's queue, if it has one."""
        path, start = self.folder / song["file"], float(song.get("range", "0").split("-")[0])
        image = self._library.cue_image(path)
        for track in self._library.tracks_at(image or path):
            whole_file = not image and track.start is None
            if whole_file or (abs((track.start or 0) - start) < 1 and same_length(song, track)):
                return track
        return None

    def names(self, song: Fields | None, track: Track) -> bool:
        found = self.track(song) if song else None
        return found is not None and found.id == track.id

    def addresses(self, track: Track) -> Iterator[SongAddress]:
        """Yield the ways in which MPD may know a track, the best first."""
        for path in dict.fromkeys([track.path, *self._library.paths(track)]):
            # Where the folder is absent too, the music may be mounted on MPD's machine alone.
            if os.path.exists(path) or not os.path.exists(path.parent):
                for placed in self._library.tracks_at(path):
                    if placed.id == track.id:
                        yield from self._in_file(placed)

    def advice(self, track: Track) -> str:
        """Return the likely reason that MPD would not take a track."""
        if not track.path.is_relative_to(self.folder):
            return f"It is not in {self.folder}"
        if not is_sendable(str(track.path)):
            return "Its name holds a line break"
        if not os.path.exists(track.path):
            return "If it has moved, run: segue add"
        return "If it is new, run: mpc update"

    def _in_file(self, track: Track) -> Iterator[SongAddress]:
        """A cue track has its own tags only under its sheet's name. A range plays as well."""
        with suppress(InputError):
            if (path := self._library.cue_path(track)) != track.path and (uri := self._uri(path)):
                yield SongAddress(uri)
        if uri := self._uri(track.path):
            yield SongAddress(
                uri, None if track.start is None else f"{track.start:.3f}:{track.end:.3f}"
            )

    def _uri(self, path: Path) -> str | None:
        if not path.is_relative_to(self.folder):
            return None
        return uri if is_sendable(uri := path.relative_to(self.folder).as_posix()) else None
