"""Keeping tracks of one artist or album apart, and other versions of a song for last."""

from collections import defaultdict, deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from segue.selection.names import album, artists, piece
from segue.track import Track

Ties = frozenset[str]


def ties(track: Track) -> Ties:
    """Return a track's artists and album. Tracks that share any should not play close together."""
    return artists(track) | ({name} if (name := album(track)) else set())


def clashes(all_ties: Sequence[Ties]) -> NDArray[np.bool_]:
    """Return which pairs of tracks share an artist or an album."""
    holders = defaultdict(list)
    for number, names in enumerate(all_ties):
        for name in names:
            holders[name].append(number)
    matrix = np.zeros((len(all_ties), len(all_ties)), bool)
    for numbers in holders.values():
        if len(numbers) > 1:
            matrix[np.ix_(numbers, numbers)] = True
    np.fill_diagonal(matrix, False)
    return matrix


class Spacing:
    def __init__(self, gap: int) -> None:
        self.gap = gap
        self._recent: deque[Ties] = deque(maxlen=gap)
        self._pieces: set[str] = set()

    def note(self, track: Track) -> None:
        self._recent.appendleft(ties(track))
        if self.gap and (name := piece(track)):
            self._pieces.add(name)

    def crowding(self, track: Track, its_ties: Ties) -> int:
        """Return how many tracks too early this one would be: 0 if it may come now."""
        early = next((self.gap - age for age, old in enumerate(self._recent) if old & its_ties), 0)
        return early or (1 if piece(track) in self._pieces else 0)
