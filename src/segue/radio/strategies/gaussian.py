"""The default strategy: Gaussian-process regression on the latest verdicts."""

import numpy as np

from segue.methods.contract import Floats
from segue.methods.space import Space
from segue.radio.strategies.contract import Strategy, Verdict
from segue.radio.strategies.spread import typical_distance

MEMORY = 96
PRIOR = -0.5
NOISE = 0.3
SHARPNESS = 2.0


class GaussianProcess(Strategy):
    """Play the track with the highest expected verdict, where +1 is a yes and −1 a skip."""

    def __init__(self, space: Space, random_seed: int = 0) -> None:
        super().__init__(space, random_seed)
        self._slots: list[Verdict] = []
        self._count = 0
        self._stale: set[int] = set()
        self._rows = np.empty((MEMORY, len(space)), np.float32)
        self._gram = np.empty((MEMORY, MEMORY))

    def rate(self, point: Floats, liked: bool, *, pinned: bool = False) -> None:
        slot = self._count % MEMORY
        self._slots[slot : slot + 1] = [Verdict(point, liked, pinned)]
        self._stale.add(slot)
        self._count += 1

    def costs(self) -> Floats:
        space, used = self.space, len(self._slots)
        rate = -SHARPNESS / typical_distance(space)
        points = np.array([verdict.point for verdict in self._slots])
        while self._stale:
            slot = self._stale.pop()
            np.exp(rate * space.distances(points[slot]), out=self._rows[slot])
            among = np.exp(rate * space.method.distances(space.fit, points[slot], points))
            self._gram[slot, :used] = self._gram[:used, slot] = among
        targets = np.array([1.0 if verdict.liked else -1.0 for verdict in self._slots])
        weights = np.linalg.solve(self._gram[:used, :used] + NOISE * np.eye(used), targets - PRIOR)
        return -weights.astype(np.float32) @ self._rows[:used]
