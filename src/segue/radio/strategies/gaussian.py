"""The default strategy: play the track that a Gaussian process most expects to be accepted."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy

import numpy as np

from segue.methods.contract import Floats
from segue.methods.space import Rows, Space
from segue.radio.strategies.contract import Mask, Strategy, Verdict
from segue.radio.strategies.kernels import VectorKernel
from segue.radio.strategies.memory import History, Memory
from segue.radio.strategies.regression import PRIOR_MEAN, Doubles, regress
from segue.radio.strategies.turns import whose_turn

SHORTLIST = 16
"""How many of the best tracks are compared feature by feature, which is too slow for all."""

TURN = 10.0
"""The head start of the tracks whose turn it is: more than expected verdicts ever differ by."""


class GaussianProcess(Strategy):
    """Ranks by the overall distance, and then lets single features reorder the best."""

    def __init__(self, space: Space, random_seed: int = 0) -> None:
        super().__init__(space, random_seed)
        self._memory = Memory(space)
        self._belief: tuple[History, Doubles, Doubles] | None = None
        self._costs: Floats = np.zeros(len(space), np.float32)

    def rate(self, point: Floats, liked: bool, *, pinned: bool = False) -> None:
        self._memory.add(Verdict(point, liked, pinned))
        self._belief = None

    def costs(self) -> Floats:
        if self._belief is None and len(self._memory):
            self._learn()
        return self._costs.copy()

    def ranked(self, excluded: Mask, n: int) -> Rows:
        rows = super().ranked(excluded, max(n, SHORTLIST))
        kernel, best = self._memory.kernel, rows[:SHORTLIST]
        if self._belief and isinstance(kernel, VectorKernel) and len(best) > 1:
            history, overall, by_feature = self._belief
            kernels = [kernel.by_feature(self.space.points[row], history.points) for row in best]
            gains = np.tensordot(kernels, by_feature) - overall @ self._memory.rows[:, best]
            best[:] = best[np.argsort(self._costs[best] - gains, kind="stable")]
        return rows[:n]

    @contextmanager
    def _twin(self) -> Iterator[Strategy]:
        twin = copy(self)
        with self._memory.lent() as twin._memory:
            yield twin

    def _learn(self) -> None:
        history = self._memory.recall()
        chances, coefficients = regress(history)
        overall = np.empty(len(history.slots))
        overall[history.slots] = np.average(coefficients[:2], 0, chances[:2])
        self._costs = -overall.astype(np.float32) @ self._memory.rows - PRIOR_MEAN
        if (turn := whose_turn(history, self._memory.rows)) is not None:
            self._costs -= np.float32(TURN) * turn
        # On the shortlist, the guesses about features take their share from the overall ones.
        share = chances[2:]
        self._belief = history, overall * share.sum(), coefficients[2:] * share[:, None]
