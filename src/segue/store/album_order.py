"""The order in which an album plays, where tags are only half there."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from segue.names import disc_in


class AlbumEntry(NamedTuple):
    """A track as one album lists it. The same audio may have other tags elsewhere."""

    track_id: int
    recording: int
    """Copies share it."""

    path: Path
    start: float | None
    artist: str | None
    title: str | None
    album: str
    disc_number: int | None
    track_number: int | None


def in_playing_order(entries: Iterable[AlbumEntry]) -> list[AlbumEntry]:
    """Each gets the disc that its folder or title names, since rippers call every disc the first.

    Folders come before numbers only if they share some, as "Side A" and "Side B" do. The tracks of
    a compilation may each lie in their artist's folder.
    """
    numbered = [entry._replace(disc_number=_disc(entry)) for entry in entries]
    places = defaultdict(set)
    for entry in numbered:
        if entry.track_number:
            places[entry.disc_number or 1, entry.track_number].add(entry.recording)
    by_folder = 2 * sum(len(each) > 1 for each in places.values()) > len(places)
    return sorted(
        numbered,
        key=lambda entry: (
            entry.disc_number or 1,
            _naturally(entry.path.parent) if by_folder else [],
            entry.track_number is None,
            entry.track_number or 0,
            _naturally(entry.path),
            entry.start or 0,
        ),
    )


def _disc(entry: AlbumEntry) -> int | None:
    if (entry.disc_number or 1) > 1:
        return entry.disc_number
    return disc_in(entry.path.parent.name) or disc_in(entry.album) or entry.disc_number


def _naturally(path: Path) -> list[str | int]:
    """So that 2.flac comes before 10.flac."""
    parts = re.split(r"([0-9]{1,18})", str(path).casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
