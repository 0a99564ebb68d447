"""Opening a file with the decoder that can read it, whatever its name says."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import accumulate, pairwise
from pathlib import Path

from segue.analysis.audio.decoder import Block, Decoder
from segue.analysis.audio.extensions import AUDIO, MODULES, extension
from segue.analysis.audio.ffmpeg import FFmpegDecoder
from segue.analysis.audio.framing import audio_size
from segue.analysis.audio.paged import PAGE, PagedFile
from segue.errors import AudioError

_MPEG_VIDEO = b"\0\0\1\xba"  # Some camcorders name theirs .MOD.

# Chained Ogg files. The groups are a page's position in samples, and its stream's serial number.
_PAGE = re.compile(rb"OggS\x00[\x00-\x07](.{8})(....)", re.DOTALL)
_OPENING_PAGE = re.compile(rb"OggS\x00\x02\x00{8}")
_LONGEST_PAGE = 65307
_SMALLEST_LINK = 1000  # Opening pages closer than this start parallel streams of one link.
_CHUNK = 1 << 20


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
    """Open a file as bytes, or raise AudioError if it is empty or not a regular file."""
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
        parts = _links(file)
        return _ChainDecoder(parts) if parts else FFmpegDecoder(file, exact=exact)
    except AudioError as refusal:
        from segue.analysis.audio.sndfile import SndfileDecoder

        try:
            return SndfileDecoder(path, file)
        except AudioError:
            raise refusal from None


class _ChainDecoder:
    """A `Decoder` of a chained Ogg file: streams end to end, as radio rips and `cat` make them.

    FFmpeg gives such a file the length of one link and cannot seek in it, so each link is opened
    as a file of its own.
    """

    unscaled = False

    def __init__(self, parts: list[PagedFile]) -> None:
        self._parts = parts
        with _open_link(parts[0]) as first:
            self.file, self.codec, self.metadata = first.file, first.codec, first.metadata
        self._starts = list(accumulate(map(_link_duration, parts), initial=0.0))
        self.duration = self._starts[-1]

    def bitrate(self) -> int | None:
        return round(8 * sum(map(audio_size, self._parts)) / self.duration) or None

    def blocks(self, start: float, end: float) -> Iterator[Block]:
        for link, offset in self._links_between(start, end):
            yield from link.blocks(max(0, start - offset), end - offset)

    def payload(self, start: float, end: float) -> Iterator[bytes]:
        for link, offset in self._links_between(start, end):
            yield from link.payload(max(0, start - offset), end - offset)

    def close(self) -> None:
        """Do nothing, since links are open only while they are read."""

    def _links_between(self, start: float, end: float) -> Iterator[tuple[FFmpegDecoder, float]]:
        for part, (begins, ends) in zip(self._parts, pairwise(self._starts), strict=True):
            if max(start, begins) < min(end, ends):
                with _open_link(part) as link:
                    yield link, begins


def _open_link(part: PagedFile) -> closing[FFmpegDecoder]:
    return closing(FFmpegDecoder(part, exact=True))


def _link_duration(part: PagedFile) -> float:
    try:
        with _open_link(part) as link:
            return link.duration
    except AudioError:
        return 0.0  # A recording that was stopped can end in a stump.


def _links(file: PagedFile) -> list[PagedFile]:
    """Return the links of a chained Ogg file, and nothing for any other file."""
    if not _OPENING_PAGE.match(file.at(0, 14)) or _looks_whole(file):
        return []
    openings = [
        offset + match.start()
        for offset in range(0, file.size, _CHUNK)
        for match in _OPENING_PAGE.finditer(file.at(offset, _CHUNK + 13))
    ]
    starts = [b for a, b in pairwise(openings) if b - a > _SMALLEST_LINK]
    return [file.part(*span) for span in pairwise([0, *starts, file.size])] if starts else []


def _looks_whole(file: PagedFile) -> bool:
    """Whether a few pages agree on one stream that advances evenly. It saves reading them all."""
    if _OPENING_PAGE.search(file.at(_SMALLEST_LINK, _LONGEST_PAGE)):
        return False
    serials = {serial for _, serial in _PAGE.findall(file.at(0, _SMALLEST_LINK))}
    offsets = [*(file.size * quarter // 4 for quarter in (1, 2, 3)), file.size - _LONGEST_PAGE]
    pages = [_page_after(file, offset) for offset in offsets]
    if not all(page and page[2] in serials for page in pages):
        return False
    *places, last = (int.from_bytes(page[1], "little") for page in pages if page)
    return all(abs(place - last * n / 4) < 0.12 * last for n, place in enumerate(places, 1))


def _page_after(file: PagedFile, offset: int) -> re.Match[bytes] | None:
    searches = (_PAGE.search(file.at(offset, size)) for size in (PAGE, _LONGEST_PAGE))
    return next(filter(None, searches), None)
