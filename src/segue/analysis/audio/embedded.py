"""Cue sheets inside audio files: a CUESHEET tag, and FLAC's own block."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from segue.analysis.audio.cue import Cut, cuts_at, parse_sheet
from segue.analysis.audio.framing import flac_blocks, past_id3
from segue.analysis.audio.paged import PagedFile
from segue.errors import InputError

_FLAC_CUE_SHEET = 5


def embedded_sheets(file: PagedFile, tag: str) -> Iterator[list[Cut]]:
    """Yield the cuts of each sheet that can be read. The tag comes first, since it has titles."""
    with suppress(InputError):  # A bad tag never blocks analysis.
        first, *others = parse_sheet(tag).values()
        if not others:
            yield first
    file = past_id3(file)
    for kind, start, end in flac_blocks(file):
        if kind == _FLAC_CUE_SHEET and (cuts := _block_cuts(file, file.at(start, end - start))):
            yield cuts


def _block_cuts(file: PagedFile, block: bytes) -> list[Cut]:
    from mutagen.flac import CueSheet, StreamInfo

    with suppress(Exception):  # mutagen raises more than its own errors.
        rate = StreamInfo(file.at(8, 34)).sample_rate
        tracks = [
            ((track.start_offset + index.index_offset) / rate, {"track": str(track.track_number)})
            for track in CueSheet(block).tracks
            for index in track.indexes
            if index.index_number == 1 and track.type == 0  # Not data.
        ]
        if len(tracks) > 1 and all(a[0] < b[0] for a, b in pairwise(tracks)):
            return cuts_at(tracks, {})
    return []
