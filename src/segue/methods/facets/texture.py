"""Texture: how smooth, grainy, struck or sustained the sound is in each register."""

import numpy as np

from segue.dsp.series import averages, change, mean, mean_product, modulation
from segue.dsp.spectrum import dct_matrix
from segue.methods.contract import Floats
from segue.methods.facets.spectra import MEL_RATE, PITCH_RATE, Spectra


def mel_modulation(spectra: Spectra) -> list[Floats]:
    """Spectro-temporal modulation of the low, middle and high mel bands."""
    loudness = np.exp(spectra.mel / 4)
    loudness /= loudness.mean(axis=(1, 2), keepdims=True)
    return [_spectrotemporal_modulation(loudness, (0, 1, 3, 8, 16), MEL_RATE, 7)]


def semitone_modulation(spectra: Spectra) -> list[Floats]:
    """The same on the scale of notes, for each two octaves."""
    return [_spectrotemporal_modulation(spectra.semitones, (0, 1, 4, 9, 16, 24), PITCH_RATE, 5)]


def delta_statistics(spectra: Spectra) -> list[Floats]:
    """The variance, skewness and Geary's ratio of the mel bands' deltas (Furui 1986).

    They say how large changes are, whether rises outrun falls, and how rare the big ones are.
    """
    bands = averages(*range(0, 49, 8)).T
    values = []
    for lag in (1, 2, 4, 8, 16):
        steps = change(spectra.mel, lag)
        squares = np.square(steps)
        variance = mean(squares) @ bands + 1e-4
        skew = mean_product(squares, steps) @ bands / variance**1.5
        geary_ratio = (mean(np.abs(steps)) @ bands + 0.01) / np.sqrt(variance)
        values += [np.log(variance), np.arcsinh(skew), np.log(geary_ratio)]
    return values


def _spectrotemporal_modulation(
    bands: Floats, scales: tuple[int, ...], rate: float, rates: int
) -> Floats:
    """Return scale-rate power (after Chi et al. 2005), as (excerpts, registers, scales, rates)."""
    width = scales[-1]
    registers = bands.reshape(len(bands), -1, width, bands.shape[-1])
    power = modulation(dct_matrix(width, width).T @ registers, rate, rates)
    return np.log(averages(*scales) @ power + 2e-4)
