"""Cover art, from inside a file or from beside it. It is always encoded anew, as a small JPEG."""

from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import cast

import av

from segue.analysis.audio.pictures import pictures

_CODECS = {b"\xff\xd8": "mjpeg", b"\x89P": "png", b"RI": "webp", b"BM": "bmp"}
_MOST_PIXELS = 50_000_000


def cover(path: Path, side: int) -> bytes | None:
    """Return a JPEG that fits in a square of `side` pixels, or None if there is no picture."""
    for picture in pictures(path):
        with suppress(av.FFmpegError):
            if jpeg := _shrunk(picture, side):
                return jpeg
    return None


@lru_cache(maxsize=4)  # The tracks of an album come together, and share a picture.
def _shrunk(picture: bytes, side: int) -> bytes | None:
    if not (codec := _CODECS.get(picture[:2])):
        return None
    decoder = cast(av.VideoCodecContext, av.CodecContext.create(codec, "r"))
    decoder.options = {"max_pixels": str(_MOST_PIXELS)}
    for frame in [*decoder.decode(av.Packet(picture)), *decoder.decode(None)]:
        scale = min(1, side / max(frame.width, frame.height))
        encoder = av.CodecContext.create("mjpeg", "w")
        encoder.width, encoder.height = (
            max(1, round(n * scale)) for n in (frame.width, frame.height)
        )
        encoder.pix_fmt, encoder.time_base = "yuvj420p", Fraction(1)
        encoder.options = {"qmin": "3", "qmax": "3"}
        small = frame.reformat(encoder.width, encoder.height, "yuvj420p", interpolation="AREA")
        return b"".join(map(bytes, [*encoder.encode(small), *encoder.encode(None)]))
    return None
