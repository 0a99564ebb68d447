"""Playlists of songs that sound alike, from your own music files."""

from typing import TYPE_CHECKING

from segue.errors import SegueError
from segue.track import Failure, Match, SetMatch, Track

if TYPE_CHECKING:
    from segue.library import Library

__all__ = ["Failure", "Library", "Match", "SegueError", "SetMatch", "Track"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that workers and `segue --help` do not pay for it.
    if name == "Library":
        from segue.library import Library

        return Library
    raise AttributeError(f"module 'segue' has no attribute {name!r}")
