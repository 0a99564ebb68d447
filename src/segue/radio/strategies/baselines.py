"""Strategies that ignore the skip button."""

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex
from segue.radio.strategies.contract import Strategy


class Shuffle(Strategy):
    """One random order of the whole index."""

    learns = False

    def rate(self, point: Floats, liked: bool, *, pinned: bool = False) -> None:
        pass

    def costs(self) -> Floats:
        order = np.random.default_rng(self.random_seed).permutation(len(self.index))
        return order.astype(np.float32)


class FixedList(Strategy):
    """The plain playlist: in order of distance to the nearest seed."""

    learns = False

    def __init__(self, index: EmbeddingIndex, random_seed: int = 0) -> None:
        super().__init__(index, random_seed)
        self._new_seeds: list[Floats] = []
        self._distances = np.full(len(index), np.finfo(np.float32).max, np.float32)

    def rate(self, point: Floats, liked: bool, *, pinned: bool = False) -> None:
        if liked and pinned:
            self._new_seeds.append(point)

    def costs(self) -> Floats:
        while self._new_seeds:
            distances = self.index.distances(self._new_seeds.pop())
            np.minimum(self._distances, distances, out=self._distances)
        return self._distances.copy()
