"""MoC as a method, with three Gaussians a track or with as many as suit it."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segue.analysis.methods.contract import Description, Fit, Floats, Method, Sound
from segue.analysis.methods.moc.distance import distances, likelihoods
from segue.analysis.methods.moc.mixture import WIDTH, fit_mixture, layout
from segue.analysis.methods.moc.timbre import listen


class Moc(Method):
    """A summary is a model, and a point is that model followed by its P(a,a)."""

    name = "moc"
    about = "Schnitzer 2003: three Gaussians over the MFCCs of the whole track"
    features = ("timbre",)
    descriptors = "moc/1"
    distinctness = 0.5
    sample_size = 1

    sizes: Sequence[int] = (3,)
    """The numbers of Gaussians that a track's model may have."""

    def describe(self, sound: Sound) -> Description:
        return Description(fit_mixture(listen(sound).normalised(), self.sizes).ravel())

    def fit(self, sample: Sequence[Description]) -> Fit:
        return {}

    def project(self, fit: Fit, summaries: NDArray[Any]) -> Floats:
        models = self._models(summaries)
        return np.column_stack([summaries, likelihoods(models, models)])

    def compare(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        return self.distances(fit, point, points)[None]

    def distances(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        model, models = self._models(point[:-1]), self._models(points[:, :-1])
        return distances(model, point[-1], models, points[:, -1])

    def report(self, summary: NDArray[Any], path: Path) -> str:
        return layout(self._models(summary), str(path), _md5(path))

    def _models(self, summaries: Floats) -> Floats:
        return summaries.reshape(*summaries.shape[:-1], max(self.sizes), WIDTH)


class MocAuto(Moc):
    name = "moc-auto"
    about = "Schnitzer 2003, with the number of Gaussians chosen for each track"
    descriptors = "moc-auto/1"
    sizes = range(1, 11)


def _md5(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
    except OSError as error:
        return f"unknown ({error.strerror})"
