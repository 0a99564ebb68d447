"""The track that a player's range of a file stands for."""

from collections.abc import Sequence

from segue.track import Track


def track_in_range(tracks: Sequence[Track], start: float, end: float | None) -> Track | None:
    """Return the last of a file's tracks that is mostly within a range. A pregap may come first."""
    for track in reversed(tracks):
        middle = (track.start or 0) + track.duration / 2
        if start <= middle and (end is None or middle < end):
            return track
    return None
