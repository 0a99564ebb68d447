"""The songs that MPD makes of a cue sheet, which are often not the tracks that it means.

MPD takes a sheet's bytes as they are, and its file names to the letter. A song belongs to the FILE
before its TRACK line, even if its INDEX 01 is in the next. This is so in MPD 0.23 and 0.24.
"""

import codecs
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from segue.collection.playlist_files.entry import spelled

_LARGEST_SHEET = 1_000_000
_FILE = re.compile(rb'\s*FILE\s+(?:"([^"]*)"|([^"\s]\S*+))\s*(\S+)')
_AUDIO_FILES = {b"WAVE", b"FLAC", b"MP3", b"AIFF"}
_POSITION = re.compile(rb"(\d{1,9}):(\d{1,9}):(\d{1,9})")


@dataclass
class SheetSong:
    """What MPD calls album.cue/track0001, if it is the first."""

    file: Path | None
    """None if MPD cannot follow the name, and so has no song of this number."""

    start: float = 0
    end: float | None = None


def sheet_songs(sheet: Path, *, in_every_version: bool = True) -> list[SheetSong]:
    """Before 0.24.7, MPD loses a first line that has a byte-order mark."""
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
