"""The distances that a playlist goes by."""

import math
from collections.abc import Mapping

import numpy as np

from segue.errors import InputError
from segue.methods.contract import Floats
from segue.methods.space import Space


class Ruler:
    """A space's own distance, or one in which `weights` multiply the shares of its facets."""

    def __init__(self, space: Space, weights: Mapping[str, float] | None = None) -> None:
        self.space = space
        shares = dict.fromkeys(space.method.features, 1.0)
        for name, weight in (weights or {}).items():
            if name.lower() not in shares:
                raise InputError(
                    f'{space.method.name} has no facet "{name}". Choose from: {", ".join(shares)}.'
                )
            if not 0 <= weight < math.inf:
                raise InputError(f"The weight of {name} must be a number from 0 up.")
            shares[name.lower()] = weight
        if not any(shares.values()):
            raise InputError("At least one facet needs a weight above 0.")
        values = np.array(list(shares.values())) / max(shares.values())
        scaled = (values * space.method.shares(space.fit)).astype(np.float32)
        self._weights = None if values.min() == 1 else scaled / scaled.sum()

    def to(self, point: Floats, points: Floats | None = None) -> Floats:
        """Return the distance from a point to some others, or to every track."""
        method, fit = self.space.method, self.space.fit
        points = self.space.points if points is None else points
        if self._weights is None:
            return method.distances(fit, point, points)
        weighted: Floats = self._weights @ method.compare(fit, point, points)
        return weighted

    def among(self, points: Floats) -> Floats:
        """Return the distances between all of a few points."""
        if self.space.method.has_vectors and self._weights is None:
            return np.maximum(0.5 - points @ points.T / 2, 0)
        matrix = np.zeros((len(points), len(points)), np.float32)
        for row in range(1, len(points)):
            matrix[row, :row] = self.to(points[row], points[:row])
        return matrix + matrix.T
