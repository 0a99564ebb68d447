"""Whether anything happens in a track, and whether it happens regularly."""

import numpy as np

from segue.dsp.beat import recurrence
from segue.dsp.series import autocorrelation, averages, deviation, pooled
from segue.dsp.spectrum import frames, hann
from segue.methods.facets.excerpts import SECONDS
from segue.methods.facets.spectra import ONSET_LAGS, ONSET_RATE, Spectra

HALF_BEATS = (0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4)

CHANCE = 0.055
"""The recurrence that onsets at random times seldom exceed, in three excerpts of SECONDS."""

FLUTTER = 0.007
"""Steady noise, and the partials of a held chord that beat together, vary the onsets less."""


def activity(spectra: Spectra) -> float:
    """Return how much the onset strength varies at the pace of notes, in units of FLUTTER."""
    smoothed = frames(pooled(spectra.onsets, 1), 16, 2) @ hann(16) / hann(16).sum()
    return float(deviation(smoothed).mean() / FLUTTER)


def pulse_clarity(spectra: Spectra) -> float:
    """Return how well onsets recur at the best tempo (after Lartillot et al. 2008), over CHANCE."""
    onsets = pooled(spectra.onsets, 1)
    correlations = autocorrelation(onsets, averages(0, 1), ONSET_LAGS).mean(axis=(0, 1))
    best = recurrence(correlations, ONSET_RATE, HALF_BEATS).max()
    # Chance correlations fall with the root of the time heard. The shortest excerpts overlap.
    length = onsets.shape[-1] / ONSET_RATE / SECONDS
    return float(best / CHANCE * min(length, np.sqrt(length)))
