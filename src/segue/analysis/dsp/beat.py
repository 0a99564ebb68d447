"""The beat, from the autocorrelation of an onset strength. `rate` is in lags a second."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from segue.analysis.dsp.spectrum import Floats, constant

TEMPOS = np.geomspace(50, 220, 400)
"""In beats a minute."""

PREFERRED = 120
"""People tap most readily near this tempo (van Noorden and Moelants 1999)."""

METRE = (0.5, 0.5, 1, 2, 4)
"""Lags in beats. The half counts twice, since music mostly moves faster than its beat."""


def likeliest_tempo(correlations: Floats, rate: float) -> float:
    """Return the one of the TEMPOS at which people would tap, supposing that there is a beat.

    An autocorrelation also peaks at half the tempo, and a spectrum at twice it, so the two are
    multiplied (Peeters 2007), and weighted by a preference that is log-normal (Ellis 2007).
    """
    metre, beat = (recurrence(correlations, rate, beats) for beats in (METRE, (1,)))
    spectrum = correlations @ _cosines(len(correlations), rate)
    preference = np.exp(-0.5 * np.log2(TEMPOS / PREFERRED) ** 2)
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
