"""What the live radio and the simulated listeners both drive."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from itertools import islice
from typing import NamedTuple

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, Mask, Rows, ranking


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

    def lean(self, rows: Rows, likings: Floats) -> None:  # noqa: B027 (most cannot)
        """Start from how the listener has liked these rows before, from −1 to 1."""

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
