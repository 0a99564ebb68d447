"""Opening a file with the decoder that can read it, whatever its name says."""

import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from segue.audio.chain import ChainDecoder, links
from segue.audio.decoder import Decoder
from segue.audio.ffmpeg import FFmpegDecoder
from segue.errors import AudioError


@contextmanager
def open_audio(path: Path, *, exact: bool = False) -> Iterator[Decoder]:
    """Open a file, or raise AudioError for its content or OSError for its access.

    Unless `exact`, a seek in a variable-rate MP3 may be off by 1/256 of the file's length.
    """
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise AudioError("it is not a regular file")  # Opening a pipe would block for ever.
    if not status.st_size:
        raise AudioError("the file is empty")
    with closing(_decoder(path, exact)) as decoder:
        if decoder.duration <= 0:
            raise AudioError("it holds no audio")
        yield decoder


def _decoder(path: Path, exact: bool) -> Decoder:
    try:
        spans = links(path)
        return ChainDecoder(path, spans) if spans else FFmpegDecoder(path, exact=exact)
    except AudioError as refusal:
        from segue.audio.sndfile import SndfileDecoder

        try:
            return SndfileDecoder(path)
        except AudioError:
            raise refusal from None
