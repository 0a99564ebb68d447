"""Gärtner, Kraft and Schaaf 2007: one Gaussian for each of several features of the spectrum.

Each of the paper's three feature sets is a method.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.analysis.dsp.linear import Array, covariance, discriminants, log_determinants
from segue.analysis.dsp.spectrum import (
    ROUNDING_POWER,
    BandShapes,
    band_shapes,
    constant,
    dct_matrix,
    magnitudes,
    mel_filters,
    to_16_bits,
)
from segue.analysis.methods import Description, Fit, Floats, Method, Sound
from segue.errors import AudioError

RATE = 16000
SECONDS = 30
WINDOW = constant(np.hamming(256))
HOP = 160
MEL_BANDS = 40
SUB_BANDS = 16

SIZES = {"mel": MEL_BANDS} | dict.fromkeys(BandShapes._fields, SUB_BANDS)
"""The width of each kind of frame, in the order in which they are stored."""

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
"""How many coefficients of each feature are kept."""

MOST_PAIRS = 250_000
"""How many pairs the deviations are measured on. Up to 500 tracks, that is every pair."""

LEAST_DEVIATION = 1e-3
"""Distances that vary less than this differ by rounding alone, and are left unscaled."""

# These keep the covariance of a steady tone invertible, and are far too small to affect music.
VARIANCE_FLOOR = 1e-6
LEAST_VARIANCE = 1e-9

_LENGTHS = [size + size * (size + 1) // 2 for size in SIZES.values()]
_STARTS = dict(zip(SIZES, accumulate(_LENGTHS, initial=0), strict=False))

LOADING = 1e-4
"""Diagonal loading: the share added to each variance, lest elimination in float32 break down."""

CHUNK = 1024
"""Tracks compared at a time: few enough for the processor's cache."""


class Gaertner(Method):
    """The paper's feature set FULL, with the normalisations of section 3.2.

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


def _gaussians(summaries: Floats, feature: str) -> "Gaussians":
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


# Section 2.3: from sound to the frames of every feature, before any transform.


def middle(sound: Sound) -> Floats:
    """Return the middle 30 s, or all of a shorter track, in 16 bits.

    If that is mostly digital silence, the first 30 s of sound take its place.
    """
    samples = _read(sound, (sound.duration - SECONDS) / 2)
    if len(samples) < RATE:
        raise AudioError("it holds less than a second of audio")
    if np.count_nonzero(samples) < len(samples) / 2 and sound.duration > SECONDS:
        samples = max(samples, _read(sound, _first_sound(sound)), key=np.count_nonzero)
    if not samples.any():
        raise AudioError("it is silent")
    return samples


def _read(sound: Sound, start: float) -> Floats:
    return to_16_bits(sound.read(max(0, start), SECONDS, RATE))


def _first_sound(sound: Sound) -> float:
    played = 0
    for samples in map(to_16_bits, sound.stream(RATE)):
        if samples.any():
            return (played + int(np.flatnonzero(samples)[0])) / RATE
        played += len(samples)
    return 0


def feature_frames(samples: Floats) -> dict[str, Floats]:
    """Return the log mel spectrum and the eight side features, each as (frames, size)."""
    # Digital silence counts as the noise of rounding, so every logarithm and ratio is finite.
    power = magnitudes(samples, WINDOW, HOP) ** 2 + ROUNDING_POWER * (WINDOW @ WINDOW)
    mel = np.log(power @ mel_filters(RATE, len(WINDOW), MEL_BANDS, 0, RATE / 2))
    return {"mel": mel} | band_shapes(power[:, 1:], bands=SUB_BANDS)._asdict()


# One Gaussian for each kind of frame: how a track's are stored, and the LDA between tracks.
# A linear transform of the frames is a linear transform of their Gaussian, so no frame is kept. A
# covariance is stored as its Cholesky factor, which stays positive definite when rounded.


class Gaussians(NamedTuple):
    """The Gaussians of one kind of frame, one for each track."""

    means: Array
    roots: Array
    """Upper triangular, with covariance = root' · root."""

    def covariances(self, transform: Array) -> Array:
        """Return the covariances of frames · transform."""
        roots = self.roots @ transform
        result: Array = roots.mT @ roots
        return result

    def lda(self, kept: int) -> tuple[Array, Array]:
        """Return the largest eigenvalues of total over within-track covariance, and their axes.

        Each track is a class, and all classes weigh the same. On log mel bands, this takes the
        place of the MFCCs' cosine transform (Eisele et al. 1996).
        """
        stacked = self.roots.reshape(-1, self.roots.shape[-1])
        within = stacked.T @ stacked / len(self.roots)
        return discriminants(within + covariance(self.means), within, kept)


def summarise(frames: Mapping[str, Floats]) -> Floats:
    """Estimate a track's Gaussians, and lay them out in one flat array."""
    parts = []
    for kind, size in SIZES.items():
        rows = frames[kind].astype(np.float64)
        spread = covariance(rows)
        spread = spread + np.diag(LEAST_VARIANCE * spread.diagonal() + VARIANCE_FLOOR)
        root = np.linalg.cholesky(spread, upper=True)
        parts += [rows.mean(axis=0), root[np.triu_indices(size)]]
    return np.concatenate(parts, dtype=np.float32)


def unpack(summaries: Floats, kind: str) -> Gaussians:
    """Return the Gaussians of one kind of frame from rows made by `summarise`."""
    size, values = SIZES[kind], summaries[:, _STARTS[kind] :]
    rows, columns = np.triu_indices(size)
    roots = np.zeros((len(summaries), size, size))
    roots[:, rows, columns] = values[:, size : size + len(rows)]
    return Gaussians(values[:, :size].astype(np.float64), roots)


# Section 3.1: the likelihood ratio test between Gaussians that are taken to share a mean.
#     d(A, B) = log |A/2 + B/2| − log |A| / 2 − log |B| / 2    (after Gish et al. 1991)
# A model holds a track's own terms of that: the upper triangle of A/2, then log |A| / 2.


def models(covariances: Array) -> Floats:
    """Turn covariances, of shape (tracks, size, size), into one model a row."""
    rows, columns = np.triu_indices(covariances.shape[-1])
    triangles = (covariances[:, rows, columns] * (1 + LOADING * (rows == columns))).astype("f4")
    return np.column_stack([triangles / 2, log_determinants(triangles.T.copy()) / 2])


def likelihood_ratios(point: Floats, points: Floats, sizes: Sequence[int]) -> Floats:
    """Return d as (features, points). A point is one model for each of `sizes`, end to end."""
    result = np.empty((len(sizes), len(points)), np.float32)
    for first in range(0, len(points), CHUNK):
        sums = np.add(points[first : first + CHUNK].T, point[:, None], order="C")
        start = 0
        for row, size in zip(result, sizes, strict=True):
            end = start + size * (size + 1) // 2
            row[first : first + CHUNK] = log_determinants(sums[start:end]) - sums[end]
            start = end + 1
    return np.maximum(result, 0, out=result)
