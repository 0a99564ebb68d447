"""Opening a file with the decoder that can read it, whatever its name says."""

import os
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from segue.analysis.audio.chain import ChainDecoder, links
from segue.analysis.audio.decoder import Decoder
from segue.analysis.audio.ffmpeg import FFmpegDecoder
from segue.analysis.audio.kinds import AUDIO, MODULES, extension
from segue.analysis.audio.paged import PagedFile
from segue.errors import AudioError

_MPEG_VIDEO = b"\0\0\1\xba"  # Some camcorders name theirs .MOD.


@contextmanager
def open_audio(path: Path, *, exact: bool = False) -> Iterator[Decoder]:
    """Open a file, or raise AudioError for its content or OSError for its access.

    Unless `exact`, a seek in a variable-rate MP3 may be off by 1/256 of the file's length.
    """
    with open_paged(path) as file, closing(_decoder(path, file, exact)) as decoder:
        if decoder.duration <= 0:
            raise AudioError("it holds no audio")
        yield decoder


@contextmanager
def open_paged(path: Path) -> Iterator[PagedFile]:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise AudioError("it is not a regular file")  # Opening a pipe would block for ever.
    if not status.st_size:
        raise AudioError("the file is empty")
    # Given some other extensions, FFmpeg takes any bytes for headerless audio.
    kind = extension(os.fsencode(path))
    with path.open("rb", buffering=0) as raw:
        yield PagedFile(raw, f"audio.{kind.decode()}" if kind in AUDIO else "unknown")


def _decoder(path: Path, file: PagedFile, exact: bool) -> Decoder:
    # FFmpeg might take a module's instruments for some bare stream.
    if extension(os.fsencode(path)) in MODULES and file.at(0, 4) != _MPEG_VIDEO:
        raise AudioError("it is a tracker module or a chiptune; render it to FLAC or MP3 first")
    try:
        parts = links(file)
        return ChainDecoder(parts) if parts else FFmpegDecoder(file, exact=exact)
    except AudioError as refusal:
        from segue.analysis.audio.sndfile import SndfileDecoder

        try:
            return SndfileDecoder(path, file)
        except AudioError:
            raise refusal from None
