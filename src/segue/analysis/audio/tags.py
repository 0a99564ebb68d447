"""Reading a file's tags and properties, in every format."""

import errno
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from mutagen import id3
from mutagen._vorbis import VComment  # Documented, despite the underscore.
from mutagen.apev2 import APETextValue, APEv2
from mutagen.asf import ASF
from mutagen.mp4 import MP4, MP4FreeForm
from mutagen.ogg import OggPage

from segue.analysis.audio.decoder import Decoder
from segue.analysis.audio.fields import KNOWN, Pairs, Values, file_tags, plain, recoded
from segue.analysis.audio.framing import (
    LARGEST_ID3_MEGABYTES,
    flac_blocks,
    id3v1_tag,
    ogg_header_size,
    past_id3,
)
from segue.analysis.audio.paged import PagedFile
from segue.track import FileTags

# A paged file as mutagen expects one.


class Stream:
    """Reads are never short, and bad seeks raise: FFmpeg wants the opposite of both."""

    def __init__(self, file: PagedFile) -> None:
        self._file = file.part()
        self.tell = self._file.tell

    def read(self, size: int = -1) -> bytes:
        left = max(0, self._file.size - self.tell())
        size = left if size < 0 else min(size, left)
        if size > LARGEST_ID3_MEGABYTES * 1e6:
            raise OSError(errno.EFBIG, "the tag is too large")
        data = self._file.at(self.tell(), size)
        self.seek(len(data), os.SEEK_CUR)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if self._file.seek(offset, whence) < 0:
            raise OSError(errno.EINVAL, "a seek before the start")
        return self.tell()


# ID3v1, and ID3v2 at the start of a file or inside WAV, AIFF, DSF and DSDIFF.

# Larger frames are pictures, or text whose values mutagen would take quadratic time to split.
_LARGEST_FRAME = 1 << 16
_CONTAINERS = {b"RIFF": "WAVE", b"FORM": "AIFF", b"DSD ": "DSF", b"FRM8": "DSDIFF"}


def _read_id3(file: PagedFile) -> Pairs:
    """Read the ID3v2 tag that a container holds."""
    name = _CONTAINERS[file.at(0, 4)]
    container = getattr(import_module(f"mutagen.{name.lower()}"), name)
    return _version_2(file, lambda stream, **options: container(stream, **options).tags)


def _read_leading_id3(file: PagedFile) -> Pairs:
    return _version_2(file, id3.ID3)


def _read_id3v1(file: PagedFile) -> Pairs:
    return _pairs(id3.ParseID3v1(id3v1_tag(file)).values())


def _version_2(file: PagedFile, load: Callable[..., Any]) -> Pairs:
    def parse(kinds: dict[str, Any]) -> Any:
        # Translation would drop a TYER that holds more than a year.
        return load(Stream(file), known_frames=kinds, translate=False, load_v1=False)

    if (unparsed := parse({})) is None:
        return
    large = [frame for frame in unparsed.unknown_frames if len(frame) > _LARGEST_FRAME]
    kinds = id3.Frames_2_2 if unparsed.version < (2, 3) else id3.Frames
    unwanted = {frame[:width].decode("latin-1") for frame in large for width in (3, 4)}
    tag = parse({name: kind for name, kind in kinds.items() if name not in unwanted})
    yield from _pairs(tag.values())
    # TIT1 was the grouping, until iTunes moved that to GRP1 and put the work here.
    if "TIT1" in tag and ("MVNM" in tag or "GRP1" in tag) and "TXXX:WORK" not in tag:
        yield from (("work", text) for text in _texts(tag["TIT1"]))


def _pairs(frames: Iterable[Any]) -> Pairs:
    for frame in frames:
        kind = frame.FrameID
        name = frame.desc if kind == "TXXX" else kind
        if kind == "POPM":
            yield name, str(frame.rating)
        elif kind == "UFID" and frame.owner == "http://musicbrainz.org":
            yield "musicbrainz_track_id", frame.data.decode("latin-1")
        elif kind == "RVA2" and frame.channel == 1:  # The master volume.
            yield f"replaygain_{frame.desc}_gain", f"{frame.gain:.2f}"
        elif kind == "TCON":
            genres = id3.TCON(text=_texts(frame)).genres
            # That is mutagen's word for a number that has no name.
            yield from ((name, genre) for genre in genres if genre != "Unknown")
        elif isinstance(frame, id3.TextFrame) and plain(name) in KNOWN:
            yield from ((name, text) for text in _texts(frame))


def _texts(frame: Any) -> list[str]:
    texts = [str(text) for text in frame.text]
    return list(map(_undecoded, texts)) if frame.encoding == id3.Encoding.LATIN1 else texts


def _undecoded(text: str) -> str:
    """Old taggers wrote their system's code page, and called it Latin-1."""
    return text.encode("latin-1").decode("ascii", "surrogateescape")


# Vorbis comments, in FLAC and Ogg.
# mutagen's classes for whole files would also read FLAC's padding, and all of an Ogg file that has
# lost its last page.

_FLAC_COMMENTS = 4
# How a stream's first packet begins, and the bytes before the comments in its second.
_OGG_CODECS = {b"\x01vorbis": 7, b"OpusHead": 8, b"\x7fFLAC": 4, b"Speex": 0}


def _read_vorbis(file: PagedFile) -> Pairs:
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


# The atoms that iTunes defined for MP4.


def _read_mp4(file: PagedFile) -> Pairs:
    atoms: Mapping[str, object] = MP4(Stream(file)).tags or {}
    for name, values in atoms.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, MP4FreeForm):  # Named like ----:com.apple.iTunes:ARTISTS.
                yield name.rpartition(":")[2], value.decode(errors="surrogateescape")
            elif isinstance(value, tuple):  # A number and a total.
                yield name, str(value[0])
            elif isinstance(value, str | int):
                yield name, str(value)


# The attributes of ASF, which holds WMA.


def _read_asf(file: PagedFile) -> Pairs:
    for name, attribute in ASF(Stream(file)).tags or ():
        if isinstance(attribute.value, str | int):
            yield name, str(attribute.value)


# APEv2, at the end of WavPack, Monkey's Audio, Musepack and some MP3 files.


def _read_ape(file: PagedFile) -> Pairs:
    items = APEv2(Stream(file)).items()
    return ((name, str(value)) for name, value in items if isinstance(value, APETextValue))


# Which tags a file has, by its content. Only the modules of those formats are imported.

# Each group is named after the format of the container's own tag.
_CONTAINER = re.compile(
    rb"(?P<vorbis>fLaC|OggS)|(?P<id3>RIFF|FORM|DSD |FRM8)|(?P<mp4>....ftyp)|(?P<asf>0&\xb2u)",
    re.DOTALL,
)


_CONTAINER_READERS = {"vorbis": _read_vorbis, "id3": _read_id3, "mp4": _read_mp4, "asf": _read_asf}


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
    if container:
        yield partial(_CONTAINER_READERS[container], body)
    if file.at(0, 3) == b"ID3":
        yield partial(_read_leading_id3, file)
    if not container:
        yield partial(_read_ape, file)
        if id3v1_tag(file):
            yield partial(_read_id3v1, file)


# What an open file says about itself, apart from its sound.


class Properties(NamedTuple):
    tags: FileTags
    codec: str
    bitrate: int | None
    cue_sheet: str
    """The text of a CUESHEET tag, or nothing."""


def read_properties(decoder: Decoder, code_page: str = "") -> Properties:
    """No tag, however damaged, is an error. The decoder stays where it is."""
    tags = tags_in(decoder.file, decoder.metadata, code_page)
    [sheet] = recoded([decoder.metadata.get("cuesheet", "")], code_page)
    return Properties(file_tags(*tags), decoder.codec, decoder.bitrate(), sheet)


# Reading tags. The module of each format yields names and text; `fields` makes sense of them.
# Cue sheets need `fields` in every process, so only the formats' modules import mutagen.
