"""Choosing the file that stands for a track in a playlist, and its name for the player."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from segue.collection.playlist_files.cues import UnplayableError, mpd_path
from segue.collection.playlist_files.entry import Located
from segue.collection.playlist_files.path_style import PathStyle
from segue.collection.playlist_files.ranges import mpv_name
from segue.collection.recordings.confirming import sure_copies
from segue.paths import absolute
from segue.store import Store
from segue.track import Track


class Locator:
    def __init__(self, store: Store, style: PathStyle, player: str | None) -> None:
        self._store, self._style, self._player = store, style, player
        self.doubts: set[str] = set()

    def locate(self, track: Track) -> Located:
        choices = self._choices(track)
        track = next(choices)
        if self._player == "mpd":
            return self._for_mpd(track, choices)
        if self._player == "mpv" and track.start is not None:
            # mpv would look for a relative path in its working folder, not in the playlist's.
            location = self._style.of(track.path) if self._style.prefix else str(track.path)
            return Located(track, mpv_name(track, location), whole_file=False)
        return Located(track, self._style.of(track.path))

    def _choices(self, track: Track) -> Iterator[Track]:
        """Yield the track and then its copies, or only those that lie in the music folder."""
        if is_inside := self._style.holds(track.path):
            yield track
        copies = sure_copies(self._store, track.id) if track.id else []
        # An entry may ask for a stretch of its own, which is not the recording.
        if not track.missing and not any(is_same_part(copy, track) for copy in copies):
            copies = []
        inside = [copy for copy in copies if self._style.holds(copy.path)]
        yield from inside if inside or is_inside else [track]

    def _for_mpd(self, track: Track, copies: Iterator[Track]) -> Located:
        try:
            return self._in_mpd(track)
        except UnplayableError:
            for copy in copies:
                with suppress(UnplayableError):
                    return self._in_mpd(copy)
            raise

    def _in_mpd(self, track: Track) -> Located:
        if re.search(r"[\r\n]", str(path := mpd_path(self._store, track))):
            raise UnplayableError(track, "its name holds a line break")
        if path != track.path:
            # MPD lists the songs of a sheet at the top of its music folder, but cannot play them.
            folder, named = Path(os.path.commonpath([path, track.path])), self._style.music_folder
            tops = [absolute(named)] if named else self._store.files.roots()
            if os.path.realpath(folder) in map(os.path.realpath, tops):
                if track.start is None:
                    path = track.path
                elif named:
                    raise UnplayableError(track, f"{path.parent} must be in a folder of its own")
                else:
                    self.doubts.add(
                        f"If {folder} is MPD's music folder, MPD cannot play {path.parent.name}."
                        " Move it and its audio to a folder of their own."
                    )
        return Located(track, self._style.of(path), whole_file=False)


def is_same_part(a: Track, b: Track) -> bool:
    ends = zip((a.start, a.end), (b.start, b.end), strict=True)
    return all(abs((one or 0) - (other or 0)) < 0.01 for one, other in ends)
