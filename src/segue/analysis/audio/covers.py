"""Cover art, from inside a file or from beside it. It is always encoded anew, as a small JPEG."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import cast

import av
from av.stream import Disposition

from segue.analysis.audio.files import open_paged
from segue.analysis.audio.packets import Packets
from segue.errors import AudioError
from segue.names import plain, without_disc

_CODECS = {b"\xff\xd8": "mjpeg", b"\x89P": "png", b"RI": "webp", b"BM": "bmp"}
_MOST_PIXELS = 50_000_000

_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")
_LARGEST_BYTES = 50_000_000
_ARTWORK = re.compile(r"(?i)art(work)?|covers?|scans?")
_SIDE = re.compile(
    r"(?<![a-z])(front|back|rear|inlay|inside|tray|booklet|leaflet|media|cd|disc|artist|icon|logo)"
    r"(?:cover)?(?![a-z])|(?<=cover)(front|back)"
)
# Any other name may be that of a private photograph in the same folder.
_COVER_NAMES = [
    re.compile(pattern)
    for pattern in (r"cover", r"folder", r"album(art)?", r"albumart.*large", r"(.*\b)?cover\W*\d*")
]


def cover(path: Path, side: int) -> bytes | None:
    """Return a JPEG that fits in a square of `side` pixels, or None if there is no picture."""
    for picture in _pictures(path):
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


def _pictures(path: Path) -> Iterator[bytes]:
    """Yield the pictures that may be a file's cover, the likeliest first.

    Those are of the front, in the file or near it. One of another side is better than none.
    """
    attached: list[tuple[str | None, bytes]] = []
    with suppress(AudioError, av.FFmpegError, OSError):
        attached = _attached(path) if path.is_file() else []
    for wanted in ("front", None):
        yield from (picture for side, picture in attached if side == wanted)
    # The folder above "Album (Disc 1)" is the artist's, but that above "CD1" is the album's.
    for folder in path.parents[: 1 if without_disc(path.parent.name) else 2]:
        with suppress(OSError):
            for file in _covers_in(folder, folder.stat().st_mtime_ns):
                if file.is_file() and file.stat().st_size <= _LARGEST_BYTES:
                    yield file.read_bytes()
    yield from (picture for side, picture in attached if side not in ("front", None))


def _side(label: str) -> str | None:
    """Return the side that a label names. The last counts, as in "Back in Black - front"."""
    sides = _SIDE.findall(label.lower())
    return "".join(sides[-1]) if sides else None


def _attached(path: Path) -> list[tuple[str | None, bytes]]:
    with (
        open_paged(path) as source,
        closing(Packets(source, exact=False).container) as container,
    ):
        streams = [s for s in container.streams.video if s.disposition & Disposition.attached_pic]
        for stream in streams:
            stream.discard = av.stream.Discard.default
        # FFmpeg hands out attached pictures before any audio.
        packets = zip(streams, container.demux(), strict=False)
        return [(_side(_label(packet.stream.metadata)), bytes(packet)) for _, packet in packets]


def _label(metadata: dict[str, str]) -> str:
    """Return the text that says what a picture shows.

    FFmpeg gives the type as a comment, but APEv2's as a key, and Matroska only has names.
    """
    return metadata.get("comment") or metadata.get("filename") or " ".join(metadata)


@lru_cache(maxsize=256)  # One folder may hold the whole collection.
def _covers_in(folder: Path, _modified: int) -> list[Path]:
    names = os.listdir(folder)
    for artwork in list(filter(_ARTWORK.fullmatch, names)):
        with suppress(OSError):
            names += [os.path.join(artwork, name) for name in os.listdir(folder / artwork)]
    files = [folder / name for name in names if name.lower().endswith(_SUFFIXES)]
    ranked = ((_rank(file.stem.lower(), folder), len(file.parts), file) for file in files)
    return [file for *_, file in sorted(each for each in ranked if each[0] is not None)]


def _rank(stem: str, folder: Path) -> int | None:
    if plain(stem) == plain(folder.name):
        return len(_COVER_NAMES)
    if side := _side(stem):
        return -1 if side == "front" else None
    return next((rank for rank, name in enumerate(_COVER_NAMES) if name.fullmatch(stem)), None)
