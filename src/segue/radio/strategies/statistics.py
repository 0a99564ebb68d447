"""Distance statistics: how far apart the tracks of an index usually are, from a sample of pairs."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex

ANCHORS = 64
PARTNERS = 32

T = TypeVar("T")


def per_index(compute: Callable[[EmbeddingIndex], T]) -> Callable[[EmbeddingIndex], T]:
    """Keep a function's result for as long as its index lives."""
    results: WeakKeyDictionary[EmbeddingIndex, T] = WeakKeyDictionary()

    @wraps(compute)
    def cached(index: EmbeddingIndex) -> T:
        if index not in results:
            results[index] = compute(index)
        return results[index]

    return cached


@per_index
def typical_distance(index: EmbeddingIndex) -> float:
    """Return the median distance between tracks that differ, or 1 if none do.

    As a kernel's width, this is the median heuristic (Gretton et al. 2012).
    """
    return _median(np.concatenate([index.distances(*pairs) for pairs in _sample(index)]))


@per_index
def typical_feature_distances(index: EmbeddingIndex) -> Floats:
    """Like `typical_distance`, for each feature."""
    return np.array([_median(row) for row in _feature_distances(index)], np.float32)


@per_index
def feature_means(index: EmbeddingIndex) -> Floats:
    """Return the mean over pairs of each feature's distance."""
    means: Floats = _feature_distances(index).mean(axis=1)
    return means


@per_index
def feature_covariance(index: EmbeddingIndex) -> Floats:
    """Return the covariance over pairs of the features' distances, from the fit if it has one."""
    if "feature_covariance" in index.fit:
        return np.asarray(index.fit["feature_covariance"], np.float32)
    return np.atleast_2d(np.cov(_feature_distances(index), bias=True)).astype(np.float32)


def _median(distances: Floats) -> float:
    differing = distances[distances > 1e-6]
    return float(np.median(differing)) if len(differing) else 1.0


def _feature_distances(index: EmbeddingIndex) -> Floats:
    return np.hstack([index.compare(*pairs) for pairs in _sample(index)])


def _sample(index: EmbeddingIndex) -> Iterator[tuple[Floats, Floats]]:
    """Yield points, each with some others. The only track of an index is paired with itself."""
    rng, rows = np.random.default_rng(0), index.typical_rows()
    for place in rng.choice(len(rows), min(ANCHORS, len(rows)), replace=False):
        steps = rng.integers(1, max(len(rows), 2), min(PARTNERS, len(rows)))
        yield index.points[rows[place]], index.points[rows[(place + steps) % len(rows)]]
