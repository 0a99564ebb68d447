"""From MPD's songs to the library's tracks and back."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from segue.collection.playlist_files.entries import track_in_range
from segue.collection.playlist_files.locations import is_same_part
from segue.errors import InputError
from segue.library.browsing import Browsing
from segue.mpd.client import Fields, is_sendable
from segue.track import Track


class SongAddress(NamedTuple):
    uri: str
    range: str | None = None


def same_length(song: Fields, track: Track) -> bool:
    """Allow for MPD, which only estimates the length of some files."""
    return abs(float(song.get("duration", "inf")) - track.duration) < 2 + track.duration / 50


class Songs:
    def __init__(self, library: Browsing, folder: Path) -> None:
        self._library, self.folder = library, folder

    def track(self, song: Fields) -> Track | None:
        """Return the library's track for a song of MPD's queue, if it has one."""
        path = self.folder / song["file"]
        image = self._library.cue_image(path)
        tracks = self._library.tracks_at(image or path)
        start, _, end = song.get("range", "0-").partition("-")
        if image:
            return track_in_range(tracks, float(start), float(end) if end else None)
        for track in tracks:
            if track.start is None or (
                abs(track.start - float(start)) < 1 and same_length(song, track)
            ):
                return track
        return None

    def names(self, song: Fields | None, track: Track) -> bool:
        """Whether a song is the track, or a copy of it."""
        found = self.track(song) if song else None
        return found is not None and found.id in {track.id, *self._copy_ids(track)}

    def is_in_sheet(self, uri: str) -> bool:
        """Whether it is a name like album.cue/track0001."""
        return self._library.cue_image(self.folder / uri) is not None

    def out_of_reach(self) -> set[int]:
        """Return the ids of the tracks that have no copy in MPD's folder."""
        library = self._library
        inside = set(library.track_ids(self.folder))
        outside = set(library.track_ids()) - inside
        if len(inside) < len(outside):  # Copies are looked up for the smaller side.
            return outside.difference(*map(self._copy_ids, library.tracks_by_id(inside)))
        return {t.id for t in library.tracks_by_id(outside) if not inside & self._copy_ids(t)}

    def addresses(self, track: Track) -> Iterator[SongAddress]:
        """Yield the ways in which MPD may know a track, the best first."""
        for copy in self._files(track):
            # Where the folder is absent too, the music may be mounted on MPD's machine alone.
            if os.path.exists(copy.path) or not os.path.exists(copy.path.parent):
                yield from self._in_file(copy)

    def advice(self, track: Track) -> str:
        """Return the likely reason that MPD would not take a track."""
        if not track.path.is_relative_to(self.folder):
            return f"It is not in {self.folder}"
        if not is_sendable(str(track.path)):
            return "Its name holds a line break"
        if not os.path.exists(track.path):
            return "If it has moved, run: segue add"
        return "If it is new, run: mpc update"

    def _files(self, track: Track) -> Iterator[Track]:
        """Its own file comes first, since to be sure of the others they may have to be heard."""
        own = [c for c in self._library.copies(track, sure=False) if c.path == track.path]
        # A list may name a file that was never scanned, or ask for a stretch of its own.
        if not track.id or (own and not any(is_same_part(copy, track) for copy in own)):
            yield track
            return
        yield from own
        yield from (c for c in self._library.copies(track) if c.path != track.path)

    def _copy_ids(self, track: Track) -> set[int]:
        return {copy.id for copy in self._library.copies(track, sure=False)}

    def _in_file(self, track: Track) -> Iterator[SongAddress]:
        """A cue track has its own tags only under its sheet's name. A range plays as well."""
        end = f"{track.end:.3f}" if track.end else ""
        span = f"{track.start or 0:.3f}:{end}" if track.start or end else None
        with suppress(InputError):
            path = self._library.cue_path(track)
            # MPD lists the songs of a sheet at the top of its music folder, but cannot play them.
            is_at_top = Path(os.path.commonpath([path, track.path])) == self.folder
            if path != track.path and not is_at_top and (uri := self._uri(path)):
                # MPD's first song begins with its pregap, which may be a hidden track.
                yield SongAddress(uri, span if track.start and path.name == "track0001" else None)
        if uri := self._uri(track.path):
            yield SongAddress(uri, span)

    def _uri(self, path: Path) -> str | None:
        if not path.is_relative_to(self.folder):
            return None
        return uri if is_sendable(uri := path.relative_to(self.folder).as_posix()) else None
