"""Playlists that are kept under a name, edited by hand, and made afresh from their requests."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from segue.store.playlists import Edit, Kind, PlaylistChange
from segue.track import Playlist, Track


class Row(NamedTuple):
    """An entry of a playlist, whether it plays or not."""

    entry: int | None
    """An id that stays through all edits. None while it is only in an exported file."""

    track: Track
    edit: Edit | None
    left_out: Literal["missing", "banned"] | None


@dataclass(frozen=True, kw_only=True)
class Details:
    """All that is known of a stored playlist, beyond its tracks."""

    id: int
    kind: Kind
    name: str
    request: dict[str, Any] | None
    """As it is stored. None for a list that was made by hand."""

    refreshed: float
    daily: bool
    """Whether the daily refresh gives it other tracks."""

    files: list[Path]
    """The exported files, which a refresh writes again."""

    conflicts: list[str]
    """A sentence on each file whose changes cannot be taken over."""

    rows: list[Row]
    last_change: PlaylistChange | None
    """The one that can be undone."""

    edits: list[Edit | None]
    """For each track that plays, whether it was added or moved by hand."""

    removed: int
    """How many tracks were taken out by hand."""

    left_out: int
    """How many entries are missing or banned."""

    by_hand: bool
    """Whether it holds anything that its request could not give again."""


class SavedPlaylist(Playlist):
    """A stored playlist's tracks that play. `Library.export` keeps a file of them fresh."""

    def __init__(self, tracks: Iterable[Track], details: Details) -> None:
        super().__init__(tracks)
        self.details, self.name = details, details.name
