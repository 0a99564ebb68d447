"""A collection as one fitted method sees it: the one distance, and ranking by it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import isqrt
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from segue.analysis.methods import Fit, Floats, Method
from segue.errors import InputError

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

_LARGEST = np.finfo(np.float32).max
_FIRST_STRETCH = 32

FITTED_ON = "fitted_on"
"""The key of the track ids that a stored fit was made from."""


@dataclass(frozen=True, eq=False)
class EmbeddingIndex:
    """One point a track, in order of track id. It never changes: a scan makes a new one."""

    method: Method
    fit: Fit
    ids: NDArray[np.int64]
    points: Floats
    missing: Rows
    """The rows of tracks whose files are gone. They can be seeds, but never results."""

    descriptors: str = ""
    """What the points were made from: older than the method's own while those are being made."""

    weights: Floats | None = None
    """Each feature's share in the distance, if that is not the method's own."""

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def is_outdated(self) -> bool:
        return self.descriptors != self.method.descriptors

    def row(self, track_id: int) -> int | None:
        """Return the row of a track, or None if this method has not described it."""
        row = int(self.ids.searchsorted(track_id))
        return row if row < len(self) and self.ids[row] == track_id else None

    def rows(self, track_ids: ArrayLike) -> Rows:
        """Return the rows of those tracks that this method has described, in the order given."""
        wanted = np.asarray(track_ids, np.int64)
        rows = np.searchsorted(self.ids, wanted).clip(max=len(self) - 1)
        described: Rows = rows[self.ids[rows] == wanted]
        return described

    def typical_rows(self) -> Rows:
        """Return rows that stand for the collection's music, however much else it holds."""
        rows = self.rows(self.fit.get(FITTED_ON, []))
        return rows if len(rows) > 1 else np.arange(len(self))

    def weighted(self, weights: Mapping[str, float] | None) -> Self:
        """Return the same points, with the usual share of each named feature multiplied."""
        factors = feature_factors(self.method, weights or {})
        if factors.min() == 1:
            return self
        shares = (factors * self.method.shares(self.fit)).astype(np.float32)
        return replace(self, weights=shares / shares.sum())

    def distances(self, point: Floats, points: Floats | None = None) -> Floats:
        """Return the distance from a point to every track, or to some points, in a new array."""
        if self.weights is not None:
            weighted: Floats = self.weights @ self.compare(point, points)
            return weighted
        return self.method.distances(self.fit, point, self.points if points is None else points)

    def compare(self, point: Floats, points: Floats | None = None) -> Floats:
        """Like `distances`, with one row for each of the method's features."""
        return self.method.compare(self.fit, point, self.points if points is None else points)

    def between(self, few: Floats, points: Floats) -> Floats:
        """Like `distances`, with one row for each of a few points."""
        if self.method.has_vectors and self.weights is None:
            return np.maximum(0.5 - few @ points.T / 2, 0)
        return np.array([self.distances(point, points) for point in few])

    def pairwise(self, points: Floats) -> Floats:
        """Return the distances between all of a few points."""
        if self.method.has_vectors and self.weights is None:
            return self.between(points, points)
        matrix = np.zeros((len(points), len(points)), np.float32)
        for row in range(1, len(points)):
            matrix[row, :row] = self.distances(points[row], points[:row])
        return matrix + matrix.T


def feature_factors(method: Method, weights: Mapping[str, float]) -> NDArray[np.float64]:
    """Return the weight of each of a method's features, over the largest. It is 1 unless named."""
    factors = dict.fromkeys(method.features, 1.0)
    for name, weight in weights.items():
        if name.lower() not in factors:
            choices = ", ".join(factors)
            raise InputError(f'{method.name} has no facet "{name}". Choose from: {choices}.')
        if not 0 <= weight < math.inf:
            raise InputError(f"The weight of {name} must be a number from 0 up.")
        factors[name.lower()] = weight
    if not any(factors.values()):
        raise InputError("At least one facet needs a weight above 0.")
    return np.array([factor / max(factors.values()) for factor in factors.values()])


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


def ranking(costs: Floats, excluded: Mask) -> Iterator[int]:
    """Yield the rows that are not excluded, lowest cost first. It spoils `costs`.

    Ever longer stretches are ranked as they are needed, since the first is mostly enough.
    """
    size = _FIRST_STRETCH
    while True:
        costs[excluded] = np.inf
        if not len(best := nearest(costs, size)):
            return
        yield from best.tolist()
        costs[best], size = np.inf, min(8 * size, max(1024, len(costs) // 50))
