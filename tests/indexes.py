"""Small indexes made of numbers, for testing what sees only distances."""

import numpy as np

from segue.analysis.methods import Method
from segue.collection.index.embedding import EmbeddingIndex


class Axes(Method):
    """Each coordinate is a feature, and the distance is the sum of their differences."""

    name = about = descriptors = "axes"
    describe = fit = project = None

    def __init__(self, size):
        self.features = tuple(f"axis {i}" for i in range(size))

    def compare(self, fit, point, points):
        return np.abs(points - point).T

    def distances(self, fit, point, points):
        return np.abs(points - point).sum(axis=1)


class Cosine(Method):
    """Unit vectors, whose four quarters are the features."""

    name = about = descriptors = "cosine"
    features = ("first", "second", "third", "fourth")
    has_vectors = True
    describe = fit = project = None

    def compare(self, fit, point, points):
        return np.square(points - point).reshape(len(points), 4, -1).sum(axis=2).T

    def distances(self, fit, point, points):
        return np.maximum(0.5 - points @ (point / 2), 0)


def index_of(points, method=None, missing=(), fit=None):
    points = np.asarray(points, np.float32).reshape(len(points), -1)
    method = method or Axes(points.shape[1])
    return EmbeddingIndex(
        method, fit or {}, np.arange(len(points)), points, np.array(missing, np.intp)
    )


def clustered(groups, spread=1.0, size=32, seed=0):
    """Return an index of unit vectors, with each row near the centre of its group."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(max(groups) + 1, size))[groups]
    points += spread * rng.normal(size=points.shape)
    return index_of(points / np.linalg.norm(points, axis=1, keepdims=True), Cosine())
