"""The latest verdicts, with their kernels: what keeps a step's cost from growing with the hours."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, Mask, Rows
from segue.radio.strategies.contract import Feedback
from segue.radio.strategies.kernels import AngleKernel, VectorKernel

# By (liked, pinned). Each kind has its own share, so that no run of skips erases every yes.
CAPACITY = {(True, False): 32, (False, False): 40, (True, True): 64, (False, True): 64}

SPARE = 10
"""Rows are added some at a time, since adding them copies the rest."""


class Observations(NamedTuple):
    """The remembered verdicts, oldest first."""

    points: Floats
    liked: Mask
    pinned: Mask
    ages: NDArray[np.int_]
    """How many tracks have been rated since."""

    grams: Floats
    """Kernels among the verdicts: overall, then for each feature."""

    slots: Rows
    """Where each verdict stands in the memory's `rows`."""


class Memory:
    """Each verdict takes a slot, and its row of kernels is computed only if it is recalled."""

    def __init__(self, index: EmbeddingIndex) -> None:
        self.kernel = VectorKernel(index) if index.method.has_vectors else AngleKernel(index)
        self._clock = 0
        self._queues: dict[tuple[bool, bool], deque[int]] = {kind: deque() for kind in CAPACITY}
        self._verdicts: dict[int, tuple[Feedback, int]] = {}
        self._stale: set[int] = set()
        size = sum(CAPACITY.values())
        self._rows = np.empty((0, len(index)), np.float32)
        self._radii = np.empty(size, np.float32)
        self._grams = np.empty((1 + self.kernel.features, size, size), np.float32)

    def __len__(self) -> int:
        return len(self._verdicts)

    @property
    def rows(self) -> Floats:
        """Overall kernels as of the last `recall`, of shape (slots, tracks)."""
        return self._rows[: len(self)]

    def add(self, verdict: Feedback) -> None:
        """Remember a verdict, if need be in place of the oldest of its kind."""
        kind = verdict.liked, verdict.pinned
        queue = self._queues[kind]
        slot = queue.popleft() if len(queue) == CAPACITY[kind] else len(self)
        queue.append(slot)
        self._clock += not verdict.pinned
        self._verdicts.pop(slot, None)
        self._verdicts[slot] = verdict, self._clock
        self._stale.add(slot)

    @contextmanager
    def lent(self) -> Iterator["Memory"]:
        """Yield a copy that may take one verdict. It shares the rows, which are large."""
        twin = copy(self)
        twin._queues = {kind: queue.copy() for kind, queue in self._queues.items()}
        twin._verdicts, twin._stale = self._verdicts.copy(), self._stale.copy()
        twin._radii, twin._grams = self._radii.copy(), self._grams.copy()
        at_risk = [queue[0] for kind, queue in self._queues.items() if len(queue) == CAPACITY[kind]]
        kept = self._rows[at_risk]
        try:
            yield twin
        finally:
            self._rows[at_risk] = kept

    def recall(self) -> Observations:
        """Return what is remembered, which must be at least one verdict."""
        slots = np.array(list(self._verdicts))
        verdicts, times = zip(*self._verdicts.values(), strict=True)
        points, liked, pinned = map(np.array, zip(*verdicts, strict=True))
        if len(slots) > len(self._rows):
            self._rows = np.pad(self._rows, [(0, len(slots) + SPARE - len(self._rows)), (0, 0)])
        for place in range(len(slots) - len(self._stale), len(slots)):
            slot, known = slots[place], slots[: place + 1]
            self._rows[slot], self._radii[slot] = self.kernel.row(points[place])
            among = self.kernel.among(points[: place + 1], self._radii[known])
            self._grams[:, slot, known] = self._grams[:, known, slot] = among
        self._stale.clear()
        ages = self._clock - np.array(times)
        grams = self._grams[:, : len(slots)].take(slots, 2).take(slots, 1)
        return Observations(points, liked, pinned, ages, grams, slots)
