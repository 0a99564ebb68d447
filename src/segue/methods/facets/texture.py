"""Texture: how smooth, grainy, struck or sustained the sound is in each register."""

import numpy as np

from segue.dsp.series import averages, change, mean, mean_product, modulation
from segue.dsp.spectrum import dct_matrix
from segue.methods.contract import Floats
from segue.methods.facets.spectra import FAST, SLOW, Spectra


def grain(spectra: Spectra) -> list[Floats]:
    """How fast broad and narrow shapes flicker in the low, middle and high mel bands."""
    loudness = np.exp(spectra.mel / 4)
    loudness /= loudness.mean(axis=(1, 2), keepdims=True)
    return [_ripples(loudness, (0, 1, 3, 8, 16), FAST, 7)]


def weave(spectra: Spectra) -> list[Floats]:
    """The same on the scale of notes, for each two octaves."""
    return [_ripples(spectra.semitones, (0, 1, 4, 9, 16, 24), SLOW, 5)]


def attacks(spectra: Spectra) -> list[Floats]:
    """How large changes of level are, whether rises outrun falls, and how rare the big ones are."""
    bands = averages(*range(0, 49, 8)).T
    values = []
    for lag in (1, 2, 4, 8, 16):
        steps = change(spectra.mel, lag)
        squares = np.square(steps)
        variance = mean(squares) @ bands + 1e-4
        skew = mean_product(squares, steps) @ bands / variance**1.5
        evenness = (mean(np.abs(steps)) @ bands + 0.01) / np.sqrt(variance)
        values += [np.log(variance), np.arcsinh(skew), np.log(evenness)]
    return values


def _ripples(bands: Floats, scales: tuple[int, ...], rate: float, rates: int) -> Floats:
    """Return spectro-temporal modulation, as (excerpts, registers, scales, rates)."""
    width = scales[-1]
    registers = bands.reshape(len(bands), -1, width, bands.shape[-1])
    swings = modulation(dct_matrix(width, width).T @ registers, rate, rates)
    return np.log(averages(*scales) @ swings + 2e-4)
