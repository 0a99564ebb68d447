"""Vorbis comments, in FLAC and Ogg.

mutagen's classes for whole files would also read FLAC's padding, and all of an Ogg file that
has lost its last page.
"""

from mutagen._vorbis import VComment  # Documented, despite the underscore.
from mutagen.ogg import OggPage

from segue.analysis.audio.framing import flac_blocks, ogg_header_size
from segue.analysis.audio.paged import PagedFile
from segue.analysis.audio.tags.stream import Stream
from segue.analysis.audio.tags.values import Pairs

_FLAC_COMMENTS = 4
# How a stream's first packet begins, and the bytes before the comments in its second.
_OGG_CODECS = {b"\x01vorbis": 7, b"OpusHead": 8, b"\x7fFLAC": 4, b"Speex": 0}


def read(file: PagedFile) -> Pairs:
    data = _in_ogg(file) if file.at(0, 4) == b"OggS" else _in_flac(file)
    for name, text in VComment(data, errors="surrogateescape", framing=False):
        # Picard and Quod Libet save a share of 1 under RATING:user.
        yield "FMPS_rating" if name.lower().startswith("rating:") else name, text


def _in_flac(file: PagedFile) -> bytes | None:
    spans = (span for kind, *span in flac_blocks(file) if kind == _FLAC_COMMENTS)
    return next((file.at(start, end - start) for start, end in spans), None)


def _in_ogg(file: PagedFile) -> bytes | None:
    stream, end = Stream(file), ogg_header_size(file)
    pages: dict[int, list[OggPage]] = {}
    while stream.tell() < end:
        page = OggPage(stream)
        pages.setdefault(page.serial, []).append(page)
    for packets in map(OggPage.to_packets, pages.values()):
        for opening, skipped in _OGG_CODECS.items():
            if packets[0].startswith(opening):
                return bytes(packets[1][skipped:])
    return None
