"""The lowest of many costs, found without sorting them all."""

from collections.abc import Iterator
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from segue.analysis.methods import Floats

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

_LARGEST = np.finfo(np.float32).max
_FIRST_STRETCH = 32


def nearest(distances: Floats, n: int) -> Rows:
    """Return where the `n` smallest finite distances are, nearest first, then by position."""
    n = min(n, len(distances))
    if n < 1:
        return np.empty(0, np.intp)
    # The nth of a sample is no less than the nth of all, so only a few are left to sort.
    sample = distances[:: max(1, isqrt(len(distances) // n) // 4)]
    limit = min(np.partition(sample, n - 1)[n - 1], _LARGEST)
    rows = np.flatnonzero(distances <= limit)
    return rows[np.argsort(distances[rows], kind="stable")[:n]]


def ranking(costs: Floats, excluded: Mask) -> Iterator[int]:
    """Yield the rows that are not excluded, lowest cost first. It spoils `costs`.

    Ever longer stretches are ranked as they are needed, since the first is mostly enough.
    """
    size = _FIRST_STRETCH
    while True:
        costs[excluded] = np.inf
        if not len(best := nearest(costs, size)):
            return
        yield from best.tolist()
        costs[best], size = np.inf, min(8 * size, max(1024, len(costs) // 50))
