"""How far apart the tracks of a space usually are, from a bounded sample of pairs."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from segue.methods.contract import Floats
from segue.methods.space import Rows, Space

ANCHORS = 64
PARTNERS = 64

_typical: WeakKeyDictionary[Space, float] = WeakKeyDictionary()
_covariance: WeakKeyDictionary[Space, Floats] = WeakKeyDictionary()


def typical_distance(space: Space) -> float:
    """Return the median distance between tracks that differ, or 1 if none do."""
    if space not in _typical:
        distances = np.concatenate([space.distances(*pairs) for pairs in _sample(space)])
        distances = distances[distances > 1e-6]
        _typical[space] = float(np.median(distances)) if len(distances) else 1.0
    return _typical[space]


def feature_covariance(space: Space) -> Floats:
    """Return the covariance over pairs of the features' distances, from the fit if it has one."""
    if "feature_covariance" in space.fit:
        return np.asarray(space.fit["feature_covariance"], np.float32)
    if space not in _covariance:
        distances = np.hstack([space.compare(*pairs) for pairs in _sample(space)])
        _covariance[space] = np.atleast_2d(np.cov(distances, bias=True)).astype(np.float32)
    return _covariance[space]


def _sample(space: Space) -> Iterator[tuple[Floats, Rows]]:
    """Yield points, each with some other rows. The only track of a space is paired with itself."""
    rng = np.random.default_rng(0)
    for row in rng.choice(len(space), min(ANCHORS, len(space)), replace=False):
        steps = rng.integers(1, max(len(space), 2), min(PARTNERS, len(space)))
        yield space.points[row], (row + steps) % len(space)
