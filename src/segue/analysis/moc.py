"""Schnitzer 2003, Master of Celebration: a mixture of Gaussians over a whole track's MFCCs."""

import hashlib
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.analysis.dsp.replaygain import RATE, ReplayGain
from segue.analysis.dsp.spectrum import c0_shift, constant, mfccs, to_16_bits
from segue.analysis.methods import Description, Fit, Floats, Method, Sound
from segue.errors import AudioError


class Moc(Method):
    """MoC with three Gaussians a track.

    A summary is a model, and a point is that model followed by its P(a,a).
    """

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
        return _distances(model, point[-1], models, points[:, -1])

    def report(self, summary: NDArray[Any], path: Path) -> str:
        return _analysis_file(self._models(summary), str(path), _md5(path))

    def _models(self, summaries: Floats) -> Floats:
        return summaries.reshape(*summaries.shape[:-1], max(self.sizes), WIDTH)


class MocAuto(Moc):
    """MoC with as many Gaussians as suit each track."""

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


# Section 2.2: from sound to MFCCs, in one pass over the track.

WINDOW = 2048
HOP = WINDOW // 2
COEFFICIENTS = 8
LONGEST_PAUSE = 10 * RATE
FEWEST_FRAMES = (RATE - WINDOW) // HOP + 1
"""As many as there are in one second."""


class Timbre(NamedTuple):
    frames: Floats
    """MFCCs at the level of the recording, as (frames, coefficients)."""

    gain: float
    """ReplayGain in dB."""

    def normalised(self) -> Floats:
        """Return the MFCCs that the track has once its gain is applied."""
        frames = self.frames.copy()
        frames[:, 0] += c0_shift(self.gain)
        return frames


def listen(sound: Sound) -> Timbre:
    """Return the MFCCs and the gain of a whole track, which is known only at its end.

    The gain only moves c0, so one pass is enough.
    """
    meter, audible = ReplayGain(), False

    def pieces() -> Iterator[Floats]:
        nonlocal audible
        for samples in _without_long_silences(map(to_16_bits, sound.stream(RATE))):
            meter.add(samples)
            audible = audible or bool(samples.any())
            yield samples

    parts = list(mfccs(pieces(), rate=RATE, size=WINDOW, hop=HOP, kept=COEFFICIENTS))
    if not audible and sound.duration >= 1:
        raise AudioError("it is silent")
    if sum(map(len, parts)) < FEWEST_FRAMES:
        raise AudioError("it holds less than a second of audio")
    return Timbre(np.concatenate(parts), meter.gain())


def _without_long_silences(pieces: Iterable[Floats]) -> Iterator[Floats]:
    """Leave out long digital silences, as before a hidden track: they would take over a model."""
    zeros = 0
    for samples in pieces:
        sounding = samples != 0
        if not sounding.any():
            zeros += len(samples)
            continue
        first, end = int(sounding.argmax()), len(samples) - int(sounding[::-1].argmax())
        pause = zeros + first if zeros + first <= LONGEST_PAUSE else 0
        yield np.concatenate([np.zeros(pause, np.float32), samples[first:end]])
        zeros = len(samples) - end
    if 0 < zeros <= LONGEST_PAUSE:
        yield np.zeros(zeros, np.float32)


# Section 2.2: a track's mixture of diagonal Gaussians.
# A model is one row for each Gaussian: its variances, its means, then its prior. Rows that only pad
# a model to a fixed length come last, and have a prior of zero.

VARIANCES = slice(0, COEFFICIENTS)
MEANS = slice(COEFFICIENTS, 2 * COEFFICIENTS)
PRIOR = 2 * COEFFICIENTS
WIDTH = PRIOR + 1

MOST_ITERATIONS = 800
TOLERANCE = 1e-5
"""EM stops when the mean log density of a frame gains less than this."""

VARIANCE_FLOOR = 1e-3
"""Added to every variance, since a Gaussian can settle on identical frames of silence."""


def fit_mixture(frames: Floats, sizes: Sequence[int]) -> Floats:
    """Fit each number of Gaussians, and return the model of lowest BIC (Schwarz 1978).

    The fit is by expectation-maximisation (Dempster et al. 1977), starting from k-means.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    rows = frames.astype(np.float64)
    with warnings.catch_warnings():
        # Reaching the last iteration, or finding fewer distinct frames than Gaussians, is allowed.
        warnings.simplefilter("ignore", ConvergenceWarning)
        candidates = [
            GaussianMixture(
                size,
                covariance_type="diag",
                tol=TOLERANCE,
                reg_covar=VARIANCE_FLOOR,
                max_iter=MOST_ITERATIONS,
                random_state=0,
            ).fit(rows)
            for size in sizes
        ]
    best = min(candidates, key=lambda mixture: mixture.bic(rows))
    found = np.column_stack([best.covariances_, best.means_, best.weights_])
    model = np.zeros((max(sizes), WIDTH), np.float32)
    model[:, VARIANCES] = 1
    model[: len(found)] = found[np.argsort(best.weights_, kind="stable")]
    return model


def _analysis_file(model: Floats, name: str, md5: str) -> str:
    """Return a model as the paper's analysis files hold it."""
    model = model[model[:, PRIOR] > 0]
    lines = [name, f"GMM: Mixture-Models {len(model)} Gauss-Dimensions {COEFFICIENTS}"]
    lines.append(f"MD5: {md5}")
    for title, rows, style in [
        ("Covariances", model[:, VARIANCES], ".3f"),
        ("Means", model[:, MEANS], ".3f"),
        ("Priors", model[:, PRIOR:], ".10g"),
    ]:
        lines.append(f"{title}:")
        for number, row in enumerate(rows):
            lines.append(f"Model {number}: " + " ".join(format(value, style) for value in row))
    return "\n".join(lines)


# Section 2.3: the distance between two mixtures, by sampling (equation 1).
# This is Monte Carlo cross-likelihood, after Aucouturier and Pachet 2002.
# Every model draws its samples from the same standard normal numbers z, as mean + deviation · z.
# The log density of such a sample under a Gaussian is a quadratic in z, so one small matrix product
# gives it, and the samples themselves need not be formed or stored.

SAMPLES = 2000
LEAST_LIKELIHOOD = 1e-3
"""The least that |P(a,a)| counts as, for each sample: a mean of log densities can cross zero."""

PAIRS = 512
"""Pairs of models whose quadratics are held at a time."""

DENSITIES = 100_000
"""Densities held at a time: few enough for the processor's cache."""


def normals() -> Floats:
    """Return z, as (coefficients, samples). NumPy promises never to change this generator."""
    return constant(np.random.RandomState(0).standard_normal((COEFFICIENTS, SAMPLES)))


def _distances(model: Floats, own: float, models: Floats, their_own: Floats) -> Floats:
    """Return D(a,b) from one model a, with P(a,a), to many models b, each with P(b,b)."""
    forward = _relative_error(likelihoods(model[None], models), np.float32(own))
    backward = _relative_error(likelihoods(models, model[None]), their_own)
    return (forward + backward) / np.float32(2)


def likelihoods(scorers: Floats, sources: Floats) -> Floats:
    """Return P(a,b) / SAMPLES, pair by pair: the mean log density under a of b's samples.

    Both arrays are (models, Gaussians, width), and either may hold one model for every pair.
    """
    scorers, sources = np.broadcast_arrays(scorers, sources)
    result = np.empty(len(scorers), np.float32)
    for first in range(0, len(result), PAIRS):
        chunk = slice(first, first + PAIRS)
        quadratics = _quadratics(scorers[chunk], sources[chunk])
        result[chunk] = _mean_log_densities(quadratics, _sample_runs(sources[chunk]))
    return result


def _relative_error(likelihood: Floats, own: Floats | np.float32) -> Floats:
    """Return |1 − likelihood / own|."""
    result: Floats = np.abs(own - likelihood) / np.maximum(np.abs(own), LEAST_LIKELIHOOD)
    return result


def _sample_runs(models: Floats) -> list[list[int]]:
    """Give each Gaussian a run of samples in proportion to its prior; return where each ends."""
    totals = models[..., PRIOR].cumsum(axis=-1)
    ends: list[list[int]] = np.rint(totals / totals[:, -1:] * SAMPLES).astype(int).tolist()
    return ends


def _quadratics(scorers: Floats, sources: Floats) -> Floats:
    """Return the factors of z², z and 1 in log(prior · density), as (pairs, source, scorer, ·)."""
    scorers, sources = scorers[:, None], sources[:, :, None]
    precisions = 1 / scorers[..., VARIANCES]
    offsets = sources[..., MEANS] - scorers[..., MEANS]
    priors = scorers[..., PRIOR]
    # Padding gets a finite stand-in for log 0, which a matrix product could turn into NaN.
    log_peaks = np.log(priors, out=np.full_like(priors, -1e30), where=priors > 0)
    log_peaks += np.log(precisions / (2 * np.pi)).sum(axis=-1) / 2
    return np.concatenate(
        [
            precisions * sources[..., VARIANCES] / -2,
            -precisions * offsets * np.sqrt(sources[..., VARIANCES]),
            (log_peaks - (precisions * offsets * offsets).sum(axis=-1) / 2)[..., None],
        ],
        axis=-1,
    )


def _mean_log_densities(quadratics: Floats, runs: list[list[int]]) -> Floats:
    step = DENSITIES // (quadratics.shape[2] * SAMPLES)
    sums = []
    for first in range(0, len(runs), step):
        logs = _log_densities(quadratics[first : first + step], runs[first : first + step])
        peaks = logs.max(axis=1)
        logs -= peaks[:, None]
        peaks += np.log(np.exp(logs, out=logs).sum(axis=1))
        sums.append(peaks.sum(axis=1))
    means: Floats = np.concatenate(sums) / SAMPLES
    return means


def _log_densities(quadratics: Floats, runs: list[list[int]]) -> Floats:
    """Return log(prior · density) as (pairs, scorer's Gaussians, samples)."""
    logs, powers = np.empty((len(runs), quadratics.shape[2], SAMPLES), np.float32), _powers()
    # Pairs with the same source, which is half of a query, take one call for them all.
    together = runs.count(runs[0]) == len(runs)
    for pairs, ends in [(slice(None), runs[0])] if together else enumerate(runs):
        start = 0
        for source, end in enumerate(ends):
            if end > start:
                np.matmul(
                    quadratics[pairs, source], powers[:, start:end], logs[pairs, :, start:end]
                )
            start = end
    return logs


@cache
def _powers() -> Floats:
    return constant(np.vstack([normals() ** 2, normals(), np.ones(SAMPLES)]))
