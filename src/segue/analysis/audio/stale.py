"""Telling a sheet's image from a song that a stale sheet has met.

Sheets stay behind when an album is split or deleted, and splitters copy them into each song's tags.
"""

import re
from collections.abc import Sequence

from segue.analysis.audio.cue import Cut
from segue.tags import FileTags
from segue.text import words

_PRECISION = 0.5  # Seconds. Encoders pad, so a song may run a little past the next one's start.
_LONGEST_PREGAP = 4.0
_TRACK_NUMBER = re.compile(r"(?i)(track\W*)?\d\d?(?![^\W_])")


def is_image(
    cuts: Sequence[Cut], name: str, duration: float, tags: FileTags, *, guessed: bool
) -> bool:
    """Whether these cuts are of this file, whose `name` has no extension.

    If the sheet names the file, that stands unless the file is clearly one song. If the file was
    `guessed`, any sign of a song or of another album is enough.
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
