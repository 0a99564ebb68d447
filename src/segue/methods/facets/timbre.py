"""Timbre: the shape of the spectrum, and the shapes that it moves between."""

import numpy as np

from segue.dsp.linear import covariance, matrix_log
from segue.dsp.series import change, deviation, mean, pooled, quantiles
from segue.methods.contract import Floats
from segue.methods.facets.spectra import Spectra


def envelope(spectra: Spectra) -> list[Floats]:
    """The mean and spread of each MFCC."""
    return [mean(spectra.mfcc), np.log(deviation(spectra.mfcc) + 0.01)]


def levels(spectra: Spectra) -> list[Floats]:
    """Quiet, usual and loud levels across the spectrum, and more finely in the bass."""
    bands = pooled(spectra.mel, 12), pooled(spectra.semitones[:, :36], 9)
    return [quantiles(band, (0.1, 0.5, 0.9)) for band in bands]


def palette(spectra: Spectra) -> list[Floats]:
    """How the MFCCs vary together."""
    return [_log_covariance(spectra.mfcc[:, :12])]


def motion(spectra: Spectra) -> list[Floats]:
    """How one change of the spectrum leads to the next."""
    steps = change(spectra.mfcc[:, :7], 1)
    return [_log_covariance(np.hstack([steps[..., 1:], steps[..., :-1]]))]


def _log_covariance(series: Floats) -> Floats:
    """The logarithm makes covariances comparable by Euclidean distance."""
    logarithm = matrix_log(covariance(series.mT), ridge=1e-3)
    return logarithm[:, np.tri(series.shape[1], dtype=bool)].astype(np.float32)
