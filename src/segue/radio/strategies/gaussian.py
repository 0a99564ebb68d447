"""The default strategy: play the track that a Gaussian process most expects to be accepted."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from itertools import chain, islice

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, Mask, Rows
from segue.radio.strategies.contract import Feedback, Strategy
from segue.radio.strategies.kernels import VectorKernel
from segue.radio.strategies.memory import Memory, Observations
from segue.radio.strategies.regression import PRIOR_MEAN, Doubles, regress
from segue.radio.strategies.rotation import due_tracks

SHORTLIST = 16
"""How many of the best tracks are compared feature by feature, which is too slow for all."""

TURN = 10.0
"""The head start of the tracks whose turn it is: more than expected verdicts ever differ by."""

LEANING = 0.15
"""How much a track's past counts, where a yes is 1. What the listener wants today counts more."""


class GaussianProcess(Strategy):
    """Ranks by the overall distance, and then lets single features reorder the best."""

    def __init__(self, index: EmbeddingIndex, random_seed: int = 0) -> None:
        super().__init__(index, random_seed)
        self._memory = Memory(index)
        self._belief: tuple[Observations, Doubles, Doubles] | None = None
        self._leaning: tuple[Rows, Floats] | None = None
        self._costs: Floats = np.zeros(len(index), np.float32)

    def rate(self, point: Floats, liked: bool, *, pinned: bool = False) -> None:
        self._memory.add(Feedback(point, liked, pinned))
        self._belief = None

    def costs(self) -> Floats:
        if self._belief is None and len(self._memory):
            self._learn()
        return self._costs.copy()

    def lean(self, rows: Rows, likings: Floats) -> None:
        self._leaning, self._belief = (rows, LEANING * likings), None

    def expects_skip(self, row: int) -> bool:
        if self._belief is None and len(self._memory):
            self._learn()
        return bool((self._costs[row] + TURN / 2) % TURN > TURN / 2)  # Less any head start.

    def ranking(self, excluded: Mask) -> Iterator[int]:
        rows = super().ranking(excluded)
        kernel, best = self._memory.kernel, np.fromiter(islice(rows, SHORTLIST), np.intp)
        if self._belief and isinstance(kernel, VectorKernel) and len(best) > 1:
            observed, overall, by_feature = self._belief
            kernels = [kernel.by_feature(self.index.points[row], observed.points) for row in best]
            gains = np.tensordot(kernels, by_feature) - overall @ self._memory.rows[:, best]
            best[:] = best[np.argsort(self._costs[best] - gains, kind="stable")]
        return chain(best.tolist(), rows)

    @contextmanager
    def _twin(self) -> Iterator[Strategy]:
        twin = copy(self)
        with self._memory.lent() as twin._memory:
            yield twin

    def _learn(self) -> None:
        observed = self._memory.recall()
        chances, coefficients = regress(observed)
        overall = np.empty(len(observed.slots))
        overall[observed.slots] = np.average(coefficients[:2], 0, chances[:2])
        self._costs = -overall.astype(np.float32) @ self._memory.rows - PRIOR_MEAN
        if self._leaning:
            self._costs[self._leaning[0]] -= self._leaning[1]
        if (turn := due_tracks(observed, self._memory.rows)) is not None:
            self._costs -= np.float32(TURN) * turn
        # On the shortlist, the guesses about features take their share from the overall ones.
        share = chances[2:]
        self._belief = observed, overall * share.sum(), coefficients[2:] * share[:, None]
