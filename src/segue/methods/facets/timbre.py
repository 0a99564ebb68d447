"""Timbre: the shape of the spectrum, and the shapes that it moves between."""

import numpy as np

from segue.dsp.linear import covariance, matrix_log
from segue.dsp.series import deviation, mean
from segue.dsp.spectrum import dct_matrix
from segue.methods.contract import Floats
from segue.methods.facets.spectra import Spectra


def envelope(spectra: Spectra) -> list[Floats]:
    """The mean and spread of each MFCC."""
    return [mean(spectra.mfcc), np.log(deviation(spectra.mfcc) + 0.01)]


def palette(spectra: Spectra) -> list[Floats]:
    """How the first 24 MFCCs vary together, as a logarithm that Euclidean distance can compare."""
    mfcc = spectra.mel.mT @ dct_matrix(48, 24)
    logarithm = matrix_log(covariance(mfcc), ridge=1e-3)
    return [logarithm[:, np.tri(24, dtype=bool)].astype(np.float32)]
