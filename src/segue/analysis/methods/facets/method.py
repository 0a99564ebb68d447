"""The method behind the contract."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segue.analysis.methods.contract import Description, Fit, Floats, Sound
from segue.analysis.methods.facets.layout import VIEWS
from segue.analysis.methods.facets.projection import learn, project
from segue.analysis.methods.vectors import VectorMethod


class Facets(VectorMethod):
    """Compares tracks along the directions in which they differ more than their own excerpts do."""

    name = "facets"
    about = "Timbre, texture, rhythm and harmony, weighed to suit the collection"
    features = tuple(VIEWS)
    descriptors = "facets/3"
    dtype = np.float16
    sample_size = 1000

    def describe(self, sound: Sound) -> Description:
        from segue.analysis.methods.facets.describing import describe
        from segue.analysis.methods.facets.excerpts import excerpts

        return describe(excerpts(sound))

    def fit(self, sample: Sequence[Description]) -> Fit:
        return learn(sample)

    def project(self, fit: Fit, summaries: NDArray[Any]) -> Floats:
        return project(fit, summaries)
