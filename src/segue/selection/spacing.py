"""Keeping tracks of one artist or album apart."""

from collections import deque

from segue.selection.names import album, artists
from segue.track import Track

Ties = frozenset[str]


def ties(track: Track) -> Ties:
    """Return a track's artists and album. Tracks that share any should not play close together."""
    return artists(track) | ({name} if (name := album(track)) else set())


class Spacing:
    def __init__(self, gap: int) -> None:
        self.gap = gap
        self._recent: deque[Ties] = deque(maxlen=gap)

    def note(self, track: Track) -> None:
        self._recent.appendleft(ties(track))

    def crowding(self, of_track: Ties) -> int:
        """Return how many tracks too early it would be to play one with these ties."""
        return next((self.gap - age for age, old in enumerate(self._recent) if old & of_track), 0)
