"""Ordering tracks so that each leads into the next, with artists and albums kept apart."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from segue.methods.contract import Floats
from segue.methods.space import Rows
from segue.playlists.ruler import Ruler
from segue.selection.spacing import Ties, clashes

LONGEST_LEG = 1000
"""A longer list is split into legs, since ordering one takes all distances within it."""

_MOST_PASSES = 8
_SEAM_REACH = 4


def flow(ruler: Ruler, points: Floats, ties: Sequence[Ties], gap: int) -> list[int]:
    """Return an order of all the points that starts with the first."""
    order = [0]
    for leg in _legs(ruler, points, np.arange(1, len(points)), 0):
        before = order[-max(gap, 1) :]
        members = np.array([*before, *leg])
        route = _Route(
            ruler.among(points[members]), clashes([ties[i] for i in members]), gap, len(before)
        )
        order += members[route.best()[len(before) :]].tolist()
    return order


def _legs(ruler: Ruler, points: Floats, rows: Rows, start: int) -> list[Rows]:
    """Halve the rows, into those nearer to the start and those nearer to the far end."""
    if len(rows) <= LONGEST_LEG:
        return [rows] if len(rows) else []
    from_start = ruler.to(points[start], points[rows])
    from_end = ruler.to(points[rows[from_start.argmax()]], points[rows])
    near, far = np.array_split(rows[np.argsort(from_start - from_end, kind="stable")], 2)
    return _legs(ruler, points, near, start) + _legs(ruler, points, far, far[0])


class _Route:
    """An open tour whose first `fixed` stops stay in place, improved by local moves.

    Steps count squared, so that one jolt is worse than two nudges. A clash costs more than any
    step, and more the closer its tracks are.
    """

    def __init__(self, distances: Floats, clash: NDArray[np.bool_], gap: int, fixed: int) -> None:
        self._size, self._fixed, self._gap = len(distances), fixed, gap if clash.any() else 0
        # One more stop, free to reach from anywhere, pads both ends of a tour.
        self._steps = np.pad(np.square(distances / (distances.max() or 1)), (0, 1))
        self._clash = np.pad(clash, (0, 1)) * np.float32(4)

    def best(self) -> Rows:
        starts = [self._greedy(), np.arange(self._size)]
        order = min(starts, key=self._cost)
        cost = self._cost(order)
        for _ in range(_MOST_PASSES):
            before = cost
            for place in range(self._fixed, self._size):
                for other in self._moves(order, place):
                    if (new := self._cost(other)) < cost - 1e-9:
                        order, cost = other, new
                        break
            if cost == before:
                break
        return order

    def _cost(self, order: Rows) -> float:
        cost = self._steps[order[:-1], order[1:]].sum(dtype=float)
        for lag in range(1, self._gap + 1):
            cost += self._clash[order[:-lag], order[lag:]].sum(dtype=float) / lag
        return float(cost)

    def _greedy(self) -> Rows:
        order = list(range(self._fixed))
        taken = np.where(np.arange(self._size + 1) < self._fixed, np.inf, 0)
        taken[-1] = np.inf
        while len(order) < self._size:
            costs = self._steps[order[-1]] + taken
            for lag, earlier in enumerate(order[: -self._gap - 1 : -1], 1):
                costs += self._clash[earlier] / lag
            order.append(int(costs.argmin()))
            taken[order[-1]] = np.inf
        return np.array(order)

    def _moves(self, order: Rows, place: int) -> Iterator[Rows]:
        """Yield the most promising reversal from a place, and the best new place for its stop.

        The estimates see only the seams, so the caller checks the whole cost.
        """
        reach = min(max(self._gap, 1), _SEAM_REACH)
        padded = np.concatenate([[self._size] * reach, order, [self._size] * reach])
        # Seam i lies before stop i. Row k holds the stops that are k further from each seam.
        seams = np.arange(self._size + 1) + reach
        left = padded[seams - 1 - np.arange(reach)[:, None]]
        right = padded[seams + np.arange(reach)[:, None]]
        now = self._seam(left, right)
        stop = order[place : place + 1, None]

        later = slice(place + 2, None)
        gains = now[place] + now[later]
        gains -= self._seam(left[:, [place]], left[:, later])
        gains -= self._seam(right[:, [place]], right[:, later])
        if len(gains) and gains.max() > 0:
            end = place + 2 + gains.argmax()
            yield np.concatenate([order[:place], order[place:end][::-1], order[end:]])

        added = self._seam(left, stop) + self._seam(stop, right) - self._steps[left[0], right[0]]
        added[: self._fixed] = added[place : place + 2] = np.inf
        around = left[:, [place]], right[:, [place + 1]]
        saved = self._seam(around[0], stop) + self._seam(stop, around[1])
        if added.min() < (saved - self._steps[around[0][0], around[1][0]])[0]:
            seam = int(added.argmin())
            yield np.insert(np.delete(order, place), seam - (seam > place), order[place])

    def _seam(self, left: Rows, right: Rows) -> Floats:
        """Return the cost of joining runs of stops, each given from the seam outward."""
        cost: Floats = self._steps[left[0], right[0]]
        for a in range(len(left)):
            for b in range(min(len(right), self._gap - a)):
                cost += self._clash[left[a], right[b]] / (a + b + 1)
        return cost
