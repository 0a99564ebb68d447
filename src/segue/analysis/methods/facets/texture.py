"""Texture: how smooth, grainy, struck or sustained the sound is in each register."""

import numpy as np

from segue.analysis.dsp.series import (
    averages,
    deviation,
    lagged_product,
    mean,
    mean_product,
    modulation,
)
from segue.analysis.dsp.spectrum import dct_matrix
from segue.analysis.methods.contract import Floats
from segue.analysis.methods.facets.partials import REGISTERS
from segue.analysis.methods.facets.spectra import MEL_RATE, PITCH_RATE, Spectra


def mel_modulation(spectra: Spectra) -> list[Floats]:
    """Spectro-temporal modulation of the low, middle and high mel bands."""
    loudness = np.exp(spectra.mel / 4)
    loudness /= loudness.mean(axis=(1, 2), keepdims=True)
    return [_spectrotemporal_modulation(loudness, (0, 1, 3, 8, 16), MEL_RATE, 7)]


def semitone_modulation(spectra: Spectra) -> list[Floats]:
    """The same on the scale of notes, for each two octaves."""
    return [_spectrotemporal_modulation(spectra.semitones, (0, 1, 4, 9, 16, 24), PITCH_RATE, 5)]


def glide_statistics(spectra: Spectra) -> list[Floats]:
    """How far, how smoothly and how much in step partials glide, as in song and vibrato."""
    _, sharpness, unrest, glide = spectra.partials
    speed = unrest / sharpness
    power = mean_product(glide, glide) + 1e-3
    return [
        mean(glide),
        np.log(deviation(glide) + 0.01),
        np.log(deviation(glide * np.sqrt(speed)) + 0.01),
        np.log(mean(speed)),
        deviation(np.log(speed)),
        mean_product(glide[:, 1:], glide[:, :-1]) / power[:, 1:],
        *(lagged_product(glide, lag) / power for lag in (1, 2, 3, 5)),
    ]


def partial_persistence(spectra: Spectra) -> list[Floats]:
    """How far partials stand out, and how long they stay where they are."""
    ripple, registers = spectra.partials.ripple, averages(*REGISTERS).T
    power = mean_product(ripple, ripple) @ registers + 0.01
    return [
        np.log(power),
        np.log(np.square(mean(ripple)) @ registers / power + 0.01),
        *(lagged_product(ripple, lag) @ registers / power for lag in (1, 2, 4, 8, 16)),
    ]


def _spectrotemporal_modulation(
    bands: Floats, scales: tuple[int, ...], rate: float, rates: int
) -> Floats:
    """Return scale-rate power (after Chi et al. 2005), as (excerpts, registers, scales, rates)."""
    width = scales[-1]
    registers = bands.reshape(len(bands), -1, width, bands.shape[-1])
    power = modulation(dct_matrix(width, width).T @ registers, rate, rates)
    return np.log(averages(*scales) @ power + 2e-4)
