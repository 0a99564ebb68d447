"""Artist separation, as radio programming calls it: one artist or album must not come twice
within a few tracks. Other versions of a song that has played are kept for last."""

from collections import defaultdict, deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from segue.names import album_key, artists, piece
from segue.track import Track

Keys = frozenset[str]


def separation_keys(track: Track) -> Keys:
    """Return a track's artists and album. Tracks that share any should not play close together."""
    return artists(track) | ({album} if (album := album_key(track)) else set())


def clashes(all_keys: Sequence[Keys]) -> NDArray[np.bool_]:
    """Return which pairs of tracks share an artist or an album."""
    holders = defaultdict(list)
    for number, keys in enumerate(all_keys):
        for key in keys:
            holders[key].append(number)
    matrix = np.zeros((len(all_keys), len(all_keys)), bool)
    for numbers in holders.values():
        if len(numbers) > 1:
            matrix[np.ix_(numbers, numbers)] = True
    np.fill_diagonal(matrix, False)
    return matrix


class ArtistSeparation:
    def __init__(self, gap: int) -> None:
        self.gap = gap
        self._recent: deque[Keys] = deque(maxlen=gap)
        self._pieces: set[str] = set()

    def note(self, track: Track) -> None:
        self._recent.appendleft(separation_keys(track))
        if self.gap and (name := piece(track)):
            self._pieces.add(name)

    def shortfall(self, track: Track, keys: Keys) -> int:
        """Return how many tracks too early this one would be: 0 if it may come now."""
        early = next((self.gap - age for age, old in enumerate(self._recent) if old & keys), 0)
        return early or (1 if piece(track) in self._pieces else 0)
