"""Statistics of series, such as the level of a band over time, and the beat in one.

Time is the last axis.
"""

from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from segue.analysis.dsp.spectrum import constant, triangles
from segue.analysis.methods import Floats


def mean(series: Floats) -> Floats:
    """Return the mean of each series. On short ones, a product is much faster than np.mean."""
    result: Floats = series @ np.full(series.shape[-1], 1 / series.shape[-1], np.float32)
    return result


def centred(series: Floats) -> Floats:
    """Remove the mean of each series."""
    result: Floats = series - mean(series)[..., None]
    return result


def deviation(series: Floats) -> Floats:
    """Return the standard deviation of each series."""
    offsets = centred(series)
    return np.sqrt(mean_product(offsets, offsets))


def mean_product(a: Floats, b: Floats) -> Floats:
    """Return the mean of a × b, without storing the products."""
    result: Floats = np.vecdot(a, b) / np.float32(a.shape[-1])
    return result


def lagged_product(series: Floats, lag: int) -> Floats:
    """Return the mean product of values `lag` steps apart, or of the first and last if nearer."""
    lag = min(lag, series.shape[-1] - 1)
    return mean_product(series[..., lag:], series[..., :-lag])


def change(series: Floats, lag: int) -> Floats:
    """Return the differences over `lag` steps, or from first to last if the series is shorter."""
    lag = min(lag, series.shape[-1] - 1)
    return series[..., lag:] - series[..., :-lag]


@cache
def averages(*edges: int) -> Floats:
    """Return the matrix that averages the rows from each edge to the next, as (groups, rows)."""
    rows = np.arange(edges[-1])
    return constant([((rows >= a) & (rows < b)) / (b - a) for a, b in pairwise(edges)])


def pooled(series: Floats, groups: int) -> Floats:
    """Average (..., rows, time) in equal groups of neighbouring rows."""
    rows = series.shape[-2]
    return averages(*range(0, rows + 1, rows // groups)) @ series


def modulation(series: Floats, rate: float, bands: int, lowest: float = 0.2) -> Floats:
    """Return the modulation spectrum of each series, in log-spaced bands from `lowest` Hz.

    `rate` is in steps a second. White noise gives its variance in every band.
    """
    taper, filters = _modulation_filters(series.shape[-1], rate, bands, lowest)
    return _power(centred(series) * taper, 2 * len(filters) - 2) @ filters


def autocorrelation(series: Floats, groups: Floats, lags: int) -> Floats:
    """Return how well groups of rows match themselves 0 to `lags` − 1 steps later, from 1 at lag 0.

    `series` is (..., rows, time) and `groups` is (groups, rows). Lags past the end give 0.
    """
    length = series.shape[-1]
    size = _fast_size(length + lags)
    sums = np.fft.irfft(groups @ _power(centred(series), size), size)[..., :lags]
    # Few pairs overlap at long lags: dividing by their true number would only magnify noise.
    means = sums / np.maximum(length - np.arange(lags, dtype=np.float32), length / 4)
    result: Floats = means / (means[..., :1] + 1e-9)
    return result


def _power(series: Floats, size: int) -> Floats:
    padded = np.zeros((*series.shape[:-1], size), np.float32)
    padded[..., : series.shape[-1]] = series  # NumPy's own padding turns off its SIMD transform.
    result: Floats = np.square(np.abs(np.fft.rfft(padded, norm="ortho")))
    return result


def _fast_size(least: int) -> int:
    """Return the next length that is a power of two times 2, 6 or 10."""
    return min(odd << ((least - 1) // odd).bit_length() for odd in (2, 6, 10))


@lru_cache(maxsize=32)
def _modulation_filters(length: int, rate: float, bands: int, low: float) -> tuple[Floats, Floats]:
    size = _fast_size(max(length, round(1.5 * rate / low)))
    taper = np.sqrt(np.hanning(length + 2)[1:-1])
    filters = triangles(np.fft.rfftfreq(size, 1 / rate), np.geomspace(low, 0.6 * rate, bands + 2))
    return constant(taper * np.sqrt(size / (taper @ taper))), constant(filters / filters.sum(0))


# The beat, from the autocorrelation of an onset strength. `rate` is in lags a second.

TEMPOS = np.geomspace(50, 220, 400)
"""In beats a minute."""

_PREFERRED = 120
"""People tap most readily near this tempo (van Noorden and Moelants 1999)."""

_METRE = (0.5, 0.5, 1, 2, 4)
"""Lags in beats. The half counts twice, since music mostly moves faster than its beat."""


def likeliest_tempo(correlations: Floats, rate: float) -> float:
    """Return the one of the TEMPOS at which people would tap, supposing that there is a beat.

    An autocorrelation also peaks at half the tempo, and a spectrum at twice it, so the two are
    multiplied (Peeters 2007), and weighted by a preference that is log-normal (Ellis 2007).
    """
    metre, beat = (recurrence(correlations, rate, beats) for beats in (_METRE, (1,)))
    spectrum = correlations @ _cosines(len(correlations), rate)
    preference = np.exp(-0.5 * np.log2(TEMPOS / _PREFERRED) ** 2)
    # A bar that recurs is not enough: slow clicks have no beat between them.
    support = np.minimum(metre, 4 * beat.clip(0) + 0.1 * metre)
    return float(TEMPOS[np.argmax(support * spectrum.clip(1e-3) ** 0.25 * preference)])


def recurrence(correlations: Floats, rate: float, beats: tuple[float, ...]) -> Floats:
    """Return the mean correlation at these numbers of beats, for each of the TEMPOS."""
    result: Floats = correlations @ _combs(len(correlations), rate, beats)
    return result


def at_lags(lags: int, wanted: ArrayLike) -> Floats:
    """Return the matrix that interpolates a series at the wanted lags, with 0 past its end."""
    return constant((1 - np.abs(np.arange(lags)[:, None] - np.asarray(wanted))).clip(0))


@cache
def _combs(lags: int, rate: float, beats: tuple[float, ...]) -> Floats:
    return constant(np.mean([at_lags(lags, count * 60 * rate / TEMPOS) for count in beats], axis=0))


@cache
def _cosines(lags: int, rate: float) -> Floats:
    """Return the matrix from an autocorrelation to its power at the TEMPOS (Blackman and Tukey)."""
    steps = np.arange(lags)[:, None]
    taper = np.cos(np.pi / 2 * steps / lags) ** 2
    return constant(taper * np.cos(2 * np.pi * steps / rate * TEMPOS / 60))
