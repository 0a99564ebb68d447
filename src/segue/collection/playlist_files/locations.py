"""The file that stands for a track in a playlist, and its name for the player.

A playlist cannot give MPD a range, so a cue track is named as one of the songs that MPD makes of
its sheet. Those are often not the tracks that the sheet means. MPD takes a sheet's bytes as they
are, and its file names to the letter. A song belongs to the FILE before its TRACK line, even if
its INDEX 01 is in the next. This is so in MPD 0.23 and 0.24.
"""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from segue.analysis.audio.extensions import SHEET, extension
from segue.collection.playlist_files.entries import Located, mpv_name, spelled
from segue.collection.playlist_files.path_style import PathStyle
from segue.collection.recordings.copies import sure_copies
from segue.errors import InputError
from segue.paths import absolute
from segue.store import Store
from segue.track import Track

_LARGEST_SHEET = 1_000_000
_FILE = re.compile(rb'\s*FILE\s+(?:"([^"]*)"|([^"\s]\S*+))\s*(\S+)')
_AUDIO_FILES = {b"WAVE", b"FLAC", b"MP3", b"AIFF"}
_POSITION = re.compile(rb"(\d{1,9}):(\d{1,9}):(\d{1,9})")

MPD_NAME = re.compile(r"(?is)(.*\.cue)[\\/]track(\d{4})")

_SAME = 0.05
_LONGEST_GAP = 5
"""Seconds at a track's end that MPD may count to the next."""


class Locator:
    def __init__(self, store: Store, style: PathStyle, player: str | None) -> None:
        self._store, self._style, self._player = store, style, player
        self.warnings: set[str] = set()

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
                    self.warnings.add(
                        f"If {folder} is MPD's music folder, MPD cannot play {path.parent.name}."
                        " Move it and its audio to a folder of their own."
                    )
        return Located(track, self._style.of(path), whole_file=False)


@dataclass
class SheetSong:
    """What MPD calls album.cue/track0001, if it is the first."""

    file: Path | None
    """None if MPD cannot follow the name, and so has no song of this number."""

    start: float = 0
    end: float | None = None


def sheet_songs(sheet: Path, *, in_every_version: bool = True) -> list[SheetSong]:
    """Return MPD's songs. Before 0.24.7, it loses a first line that has a byte-order mark."""
    with suppress(OSError, ValueError):
        if sheet.is_file() and (status := sheet.stat()).st_size <= _LARGEST_SHEET:
            return _songs(sheet, in_every_version, (status.st_size, status.st_ctime_ns))
    return []


@lru_cache(1024)
def _songs(sheet: Path, keeps_mark: bool, version: object) -> list[SheetSong]:
    data = sheet.read_bytes().removeprefix(b"" if keeps_mark else codecs.BOM_UTF8)
    songs: list[SheetSong] = []
    file, is_audio, needs_start = None, True, False
    for line in data.split(b"\n"):
        command, first, second, *_ = *line.split(), b"", b"", b""
        if command == b"FILE" and (named := _FILE.match(line)):
            file, is_audio = _file(sheet, named[1] or named[2] or b""), named[3] in _AUDIO_FILES
            needs_start = False
        elif command == b"TRACK" and is_audio:
            if needs_start := second == b"AUDIO":
                songs.append(SheetSong(file))
        elif command == b"INDEX" and needs_start and (position := _POSITION.fullmatch(second)):
            minutes, seconds, frames = map(int, position.groups())
            songs[-1].start = start = minutes * 60 + seconds + frames / 75
            # The song before ends here even if it is in another file.
            if len(songs) > 1 and songs[-2].start < start:
                songs[-2].end = start
            # Only the first song begins with its pregap.
            needs_start = first == b"00" and len(songs) > 1
    return songs


def _file(sheet: Path, name: bytes) -> Path | None:
    if re.fullmatch(rb"(?:\.\./)*+(?:(?!\.\.?/)[^/\0]+/)*[^/\0]+", name):
        return Path(os.path.normpath(sheet.parent / spelled(name)))
    return None


class UnplayableError(InputError):
    def __init__(self, track: Track, cause: str) -> None:
        super().__init__(f"MPD cannot play {track.name} from a playlist: {cause}.")


def mpd_path(store: Store, track: Track) -> Path:
    """Return album.cue/track0001 if that is the track, or else the file if that is."""
    own = store.files.sheet_of(track.path)
    is_part = track.start is not None or track.end is not None
    for sheet in _sheets(own, track.path.parent if is_part else None):
        for number, song in enumerate(sheet_songs(sheet), 1):
            if song.file == track.path and _plays(store, song, track, is_first=number == 1):
                return sheet / f"track{number:04}"
    if not is_part:
        return track.path  # MPD hides a file that a sheet names, but plays it when asked.
    if not own:
        cause = f"it is part of {track.path}, and no .cue file beside it says so"
    elif any(song.file == track.path for song in sheet_songs(own)):
        cause = f"MPD makes no song of just that part of {own}"
    else:
        cause = f'{own} needs the line FILE "{track.path.name}" WAVE, in UTF-8 with no BOM'
    raise UnplayableError(track, cause)


def mpd_track(path: Path) -> tuple[Path, float, float | None] | None:
    """Return the file, the start and the end of what MPD plays as album.cue/track0001."""
    if (name := MPD_NAME.fullmatch(str(path))) and (number := int(name[2])):
        for song in sheet_songs(Path(name[1]), in_every_version=False)[number - 1 : number]:
            return (song.file, song.start, song.end) if song.file else None
    return None


def _sheets(own: Path | None, folder: Path | None) -> Iterator[Path]:
    """Yield a file's own sheet, then its folder's. A rip often has a second, with newer names."""
    if own:
        yield own
    if folder:
        with suppress(OSError):
            names = sorted(os.listdir(folder))
            yield from (folder / name for name in names if _is_sheet(name))


def _is_sheet(name: str) -> bool:
    return extension(os.fsencode(name)) == SHEET and not name.startswith(".")


def _plays(store: Store, song: SheetSong, track: Track, *, is_first: bool) -> bool:
    if track.start is None:
        return (song.start, song.end, track.end) == (0, None, None)
    lead = track.start - song.start
    if lead < -_SAME or (lead > _SAME and not is_first):
        return False
    tracks = store.tracks.at(track.path)
    stop = song.end or max((each.end or each.duration for each in tracks), default=0)
    # A first song may begin with a pregap or a hidden track, which has no number.
    earlier = (t for t in tracks if song.start - _SAME < (t.start or 0) < track.start - _SAME)
    if any(each.track_number for each in earlier) or track.start > stop - _SAME:
        return False
    return -_SAME < (track.end or stop) - stop < _LONGEST_GAP


def is_same_part(a: Track, b: Track) -> bool:
    ends = zip((a.start, a.end), (b.start, b.end), strict=True)
    return all(abs((one or 0) - (other or 0)) < 0.01 for one, other in ends)
