"""Timbre: the shape of the spectrum, and the shapes that it moves between."""

import numpy as np

from segue.dsp.linear import covariance, matrix_log
from segue.dsp.series import deviation, mean
from segue.dsp.spectrum import dct_matrix
from segue.methods.contract import Floats
from segue.methods.facets.spectra import Spectra


def mfcc_statistics(spectra: Spectra) -> list[Floats]:
    """The mean and spread of each MFCC (Davis and Mermelstein 1980)."""
    return [mean(spectra.mfcc), np.log(deviation(spectra.mfcc) + 0.01)]


def mfcc_log_covariance(spectra: Spectra) -> list[Floats]:
    """How the first 24 MFCCs vary together, for the log-Euclidean metric (Arsigny et al. 2006)."""
    mfcc = spectra.mel.mT @ dct_matrix(48, 24)
    logarithm = matrix_log(covariance(mfcc), ridge=1e-3)
    return [logarithm[:, np.tri(24, dtype=bool)].astype(np.float32)]
