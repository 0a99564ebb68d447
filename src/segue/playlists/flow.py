"""Ordering tracks so that each leads into the next, with artists and albums kept apart."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from segue.index.embedding import EmbeddingIndex
from segue.index.ranking import Rows, nearest
from segue.methods.contract import Floats
from segue.selection.separation import Keys, clashes

LONGEST_LEG = 1000
"""A longer list is split into legs, since ordering one takes all distances within it."""

_MOST_PASSES = 8
_MOVES_AT_ONCE = 4000
_MOVES_TRIED = 8
_SEAM_REACH = 4


def flow(index: EmbeddingIndex, points: Floats, keys: Sequence[Keys], gap: int) -> list[int]:
    """Return an order of all the points that starts with the first."""
    order = [0]
    for leg in _legs(index, points, np.arange(1, len(points)), 0):
        before = order[-max(gap, 1) :]
        members = np.array([*before, *leg])
        route = _Route(
            index.pairwise(points[members]), clashes([keys[i] for i in members]), gap, len(before)
        )
        order += members[route.best()[len(before) :]].tolist()
    return order


def _legs(index: EmbeddingIndex, points: Floats, rows: Rows, start: int) -> list[Rows]:
    """Halve the rows, into those nearer to the start and those nearer to the far end."""
    if len(rows) <= LONGEST_LEG:
        return [rows] if len(rows) else []
    from_start = index.distances(points[start], points[rows])
    from_end = index.distances(points[rows[from_start.argmax()]], points[rows])
    near, far = np.array_split(rows[np.argsort(from_start - from_end, kind="stable")], 2)
    return _legs(index, points, near, start) + _legs(index, points, far, far[0])


class _Route:
    """An open tour whose first `fixed` stops stay in place, improved by local moves.

    It starts as the nearest-neighbour tour, and the moves are 2-opt (Croes 1958) and Or-opt of
    single stops (Or 1976).

    Steps count squared, so that one jolt is worse than two nudges. A clash costs more than any
    step, and more the closer its tracks are.
    """

    def __init__(self, distances: Floats, clash: NDArray[np.bool_], gap: int, fixed: int) -> None:
        self._size, self._fixed, self._gap = len(distances), fixed, gap if clash.any() else 0
        # One more stop, free to reach from anywhere, pads both ends of a tour.
        self._steps = np.pad(np.square(distances / (distances.max() or 1)), (0, 1))
        self._clash = np.pad(clash, (0, 1)) * np.float32(4)
        self._reach = min(max(self._gap, 1), _SEAM_REACH)

    def best(self) -> Rows:
        order = min([self._greedy(), np.arange(self._size)], key=self._cost)
        cost, block = self._cost(order), max(1, _MOVES_AT_ONCE // self._size)
        for _ in range(_MOST_PASSES):
            before = cost
            for first in range(self._fixed, self._size, block):
                places = np.arange(first, min(first + block, self._size))
                while better := self._improved(order, cost, places):
                    order, cost = better
            if cost == before or block >= self._size:
                break
        return order

    def _improved(self, order: Rows, cost: float, places: Rows) -> tuple[Rows, float] | None:
        for other in self._moves(order, places):
            if (new := self._cost(other)) < cost - 1e-9:
                return other, new
        return None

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

    def _moves(self, order: Rows, places: Rows) -> Iterator[Rows]:
        """Yield the most promising reversals from these places, and moves of their stops.

        The estimates see only the seams, so the caller checks the whole cost.
        """
        padding, away = [self._size] * self._reach, np.arange(self._reach)[:, None, None]
        padded = np.concatenate([padding, order, padding])
        # Seam i lies before stop i. Layer k holds the stops that are k further from each seam.
        seams, here = np.arange(self._size + 1), places[:, None]
        left, right = padded[seams + self._reach - 1 - away], padded[seams + self._reach + away]
        before, after, stops = left[:, 0, here], right[:, 0, here + 1], order[here][None]

        now = self._seam(left, right)[0]
        reversing = now[here] + now - self._seam(before, left)
        reversing -= self._seam(right[:, 0, here], right)
        reversing[seams < here + 2] = 0

        moving = self._detour(before, stops, after) - self._detour(left, stops, right)
        moving[(seams < self._fixed) | (seams == here) | (seams == here + 1)] = 0

        gains = np.stack([reversing, moving])
        for best in nearest(np.where(gains > 1e-6, -gains, np.inf).ravel(), _MOVES_TRIED):
            is_move, row, seam = np.unravel_index(best, gains.shape)
            place = places[row]
            if is_move:
                yield np.insert(np.delete(order, place), seam - (seam > place), order[place])
            else:
                yield np.concatenate([order[:place], order[place:seam][::-1], order[seam:]])

    def _detour(self, left: Rows, stop: Rows, right: Rows) -> Floats:
        direct: Floats = self._steps[left[0], right[0]]
        return self._seam(left, stop) + self._seam(stop, right) - direct

    def _seam(self, left: Rows, right: Rows) -> Floats:
        """Return the cost of joining runs of stops, each given from the seam outward."""
        cost: Floats = self._steps[left[0], right[0]]
        for a in range(len(left)):
            for b in range(min(len(right), self._gap - a)):
                cost += self._clash[left[a], right[b]] / (a + b + 1)
        return cost
