"""Timbre: the shape of the spectrum, and the shapes that it moves between."""

import numpy as np

from segue.analysis.dsp.linear import log_covariance
from segue.analysis.dsp.series import averages, change, deviation, mean, pooled
from segue.analysis.dsp.spectrum import dct_matrix
from segue.analysis.methods.contract import Floats
from segue.analysis.methods.facets.spectra import Spectra

RIDGE = 1e-3


def mfcc_statistics(spectra: Spectra) -> list[Floats]:
    """The mean and spread of each MFCC (Davis and Mermelstein 1980)."""
    return [mean(spectra.mfcc), np.log(deviation(spectra.mfcc) + 0.01)]


def mfcc_log_covariance(spectra: Spectra) -> list[Floats]:
    """How the first 24 MFCCs vary together."""
    return [log_covariance(spectra.mel.mT @ dct_matrix(48, 24), RIDGE)]


def delta_log_covariance(spectra: Spectra) -> list[Floats]:
    """How the first 16 MFCCs change together from frame to frame (after Furui 1986)."""
    return [log_covariance(change(spectra.mfcc[:, :16], 1).mT, RIDGE)]


def register_log_covariance(spectra: Spectra) -> list[Floats]:
    """How level, attack and the motion of partials go together, within and across four registers.

    This is a region covariance (Tuzel et al. 2006). It tells a loud voice from a loud drum.
    """
    partials, registers = spectra.partials, averages(0, 2, 4, 6, 7)
    series = [
        pooled(spectra.mel, 4)[..., 1:],
        3 * pooled(change(spectra.mel, 1).clip(0, np.inf), 4),
        4 * np.abs(registers @ partials.glide),
        np.log(registers @ partials.sharpness),
        np.log(registers @ partials.unrest),
    ]
    # A wider ridge, since what little happens in an empty register is a codec's doing.
    return [log_covariance(np.concatenate(series, axis=1).mT, 30 * RIDGE)]
