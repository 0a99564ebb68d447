"""An index whose distances are computed once: a simulation asks for each of them many times."""

from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from segue.analysis.methods import Fit, Floats, Method
from segue.collection.index.embedding import EmbeddingIndex


def tabulated(index: EmbeddingIndex) -> EmbeddingIndex:
    """Return an index with the same distances, whose points are row numbers."""
    rows = np.arange(len(index), dtype=np.float32)[:, None]
    return replace(index, method=_Lookup(index), points=rows)


class _Lookup(Method):
    def __init__(self, index: EmbeddingIndex) -> None:
        self.name, self.features = index.method.name, index.method.features
        self.has_vectors = index.method.has_vectors
        self._index = index
        self._overall: dict[int, Floats] = {}
        self._by_feature: dict[int, Floats] = {}

    def compare(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        if (row := int(point[0])) not in self._by_feature:
            self._by_feature[row] = self._index.compare(self._index.points[row])
        return self._by_feature[row].take(points.ravel().astype(np.intp), axis=1)

    def distances(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        if (row := int(point[0])) not in self._overall:
            self._overall[row] = self._index.distances(self._index.points[row])
        return self._overall[row].take(points.ravel().astype(np.intp))

    def describe(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("A table of distances can only be looked up.")

    fit = project = describe
