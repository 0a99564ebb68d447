"""The method behind the contract."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from segue.analysis.methods.contract import Description, Fit, Floats, Method, Sound
from segue.analysis.methods.facets import Facets
from segue.analysis.methods.neural.layout import facets_part
from segue.analysis.methods.neural.projection import learn, project
from segue.analysis.methods.vectors import VectorMethod
from segue.errors import NoModelError
from segue.track import Traits

if TYPE_CHECKING:
    from segue.analysis.methods.neural.hearing import Networks

FACETS = Facets()


class Neural(VectorMethod):
    """The facets, and one more: the style, as a network that was trained on songs hears it."""

    name = "neural"
    about = "The facets, and the style as a trained network hears it (needs the model)"
    features = (*FACETS.features, "style")
    descriptors = f"neural/1+{FACETS.descriptors}"
    dtype = FACETS.dtype
    fit_version = 1 + 100 * FACETS.fit_version
    sample_size = FACETS.sample_size
    needs_weights = True
    contains = FACETS

    def __init__(self, networks: "Networks | None" = None) -> None:
        self._networks = networks

    def with_weights(self, weights: bytes) -> Method:
        from segue.analysis.methods.neural.hearing import Networks

        return Neural(Networks(weights))

    def contained(self, description: Description) -> Description:
        return facets_part(description)

    def describe(self, sound: Sound) -> Description:
        from segue.analysis.methods.facets.describing import describe
        from segue.analysis.methods.facets.excerpts import excerpts
        from segue.analysis.methods.neural.naming import vocals, words

        if not self._networks:
            raise NoModelError
        heard = excerpts(sound)
        summary, detail, traits = describe(heard)
        embedding, tags = self._networks.hear(heard)
        return Description(
            np.concatenate([summary, embedding], dtype=self.dtype),
            detail,
            (traits or Traits())._replace(vocals=vocals(tags), words=words(tags)),
        )

    def fit(self, sample: Sequence[Description]) -> Fit:
        return learn(FACETS, sample)

    def project(self, fit: Fit, summaries: NDArray[Any]) -> Floats:
        return project(FACETS, fit, summaries)
