"""Section 2.3: the distance between two mixtures, by sampling (equation 1).

This is Monte Carlo cross-likelihood, after Aucouturier and Pachet 2002.

Every model draws its samples from the same standard normal numbers z, as mean + deviation · z.
The log density of such a sample under a Gaussian is a quadratic in z, so one small matrix product
gives it, and the samples themselves need not be formed or stored.
"""

from functools import cache

import numpy as np

from segue.analysis.dsp.spectrum import constant
from segue.analysis.methods.contract import Floats
from segue.analysis.methods.moc.mixture import MEANS, PRIOR, VARIANCES
from segue.analysis.methods.moc.timbre import COEFFICIENTS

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


def distances(model: Floats, own: float, models: Floats, their_own: Floats) -> Floats:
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
