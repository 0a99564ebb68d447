"""The paper's three feature sets as methods, with the normalisations of section 3.2."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segue.analysis.dsp.linear import Array, covariance
from segue.analysis.dsp.spectrum import dct_matrix
from segue.analysis.methods.contract import Description, Fit, Floats, Method, Sound
from segue.analysis.methods.gaertner.distance import CHUNK, likelihood_ratios, models
from segue.analysis.methods.gaertner.features import MEL_BANDS, feature_frames, middle
from segue.analysis.methods.gaertner.gaussians import Gaussians, summarise, unpack

DIMENSIONS = {
    "mfcc": 20,
    "mflc": 20,
    "centroid": 10,
    "bandwidth": 4,
    "skewness": 5,
    "kurtosis": 1,
    "flatness": 4,
    "crest": 4,
    "shannon": 6,
    "renyi": 13,
}

MOST_PAIRS = 250_000
"""How many pairs the deviations are measured on. Up to 500 tracks, that is every pair."""

LEAST_DEVIATION = 1e-3
"""Distances that vary less than this differ by rounding alone, and are left unscaled."""


class Gaertner(Method):
    """The set FULL.

    Besides each feature's transform, the fit holds "deviations", of each feature's distance over
    pairs, and "feature_covariance", C, of the distances divided by them. The sum over a subset
    of features, with weights w of 0 or 1, has the deviation sqrt(w' · C · w).
    """

    name = "gaertner"
    about = "Gärtner et al. 2007: MFLCs and eight features of spectral shape"
    features = tuple(feature for feature in DIMENSIONS if feature != "mfcc")
    descriptors = "gaertner/1"

    def describe(self, sound: Sound) -> Description:
        return Description(summarise(feature_frames(middle(sound))))

    def fit(self, sample: Sequence[Description]) -> Fit:
        summaries = np.stack([description.summary for description in sample])
        transforms = {feature: _transform(summaries, feature) for feature in self.features}
        return transforms | _normalisations(self._pairs(self.project(transforms, summaries)))

    def project(self, fit: Fit, summaries: NDArray[Any]) -> Floats:
        chunks = np.split(summaries, range(CHUNK, len(summaries), CHUNK))
        return np.block(
            [
                [models(_gaussians(chunk, name).covariances(fit[name])) for name in self.features]
                for chunk in chunks
            ]
        )

    def compare(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        distances = self._ratios(point, points)
        distances /= fit["deviations"][:, None]
        return distances

    def distances(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        total: Floats = self.compare(fit, point, points).sum(axis=0)
        total /= np.sqrt(fit["feature_covariance"].sum())
        return total

    def _ratios(self, point: Floats, points: Floats) -> Floats:
        return likelihood_ratios(point, points, [DIMENSIONS[name] for name in self.features])

    def _pairs(self, points: Floats) -> Floats:
        """Return the distances from evenly spread tracks to all others, as (features, pairs)."""
        step = ceil(len(points) ** 2 / MOST_PAIRS)
        return np.hstack(
            [
                np.delete(self._ratios(points[row], points), row, axis=1)
                for row in range(0, len(points), step)
            ]
        )


class GaertnerMfcc(Gaertner):
    name = "gaertner-mfcc"
    about = "Gärtner et al. 2007: MFCCs alone"
    features = ("mfcc",)


class GaertnerMflc(Gaertner):
    name = "gaertner-mflc"
    about = "Gärtner et al. 2007: MFLCs alone, a transform learned from your collection"
    features = ("mflc",)


def _gaussians(summaries: Floats, feature: str) -> Gaussians:
    return unpack(summaries, "mel" if feature in ("mfcc", "mflc") else feature)


def _transform(summaries: Floats, feature: str) -> Array:
    """Return the matrix that takes a frame to the feature's coefficients."""
    if feature == "mfcc":
        return dct_matrix(MEL_BANDS, DIMENSIONS[feature] + 1)[:, 1:]
    return _gaussians(summaries, feature).lda(DIMENSIONS[feature])[1]


def _normalisations(pairs: Floats) -> dict[str, Array]:
    """Measure the spread of distances, given as (features, pairs). One track has no pairs."""
    size = len(pairs)
    spread = covariance(pairs.T.astype(np.float64)) if pairs.size else np.zeros((size, size))
    deviations = np.sqrt(spread.diagonal())
    deviations[deviations < LEAST_DEVIATION] = 1
    normalised = spread / np.outer(deviations, deviations)
    # A little over 1, so that no subset of features has a deviation of zero in a tiny library.
    np.fill_diagonal(normalised, 1 + LEAST_DEVIATION**2)
    return {
        "deviations": deviations.astype(np.float32),
        "feature_covariance": normalised.astype(np.float32),
    }
