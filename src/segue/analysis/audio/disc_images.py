"""The tracks of a disc image: embedded sheets, hidden tracks, and sheets that do not fit."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise

from segue.analysis.audio.cue import Cut, cuts_at, parse_sheet
from segue.analysis.audio.decoder import Decoder
from segue.analysis.audio.framing import flac_blocks, past_id3
from segue.analysis.audio.paged import PagedFile
from segue.analysis.audio.sound import DecodedSound
from segue.errors import InputError
from segue.text import words
from segue.track import FileTags, values_in

_FLAC_CUE_SHEET = 5

# A hidden track.
_SHORTEST_SECONDS = 4  # As for any track of a CD.
_QUIETEST_LEVEL = 10 ** (-50 / 20)  # Above dither, hiss and the lead-in of a record.
_RATE = 8000

# A stale sheet.
_PRECISION = 0.5  # Seconds. Encoders pad, so a song may run a little past the next one's start.
_LONGEST_PREGAP = 4.0
_TRACK_NUMBER = re.compile(r"(?i)(track\W*)?\d\d?(?![^\W_])")


def embedded_sheets(file: PagedFile, tag: str) -> Iterator[list[Cut]]:
    """Yield the cuts of each sheet inside a file that can be read.

    The CUESHEET `tag` comes before FLAC's own block, since it has titles.
    """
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


def hidden_track(decoder: Decoder, cuts: Sequence[Cut]) -> list[Cut]:
    """Return the cut for what is hidden in the pregap of track 1, if that is more than a pause."""
    first = cuts[0].tags
    end = cuts[0].start or 0
    if end < _SHORTEST_SECONDS or first.track_number != 1:
        return []
    pregap = DecodedSound(decoder, 0, end)
    seconds = (pregap.read(second, 1, _RATE) for second in range(int(end)))
    heard = (second for second in seconds if len(second) and second.std() > _QUIETEST_LEVEL)
    if len(list(islice(heard, _SHORTEST_SECONDS))) < _SHORTEST_SECONDS:
        return []
    artist = first.album_artist or first.artist
    tags = replace(first, title="Hidden track", artist=artist, artists=values_in(artist))
    return [Cut(0.0, end, replace(tags, track_number=None, composer=None, track_gain=None))]


def is_image(
    cuts: Sequence[Cut], name: str, duration: float, tags: FileTags, *, guessed: bool
) -> bool:
    """Whether these cuts are of this file, whose `name` has no extension.

    Sheets stay behind when an album is split or deleted, and splitters copy them into each song's
    tags. If the sheet names the file, that stands unless the file is clearly one song. If the file
    was `guessed`, any sign of a song or of another album is enough.
    """
    if len(cuts) == 1:
        return True
    inside = sum((cut.start or 0) + _PRECISION < duration for cut in cuts)
    if inside < len(cuts):
        # An image may have been cut short, but then most of it is there.
        damaged = inside > 1 and 2 * inside >= len(cuts)
        return damaged and not guessed and not _is_one_of(cuts, duration, tags)
    # Converters may tag an image as its first track, but never as a later one.
    if any(_is_tagged_as(cut, tags) for cut in cuts[1:]):
        return False
    return not (guessed and _is_other_music(cuts, name, tags))


def _is_one_of(cuts: Sequence[Cut], duration: float, tags: FileTags) -> bool:
    lengths = (cut.end - (cut.start or 0) for cut in cuts if cut.end)
    as_long = any(abs(length - duration) < _LONGEST_PREGAP for length in lengths)
    return as_long or any(_alike(tags.title, cut.tags.title) for cut in cuts)


def _is_tagged_as(cut: Cut, tags: FileTags) -> bool:
    if not tags.title or words(tags.title) != words(cut.tags.title or ""):
        return False
    # An image's title may be its album's, which may be that of a track too.
    return tags.track_number == cut.tags.track_number or not _alike(tags.title, cut.tags.album)


def _is_other_music(cuts: Sequence[Cut], name: str, tags: FileTags) -> bool:
    sheet = cuts[0].tags
    if tags.album and sheet.album:
        if _differ(tags.album, sheet.album):
            return True
    elif all(
        _differ(tags.artist, each) for each in (sheet.artist, sheet.album_artist or sheet.artist)
    ):
        return True
    if tags.title:
        is_album_title = _alike(tags.title, sheet.album) or _alike(tags.title, tags.album)
        return (tags.track_number or 1) > 1 or not is_album_title
    if tags.album or _alike(name, sheet.album):
        return False
    titles = [words(cut.tags.title or "") for cut in cuts]
    return bool(_TRACK_NUMBER.match(name)) or words(name.rpartition(" - ")[2]) in titles


def _differ(one: str | None, other: str | None) -> bool:
    if not (one and other):
        return False
    may_be_misread = len(one) == len(other) and not (one.isascii() or other.isascii())
    return not (may_be_misread or _alike(one, other))


def _alike(one: str | None, other: str | None) -> bool:
    """Whether one has all the words of the other, as "Harbour (CD 1)" has those of "Harbour"."""
    fewer, more = sorted((set(words(text or "")) for text in (one, other)), key=len)
    return bool(fewer) and fewer <= more
