"""A playlist's entries: as they are listed, as they are found, and as they are to be written."""

import sys
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

from segue.track import Track


def spelled(name: bytes) -> str:
    """Like `os.fsdecode`, which on Windows refuses what is not UTF-8."""
    return name.decode(sys.getfilesystemencoding(), "surrogateescape")


def bytes_of(name: str) -> bytes:
    return name.encode(sys.getfilesystemencoding(), "surrogateescape")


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
    """One that names no audio that Segue can find has the id 0, and is `missing`.

    If it is a stream or on another machine, its `path` is not absolute.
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
