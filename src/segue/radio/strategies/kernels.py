"""From distances to how much a verdict on one track says about another, between 0 and 1."""

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex
from segue.radio.strategies.statistics import per_index, typical_distance, typical_feature_distances

SHARPNESS = 2.5
"""Two tracks that are a typical distance apart have a kernel of exp(−SHARPNESS)."""

LANDMARKS = 16
LEAST_RADIUS = 0.01


class VectorKernel:
    """exp(−SHARPNESS · distance / typical distance), overall and for each feature."""

    def __init__(self, index: EmbeddingIndex) -> None:
        self._index = index
        self.features = len(index.method.features)

    def row(self, point: Floats) -> tuple[Floats, float]:
        """Return the overall kernel with every track, and the point's radius."""
        return self._overall(self._index.distances(point)), 1.0

    def among(self, points: Floats, radii: Floats) -> Floats:
        """Return the last point's kernels with each point: overall, then for each feature."""
        distances = self._index.distances(points[-1], points)
        return np.vstack([self._overall(distances), self.by_feature(points[-1], points)])

    def by_feature(self, point: Floats, points: Floats) -> Floats:
        """Return kernels of shape (features, points)."""
        distances = self._index.compare(point, points)
        return np.exp(distances * (-SHARPNESS / typical_feature_distances(self._index))[:, None])

    def _overall(self, distances: Floats) -> Floats:
        distances *= -SHARPNESS / typical_distance(self._index)
        np.exp(distances, out=distances)
        return distances


class AngleKernel:
    """exp(SHARPNESS · (cos − 1)), of the angle between two tracks seen from the index's centre.

    It is for methods without vectors, in which a track near the centre is near to everything.
    Distances are read as squared lengths, and a radius is the one from a track to the centre.
    """

    features = 0

    def __init__(self, index: EmbeddingIndex) -> None:
        self._index = index

    def row(self, point: Floats) -> tuple[Floats, float]:
        """Return the kernel with every track, and the point's radius."""
        landmarks, offset, radii = _centre(self._index)
        lengths = _bounded(self._index, self._index.distances(point))
        radius = max(float(lengths[landmarks].mean()) - offset, LEAST_RADIUS)
        return _by_angle(lengths, radius, radii), radius

    def among(self, points: Floats, radii: Floats) -> Floats:
        """Return the last point's kernel with each point, as one row."""
        distances = self._index.distances(points[-1], points)
        return _by_angle(_bounded(self._index, distances), radii[-1], radii)[None]


def _bounded(index: EmbeddingIndex, distances: Floats) -> Floats:
    """Map distances to the range 0 to 1, so that no outlier drags the centre away."""
    bounded: Floats = -np.expm1(distances / -typical_distance(index))
    return bounded


@per_index
def _centre(index: EmbeddingIndex) -> tuple[list[int], float, Floats]:
    """Return the rows that stand for the index, their own mean radius, and every row's radius."""
    rows = index.typical_rows()
    landmarks = (
        np.random.default_rng(0).choice(rows, min(LANDMARKS, len(rows)), replace=False).tolist()
    )
    mean = np.mean([_bounded(index, index.distances(index.points[row])) for row in landmarks], 0)
    offset = float(mean[rows].mean() / 2)
    return landmarks, offset, np.maximum(mean - offset, LEAST_RADIUS)


def _by_angle(lengths: Floats, radius: float, radii: Floats) -> Floats:
    cosines = (radius + radii - lengths) / (2 * np.sqrt(radius * radii))
    kernels: Floats = np.exp(SHARPNESS * (cosines.clip(-1, 1) - 1))
    return kernels
