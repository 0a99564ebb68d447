"""Whether a track is someone talking, by cues after Scheirer and Slaney (1997)."""

import numpy as np

from segue.analysis.dsp.series import averages, change
from segue.analysis.methods.contract import Floats
from segue.analysis.methods.facets.spectra import Spectra

NEEDED = 1.5
"""The evidence that gives a score of one half. No cue gives more than 1, so none decides alone."""


def speech(spectra: Spectra, pulse_clarity: float) -> float:
    """Return a score from 0 to 1."""
    evidence = sum(min(1, cue) for cue in _cues(spectra, pulse_clarity))
    return float(1 + np.tanh(evidence - NEEDED)) / 2


def _cues(spectra: Spectra, pulse_clarity: float) -> list[float]:
    """Return the evidence of each cue: above 0 for speech, and below for music."""
    power = np.exp(spectra.mel).mean(axis=1)
    return [
        # Speech has no beat, unlike rap.
        _steps(pulse_clarity, neutral=0.8, factor=0.6),
        # Each syllable has another spectrum.
        _steps(_articulation(spectra), neutral=6, factor=1.25),
        # Its pitch glides, unlike that of most instruments,
        _steps(_glide(spectra, power), neutral=0.17, factor=1.3),
        # and is not held, unlike that of song.
        (0.42 - spectra.partials.hold()) / 0.1,
        # It pauses. Noise or a compressor fills the pauses, so their lack says little.
        max(-1, _steps(_level_spread(power), neutral=14, factor=2)),
    ]


def _articulation(spectra: Spectra) -> float:
    """Return how far the outline of the spectrum moves in 128 ms, about half a syllable."""
    moves = np.linalg.norm(change(spectra.mfcc[:, 1:8], 4), axis=1)
    return float(np.median(moves.mean(axis=1)))


def _glide(spectra: Spectra, power: Floats) -> float:
    """Return the root mean square of the glide below 2.2 kHz, where there is sound."""
    glide = (averages(0, 6) @ spectra.partials.glide[:, :6])[:, 0]
    return float(np.sqrt(np.average(np.square(glide), weights=np.sqrt(power[:, 1:]))))


def _level_spread(power: Floats) -> float:
    """Return the decibels from the 15th percentile of the level to the 85th."""
    low, high = np.quantile(10 * np.log10(power), [0.15, 0.85], axis=1)
    return float(np.median(high - low))


def _steps(value: float, neutral: float, factor: float) -> float:
    """Return how many times the neutral value must be multiplied by the factor to give this one."""
    return float(np.log(max(value, 1e-6) / neutral) / np.log(factor))
