"""What every strategy provides, and the statistics of distances that it is given.

The live radio and the simulated listeners drive a strategy alike. The statistics say how far apart
the tracks of an index usually are, from a sample of pairs.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import wraps
from itertools import islice
from typing import NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, Mask, Rows, ranking

ANCHORS = 64
PARTNERS = 32
"""The sample of pairs: so many tracks, each with so many others."""

T = TypeVar("T")


class Feedback(NamedTuple):
    point: Floats
    liked: bool
    pinned: bool


class Strategy(ABC):
    """A way to choose the next track from distances and feedback alone.

    Its ranking depends only on the index, `random_seed` and the verdicts in their order, never on
    when `ranking` was called. To undo or resume, replay the verdicts into a new strategy: `rate`
    computes no distance.
    """

    learns = True
    """Whether verdicts that are not pinned can change the ranking."""

    depth: int | None = None
    """How many of the first and of the latest verdicts of each kind decide its state, or all."""

    depth_skips = 0
    """If not 0, `depth` counts back from the skip that is so many from the last."""

    def __init__(self, index: EmbeddingIndex, random_seed: int = 0) -> None:
        self.index = index
        self.random_seed = random_seed

    @abstractmethod
    def rate(self, point: Floats, liked: bool, *, pinned: bool = False) -> None:
        """Take a verdict on a point, which need not be in the index.

        Pin what the listener asked for outright: a seed, or a track to stay away from.
        """

    @abstractmethod
    def costs(self) -> Floats:
        """Return a finite number for each row, in a new array. The lowest plays first."""

    def count(self, accepted: int, skipped: int) -> None:  # noqa: B027 (most need not)
        """Count verdicts that are not replayed, since they lie beyond its `depth`."""

    def lean(self, rows: Rows, likings: Floats) -> None:  # noqa: B027 (most cannot)
        """Start from how the listener has liked these rows before, from −1 to 1."""

    def release(self) -> None:  # noqa: B027
        """Free what is large and can be worked out again. `lean` is called before the next use."""

    def expects_skip(self, row: int) -> bool:
        """Whether a track is more likely to be skipped than not, if it can tell."""
        return False

    @contextmanager
    def supposing(self, point: Floats, liked: bool) -> Iterator["Strategy"]:
        """Yield the strategy as it would be after one more verdict. Leave this one be meanwhile."""
        self.costs()  # Work that is put off would be done again in every twin.
        with self._twin() as twin:
            twin.rate(point, liked)
            yield twin

    @contextmanager
    def _twin(self) -> Iterator["Strategy"]:
        yield deepcopy(self, {id(self.index): self.index})

    def ranking(self, excluded: Mask) -> Iterator[int]:
        """Yield the rows that are neither excluded nor missing, best first, as they are needed.

        A rated track is not left out by itself: the caller excludes what has been played.
        """
        costs = self.costs()
        costs[self.index.missing] = np.inf
        return ranking(costs, excluded)

    def ranked(self, excluded: Mask, n: int) -> Rows:
        """Return the first `n` of the ranking."""
        return np.fromiter(islice(self.ranking(excluded), n), np.intp)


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
