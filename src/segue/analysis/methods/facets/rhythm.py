"""Rhythm: at which rates the music moves, and how exactly it repeats."""

from itertools import pairwise

import numpy as np

from segue.analysis.dsp.beat import at_lags, likeliest_tempo
from segue.analysis.dsp.series import autocorrelation, averages, change, mean, modulation, pooled
from segue.analysis.dsp.spectrum import constant, triangles
from segue.analysis.methods.contract import Floats
from segue.analysis.methods.facets.excerpts import EXCERPTS
from segue.analysis.methods.facets.spectra import (
    MEL_RATE,
    ONSET_LAGS,
    ONSET_RATE,
    PITCH_RATE,
    Spectra,
)

SPANS = (0.1, 0.25, 0.5, 1, 2, 4)
"""Lags in seconds, from the subdivisions of a beat to a bar or two."""

LAGS = int(SPANS[-1] * MEL_RATE)
PERIODS = triangles(np.arange(LAGS) / MEL_RATE, np.geomspace(0.1, 2.5, 26))

BEATS = constant([1 / 4, 1 / 3, 1 / 2, 2 / 3, 3 / 4, 1, 3 / 2, 2, 3, 4])


def fluctuation_pattern(spectra: Spectra) -> list[Floats]:
    """The modulation spectrum of the amplitude in each band (after Pampalk et al. 2002)."""
    amplitude = pooled(np.exp(spectra.mel / 2), 8)
    amplitude /= mean(amplitude)[..., None]
    return [np.log(modulation(amplitude, MEL_RATE, 10) + 2e-3)]


def pitch_modulation(spectra: Spectra) -> list[Floats]:
    """The modulation spectrum of the pitch cepstrum, from whole registers down to semitones."""
    power = modulation(spectra.pitch_cepstrum, PITCH_RATE, 5)
    return [np.log(averages(0, 2, 5, 10, 16, 24, 34, 46, 58, 72) @ power + 2e-4)]


def onset_autocorrelation(spectra: Spectra) -> list[Floats]:
    """The periodicity of the onset strength in each band, which is spectral flux (Ellis 2007)."""
    onsets = pooled(change(spectra.mel, 1).clip(0, np.inf), 4)
    correlations = autocorrelation(onsets, averages(0, 1, 2, 3, 4), LAGS)
    return [*_peaks(correlations, MEL_RATE), correlations.mean(axis=1) @ PERIODS]


def metrical_profile(spectra: Spectra) -> list[Floats]:
    """How the onsets of each register recur at parts and multiples of the beat, whatever the tempo.

    It tells straight time from swing, and three from four (after Peeters 2011).
    """
    beat = 60 * ONSET_RATE / tempo_of(spectra)
    return [spectra.periodicity @ at_lags(ONSET_LAGS, beat * BEATS)]


def tempo_of(spectra: Spectra) -> float:
    """Return the tempo that suits all the excerpts best, whether or not they have a beat."""
    return likeliest_tempo(spectra.periodicity[:EXCERPTS].mean(axis=(0, 1)), ONSET_RATE)


def self_similarity(spectra: Spectra) -> list[Floats]:
    """How exactly the timbre and the notes come round again: loops do, players do not.

    This is self-similarity by lag, as in the beat spectrum (Foote and Uchihashi 2001).
    """
    timbre = autocorrelation(spectra.mfcc, averages(0, 1, 4, 10, 20), LAGS)
    notes = autocorrelation(
        spectra.pitch_cepstrum, averages(0, 8, 24, 72), int(SPANS[-1] * PITCH_RATE)
    )
    return _peaks(timbre, MEL_RATE) + _peaks(notes, PITCH_RATE)


def _peaks(correlations: Floats, rate: float) -> list[Floats]:
    spans = [correlations[..., round(a * rate) : round(b * rate) + 1] for a, b in pairwise(SPANS)]
    return [extreme(axis=-1) for span in spans for extreme in (span.max, span.min)]
