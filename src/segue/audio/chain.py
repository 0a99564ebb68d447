"""Chained Ogg files: whole streams end to end, as radio rips and `cat` make them.

FFmpeg gives such a file the length of one link and cannot seek in it, so each link is opened
as a file of its own.
"""

import mmap
import re
from collections.abc import Iterator
from contextlib import closing
from itertools import accumulate, pairwise
from pathlib import Path

from segue.audio.decoder import Block
from segue.audio.ffmpeg import FFmpegDecoder
from segue.errors import AudioError

_PAGE = re.compile(
    rb"OggS\x00[\x00-\x07].{8}(....)", re.DOTALL
)  # The group is the stream's serial.
_OPENING_PAGE = re.compile(rb"OggS\x00\x02\x00{8}")
_LONGEST_PAGE = 65307
_SMALLEST_LINK = 1000  # Opening pages closer than this start parallel streams of one link.

Span = tuple[int, int]


def links(path: Path) -> list[Span]:
    """Return the bytes of each link of a chained Ogg file, and nothing for any other file."""
    with path.open("rb") as file:
        head = file.read(_SMALLEST_LINK)
        if not _OPENING_PAGE.match(head):
            return []
        size = file.seek(0, 2)
        file.seek(max(0, size - _LONGEST_PAGE))
        if set(_PAGE.findall(file.read())) <= set(_PAGE.findall(head)):
            return []
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            openings = [match.start() for match in _OPENING_PAGE.finditer(data)]
    starts = [b for a, b in pairwise(openings) if b - a > _SMALLEST_LINK]
    return list(pairwise([0, *starts, size]))


class ChainDecoder:
    def __init__(self, path: Path, spans: list[Span]) -> None:
        self._path, self._spans = path, spans
        with self._link(spans[0]) as first:
            self.codec, self.metadata = first.codec, first.metadata
        self._starts = list(accumulate(map(self._duration, spans), initial=0.0))
        self.duration = self._starts[-1]

    def blocks(self, start: float, end: float) -> Iterator[Block]:
        for link, offset in self._links_between(start, end):
            yield from link.blocks(max(0, start - offset), end - offset)

    def payload(self, start: float, end: float) -> Iterator[bytes]:
        for link, offset in self._links_between(start, end):
            yield from link.payload(max(0, start - offset), end - offset)

    def close(self) -> None:
        """Links are open only while they are read."""

    def _link(self, span: Span) -> closing[FFmpegDecoder]:
        return closing(FFmpegDecoder(self._path, exact=True, span=span))

    def _duration(self, span: Span) -> float:
        try:
            with self._link(span) as link:
                return link.duration
        except AudioError:
            return 0.0  # A recording that was stopped can end in a stump.

    def _links_between(self, start: float, end: float) -> Iterator[tuple[FFmpegDecoder, float]]:
        for span, (begins, ends) in zip(self._spans, pairwise(self._starts), strict=True):
            if max(start, begins) < min(end, ends):
                with self._link(span) as link:
                    yield link, begins
