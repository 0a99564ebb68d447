"""Whether anything happens in a track, and whether it happens regularly."""

import numpy as np

from segue.analysis.dsp.beat import recurrence
from segue.analysis.dsp.series import autocorrelation, averages, change, deviation, pooled
from segue.analysis.dsp.spectrum import frames, hann
from segue.analysis.methods.facets.excerpts import SECONDS
from segue.analysis.methods.facets.spectra import ONSET_LAGS, ONSET_RATE, Spectra

HALF_BEATS = (0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4)

CHANCE = 0.06
"""The recurrence that onsets at random times seldom exceed, in three excerpts of SECONDS."""

FLUTTER = 0.007
"""Steady noise varies the onsets less than this."""

HELD = 0.85
"""Above this hold lie chords, whose partials beat together and so flutter half as much again."""


def activity(spectra: Spectra) -> float:
    """Return how much the onset strength varies at the pace of notes, in units of FLUTTER."""
    smoothed = frames(pooled(spectra.onsets, 1), 16, 2) @ hann(16) / hann(16).sum()
    flutter = 1.5 * FLUTTER if spectra.partials.hold() > HELD else FLUTTER
    # Changes within 160 ms, so that a slow swell does not count.
    return float(deviation(change(smoothed, 8)).mean() / np.sqrt(2) / flutter)


def pulse_clarity(spectra: Spectra) -> float:
    """Return how well onsets recur at the best tempo (after Lartillot et al. 2008), over CHANCE."""
    onsets = pooled(spectra.onsets, 1)
    correlations = autocorrelation(onsets, averages(0, 1), ONSET_LAGS).mean(axis=(0, 1))
    by_tempo = recurrence(correlations, ONSET_RATE, HALF_BEATS)
    # A crescendo correlates at every tempo.
    best = by_tempo.max() - max(0, by_tempo.mean())
    # Chance correlations fall with the root of the time heard. The shortest excerpts overlap.
    length = onsets.shape[-1] / ONSET_RATE / SECONDS
    return float(best / CHANCE * min(length, np.sqrt(length)))
