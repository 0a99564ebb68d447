"""Rhythm: at which rates the music moves, and how exactly it repeats."""

from itertools import pairwise

import numpy as np

from segue.dsp.series import autocorrelation, averages, change, mean, modulation, pooled
from segue.dsp.spectrum import triangles
from segue.methods.contract import Floats
from segue.methods.facets.spectra import FAST, SLOW, Spectra

SPANS = (0.1, 0.25, 0.5, 1, 2, 4)
"""Lags in seconds, from the subdivisions of a beat to a bar or two."""

LAGS = int(SPANS[-1] * FAST)
PERIODS = triangles(np.arange(LAGS) / FAST, np.geomspace(0.1, 2.5, 26))


def swing(spectra: Spectra) -> list[Floats]:
    """The modulation spectrum of the amplitude in each band."""
    amplitude = pooled(np.exp(spectra.mel / 2), 8)
    amplitude /= mean(amplitude)[..., None]
    return [np.log(modulation(amplitude, FAST, 10) + 2e-3)]


def pace(spectra: Spectra) -> list[Floats]:
    """How fast the notes change, from whole registers down to single semitones."""
    swings = modulation(spectra.voicing, SLOW, 5)
    return [np.log(averages(0, 2, 5, 10, 16, 24, 34, 46, 58, 72) @ swings + 2e-4)]


def pulse(spectra: Spectra) -> list[Floats]:
    """How regular the onsets are in each band, and at which periods they return."""
    onsets = pooled(change(spectra.mel, 1).clip(0, np.inf), 4)
    matches = autocorrelation(onsets, averages(0, 1, 2, 3, 4), LAGS)
    return [*_peaks(matches, FAST), matches.mean(axis=1) @ PERIODS]


def repetition(spectra: Spectra) -> list[Floats]:
    """How exactly the timbre and the notes come round again: loops do, players do not."""
    timbre = autocorrelation(spectra.mfcc, averages(0, 1, 4, 10, 20), LAGS)
    notes = autocorrelation(spectra.voicing, averages(0, 8, 24, 72), int(SPANS[-1] * SLOW))
    return _peaks(timbre, FAST) + _peaks(notes, SLOW)


def _peaks(matches: Floats, rate: float) -> list[Floats]:
    spans = [matches[..., round(a * rate) : round(b * rate) + 1] for a, b in pairwise(SPANS)]
    return [extreme(axis=-1) for span in spans for extreme in (span.max, span.min)]
