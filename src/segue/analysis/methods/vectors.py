"""Methods whose points are unit vectors, with a stretch of values for each feature."""

import numpy as np

from segue.analysis.methods.contract import Fit, Floats, Method


class VectorMethod(Method):
    """Its fit holds `shares`, and `splitter`: each feature's mask, times −0.5 over its share."""

    has_vectors = True

    def compare(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        return _distance((fit["splitter"] * point) @ points.T)

    def distances(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        return _distance(points @ (point * np.float32(-0.5)))

    def shares(self, fit: Fit) -> Floats:
        return fit["shares"]

    def similarity(self, distances: Floats) -> Floats:
        return 1 - distances


def _distance(products: Floats) -> Floats:
    """Turn −cosine / 2 into a distance, in place."""
    products += 0.5
    return products.clip(0, 1, out=products)
