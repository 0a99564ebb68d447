"""Reading a file's tags and properties.

Each format's reader yields names and text, and `fields` makes sense of them. A reader imports its
part of mutagen itself, so that a worker loads only the formats that it meets.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from segue.analysis.audio.decoder import Decoder
from segue.analysis.audio.fields import Pairs, Values, file_tags, recoded
from segue.analysis.audio.framing import flac_blocks, id3v1_tag, ogg_header_size, past_id3
from segue.analysis.audio.paged import PagedFile, StrictFile
from segue.track import FileTags

# Each group is named after the format of the container's own tag.
_CONTAINER = re.compile(
    rb"(?P<vorbis>fLaC|OggS)|(?P<id3>RIFF|FORM|DSD |FRM8)|(?P<mp4>....ftyp)|(?P<asf>0&\xb2u)",
    re.DOTALL,
)

_FLAC_COMMENTS = 4
# How a stream's first packet begins, and the bytes before the comments in its second.
_OGG_CODECS = {b"\x01vorbis": 7, b"OpusHead": 8, b"\x7fFLAC": 4, b"Speex": 0}


class Properties(NamedTuple):
    """What an open file says about itself, apart from its sound."""

    tags: FileTags
    codec: str
    bitrate: int | None
    cue_sheet: str
    """The text of a CUESHEET tag, or nothing."""


def read_properties(decoder: Decoder, code_page: str = "") -> Properties:
    """Return a file's properties. No damaged tag is an error, and the decoder stays where it is."""
    tags = tags_in(decoder.file, decoder.metadata, code_page)
    [sheet] = recoded([decoder.metadata.get("cuesheet", "")], code_page)
    return Properties(file_tags(*tags), decoder.codec, decoder.bitrate(), sheet)


def tags_in(file: PagedFile, metadata: Mapping[str, str], code_page: str = "") -> list[Values]:
    """Return a file's tags, the most trusted first.

    The decoder's `metadata` comes last. It holds what mutagen lacks, such as Matroska's tags and
    RIFF INFO, and what mutagen gave up on.
    """
    body = past_id3(file)
    container = match.lastgroup if (match := _CONTAINER.match(body.at(0, 8))) else None
    tags = []
    for read in _readers(file, body, container):
        # A bad tag never blocks analysis, and mutagen raises more than its own errors.
        with suppress(Exception):
            tags.append(Values(read(), code_page))
    # In MP4, FFmpeg's "rating" is the flag for explicit lyrics.
    rest = (pair for pair in metadata.items() if (container, pair[0]) != ("mp4", "rating"))
    return [*tags, Values(rest, code_page)]


def _readers(
    file: PagedFile, body: PagedFile, container: str | None
) -> Iterator[Callable[[], Pairs]]:
    if container == "id3":
        from segue.analysis.audio.id3 import read_contained

        yield partial(read_contained, body)
    elif container:
        yield partial({"vorbis": _read_vorbis, "mp4": _read_mp4, "asf": _read_asf}[container], body)
    if file.at(0, 3) == b"ID3":
        from segue.analysis.audio.id3 import read_leading

        yield partial(read_leading, file)
    if not container:
        yield partial(_read_ape, file)
        if id3v1_tag(file):
            from segue.analysis.audio.id3 import read_version_1

            yield partial(read_version_1, file)


def _read_vorbis(file: PagedFile) -> Pairs:
    """Read the Vorbis comments of FLAC or Ogg.

    mutagen's classes for whole files would also read FLAC's padding, and all of an Ogg file that
    has lost its last page.
    """
    from mutagen._vorbis import VComment  # Documented, despite the underscore.

    data = _in_ogg(file) if file.at(0, 4) == b"OggS" else _in_flac(file)
    for name, text in VComment(data, errors="surrogateescape", framing=False):
        # Picard and Quod Libet save a share of 1 under RATING:user.
        yield "FMPS_rating" if name.lower().startswith("rating:") else name, text


def _in_flac(file: PagedFile) -> bytes | None:
    spans = (span for kind, *span in flac_blocks(file) if kind == _FLAC_COMMENTS)
    return next((file.at(start, end - start) for start, end in spans), None)


def _in_ogg(file: PagedFile) -> bytes | None:
    from mutagen.ogg import OggPage

    stream, end = StrictFile(file), ogg_header_size(file)
    pages: dict[int, list[OggPage]] = {}
    while stream.tell() < end:
        page = OggPage(stream)
        pages.setdefault(page.serial, []).append(page)
    for packets in map(OggPage.to_packets, pages.values()):
        for opening, skipped in _OGG_CODECS.items():
            if packets[0].startswith(opening):
                return bytes(packets[1][skipped:])
    return None


def _read_mp4(file: PagedFile) -> Pairs:
    """Read the atoms that iTunes defined for MP4."""
    from mutagen.mp4 import MP4, MP4FreeForm

    atoms: Mapping[str, object] = MP4(StrictFile(file)).tags or {}
    for name, values in atoms.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, MP4FreeForm):  # Named like ----:com.apple.iTunes:ARTISTS.
                yield name.rpartition(":")[2], value.decode(errors="surrogateescape")
            elif isinstance(value, tuple):  # A number and a total.
                yield name, str(value[0])
            elif isinstance(value, str | int):
                yield name, str(value)


def _read_asf(file: PagedFile) -> Pairs:
    """Read the attributes of ASF, which holds WMA."""
    from mutagen.asf import ASF

    for name, attribute in ASF(StrictFile(file)).tags or ():
        if isinstance(attribute.value, str | int):
            yield name, str(attribute.value)


def _read_ape(file: PagedFile) -> Pairs:
    """Read APEv2, at the end of WavPack, Monkey's Audio, Musepack and some MP3 files."""
    from mutagen.apev2 import APETextValue, APEv2

    items = APEv2(StrictFile(file)).items()
    return ((name, str(value)) for name, value in items if isinstance(value, APETextValue))
