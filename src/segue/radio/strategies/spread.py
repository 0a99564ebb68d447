"""How far apart the tracks of a space usually are, from a bounded sample of pairs."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from segue.methods.contract import Floats
from segue.methods.space import Rows, Space

ANCHORS = 64
PARTNERS = 32

T = TypeVar("T")


def per_space(compute: Callable[[Space], T]) -> Callable[[Space], T]:
    """Keep a function's result for as long as its space lives."""
    results: WeakKeyDictionary[Space, T] = WeakKeyDictionary()

    @wraps(compute)
    def cached(space: Space) -> T:
        if space not in results:
            results[space] = compute(space)
        return results[space]

    return cached


@per_space
def typical_distance(space: Space) -> float:
    """Return the median distance between tracks that differ, or 1 if none do."""
    return _median(np.concatenate([space.distances(*pairs) for pairs in _sample(space)]))


@per_space
def typical_feature_distances(space: Space) -> Floats:
    """Like `typical_distance`, for each feature."""
    return np.array([_median(row) for row in _feature_distances(space)], np.float32)


@per_space
def feature_means(space: Space) -> Floats:
    """Return the mean over pairs of each feature's distance."""
    means: Floats = _feature_distances(space).mean(axis=1)
    return means


@per_space
def feature_covariance(space: Space) -> Floats:
    """Return the covariance over pairs of the features' distances, from the fit if it has one."""
    if "feature_covariance" in space.fit:
        return np.asarray(space.fit["feature_covariance"], np.float32)
    return np.atleast_2d(np.cov(_feature_distances(space), bias=True)).astype(np.float32)


def _median(distances: Floats) -> float:
    differing = distances[distances > 1e-6]
    return float(np.median(differing)) if len(differing) else 1.0


def _feature_distances(space: Space) -> Floats:
    return np.hstack([space.compare(*pairs) for pairs in _sample(space)])


def _sample(space: Space) -> Iterator[tuple[Floats, Rows]]:
    """Yield points, each with some other rows. The only track of a space is paired with itself."""
    rng = np.random.default_rng(0)
    for row in rng.choice(len(space), min(ANCHORS, len(space)), replace=False):
        steps = rng.integers(1, max(len(space), 2), min(PARTNERS, len(space)))
        yield space.points[row], (row + steps) % len(space)
