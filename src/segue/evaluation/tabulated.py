"""A space whose distances are computed once: a simulation asks for each of them many times."""

from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from segue.methods.contract import Fit, Floats, Method
from segue.methods.space import Space


def tabulated(space: Space) -> Space:
    """Return a space with the same distances, whose points are row numbers."""
    rows = np.arange(len(space), dtype=np.float32)[:, None]
    return replace(space, method=_Lookup(space), points=rows)


class _Lookup(Method):
    def __init__(self, space: Space) -> None:
        self.name, self.features = space.method.name, space.method.features
        self.has_vectors = space.method.has_vectors
        self._space = space
        self._overall: dict[int, Floats] = {}
        self._by_feature: dict[int, Floats] = {}

    def compare(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        if (row := int(point[0])) not in self._by_feature:
            self._by_feature[row] = self._space.compare(self._space.points[row])
        return self._by_feature[row].take(points.ravel().astype(np.intp), axis=1)

    def distances(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        if (row := int(point[0])) not in self._overall:
            self._overall[row] = self._space.distances(self._space.points[row])
        return self._overall[row].take(points.ravel().astype(np.intp))

    def describe(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("A table of distances can only be looked up.")

    fit = project = describe
