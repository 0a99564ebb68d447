"""A collection as one fitted method sees it."""

from dataclasses import dataclass
from math import isqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray

from segue.methods.contract import Fit, Floats, Method

Rows = NDArray[np.intp]

_LARGEST = np.finfo(np.float32).max


@dataclass(frozen=True, eq=False)
class Space:
    """One point a track, in order of track id. It never changes: a scan makes a new one."""

    method: Method
    fit: Fit
    ids: NDArray[np.int64]
    points: Floats
    missing: Rows
    """The rows of tracks whose files are gone. They can be seeds, but never results."""

    def __len__(self) -> int:
        return len(self.ids)

    def row(self, track_id: int) -> int | None:
        """Return the row of a track, or None if this method has not described it."""
        rows = self.rows([track_id])
        return int(rows[0]) if len(rows) else None

    def rows(self, track_ids: ArrayLike) -> Rows:
        """Return the rows of those tracks that this method has described, in the order given."""
        wanted = np.asarray(track_ids, np.int64)
        rows = np.searchsorted(self.ids, wanted).clip(max=len(self) - 1)
        described: Rows = rows[self.ids[rows] == wanted]
        return described

    def distances(self, point: Floats, among: Rows | None = None) -> Floats:
        """Return the overall distance from a point to every track, or to some."""
        return self.method.distances(self.fit, point, self._points(among))

    def compare(self, point: Floats, among: Rows | None = None) -> Floats:
        """Like `distances`, with one row for each of the method's features."""
        return self.method.compare(self.fit, point, self._points(among))

    def _points(self, among: Rows | None) -> Floats:
        return self.points if among is None else self.points[among]


def nearest(distances: Floats, n: int) -> Rows:
    """Return where the `n` smallest finite distances are, nearest first, then by position."""
    n = min(n, len(distances))
    if n < 1:
        return np.empty(0, np.intp)
    # The nth of a sample is no less than the nth of all, so only a few are left to sort.
    sample = distances[:: max(1, isqrt(len(distances) // n) // 4)]
    limit = min(np.partition(sample, n - 1)[n - 1], _LARGEST)
    rows = np.flatnonzero(distances <= limit)
    return rows[np.argsort(distances[rows], kind="stable")[:n]]
