"""The method behind the contract."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segue.methods.contract import Description, Fit, Floats, Method, Sound
from segue.methods.facets.layout import VIEWS
from segue.methods.facets.projection import learn, project


class Facets(Method):
    """Compares tracks along the directions in which they differ more than their own excerpts do."""

    name = "facets"
    about = "Timbre, texture, rhythm and harmony, weighed to suit the collection"
    features = tuple(VIEWS)
    descriptors = "facets/3"
    dtype = np.float16
    sample_size = 1000
    has_vectors = True

    def describe(self, sound: Sound) -> Description:
        from segue.methods.facets.describing import describe
        from segue.methods.facets.excerpts import excerpts

        return describe(excerpts(sound))

    def fit(self, sample: Sequence[Description]) -> Fit:
        return learn(sample)

    def project(self, fit: Fit, summaries: NDArray[Any]) -> Floats:
        return project(fit, summaries)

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
