"""A playlist's entries, and the ranges of files that they may stand for."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

from segue.track import Track

# How mpv and VLC name a range of a larger file.
MPV_NAME = re.compile(r"(?s)edl://%\d+%(.*),(\d+(?:\.\d+)?),(\d+(?:\.\d+)?)")
VLC_OPTION = re.compile(r"(?i)(start|stop)-time=(\d+(?:\.\d+)?)")


class Item(NamedTuple):
    """What a list says of one entry. It stays bytes, so that none is lost to a wrong encoding."""

    location: bytes
    notes: tuple[bytes, ...] = ()
    """All else but its range, in the list's own format: #EXTINF lines, fields or elements."""

    title: bytes = b""
    start: float | None = None
    end: float | None = None
    alternatives: tuple[bytes, ...] = ()
    """Other locations of the same audio."""


@dataclass(frozen=True, eq=False)
class Listing:
    """What holds for all entries of a list."""

    format: str
    encoding: str
    notes: tuple[bytes, ...]
    """What belongs to no entry, such as a title, or the comments that end an M3U."""

    folder: Path
    file: Path | None


@dataclass(frozen=True, kw_only=True)
class Entry(Track):
    """A track as a playlist lists it.

    An entry whose audio cannot be found has the id 0, and is `missing`. If it is a stream or on
    another machine, its `path` is not absolute.
    """

    item: Item
    listing: Listing

    @property
    def written(self) -> str:
        """The path or address, as the playlist spells it."""
        return self.item.location.decode(self.listing.encoding, "surrogateescape")

    @property
    def is_lost(self) -> bool:
        return self.missing and not self.id

    def track(self) -> Track:
        return Track(**{field.name: getattr(self, field.name) for field in fields(Track)})

    def as_dict(self) -> dict[str, Any]:
        return self.track().as_dict()


class Located(NamedTuple):
    """A track that is ready to be written."""

    track: Track
    location: str
    whole_file: bool = True
    """Whether the location names the file, and so says nothing of a cue track's range."""

    notes: tuple[bytes, ...] = ()
    """What a list of the same format said of it."""

    titled: bool = True
    """Whether a title may be added. One in UTF-8 would spoil a list that is in a code page."""


def track_in_range(tracks: Sequence[Track], start: float, end: float | None) -> Track | None:
    """Return the last of a file's tracks that is mostly within a range. A pregap may come first."""
    for track in reversed(tracks):
        middle = (track.start or 0) + track.duration / 2
        if start <= middle and (end is None or middle < end):
            return track
    return None


def vlc_options(track: Track) -> list[str]:
    ends = {"start": track.start, "stop": track.end}
    return [f"{name}-time={time:.3f}" for name, time in ends.items() if time is not None]


def vlc_range(options: Iterable[str]) -> tuple[float | None, float | None]:
    """Undo `vlc_options`."""
    times = {m[1].lower(): float(m[2]) for m in map(VLC_OPTION.fullmatch, options) if m}
    return times.get("start"), times.get("stop")


def mpv_name(track: Track, location: str) -> str:
    start = track.start or 0
    length = track.end - start if track.end else track.duration
    return f"edl://%{len(os.fsencode(location))}%{location},{start:.3f},{length:.3f}"


def spelled(name: bytes) -> str:
    """Like `os.fsdecode`, which on Windows refuses what is not UTF-8."""
    return name.decode(sys.getfilesystemencoding(), "surrogateescape")


def bytes_of(name: str) -> bytes:
    return name.encode(sys.getfilesystemencoding(), "surrogateescape")
