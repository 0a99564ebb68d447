"""What becomes of each track: a copy of its file, or an MP3."""

import shutil
from collections.abc import Collection
from typing import BinaryIO, NamedTuple

from segue.analysis.audio.files import open_audio
from segue.analysis.audio.mp3 import mp3_size, write_mp3
from segue.analysis.audio.sound import DecodedSound
from segue.errors import AudioError
from segue.playlists.stick.formats import FORMATS
from segue.track import Track

_LARGEST_ON_FAT = 2**32 - 1


class Source(NamedTuple):
    track: Track
    is_copied: bool
    size: int
    """The most bytes that it will take."""

    @property
    def suffix(self) -> str:
        return self.track.path.suffix.lower() if self.is_copied else ".mp3"

    def write(self, file: BinaryIO) -> None:
        if not self.is_copied:
            write_mp3(self.track, file)
            return
        with self.track.path.open("rb") as original:
            shutil.copyfileobj(original, file)


def source_of(track: Track, formats: Collection[str]) -> Source:
    """Go by the file as it is now, and raise AudioError or OSError if it cannot be played."""
    if not track.path.is_absolute():
        raise AudioError("it is not a file on this machine")
    with open_audio(track.path) as decoder:
        kind = track.path.suffix.lower(), decoder.codec
        seconds = DecodedSound(decoder, track.start, track.end).duration
    size, is_whole = track.path.stat().st_size, not track.start and track.end is None
    if is_whole and size <= _LARGEST_ON_FAT and any(FORMATS[name] == kind for name in formats):
        return Source(track, True, size)
    return Source(track, False, mp3_size(track, seconds))
