"""From a track's excerpts to its description."""

import zlib

import numpy as np

from segue.analysis.dsp.spectrum import dct_matrix
from segue.analysis.facets import views
from segue.analysis.facets.excerpts import EXCERPTS
from segue.analysis.facets.method import VIEWS
from segue.analysis.facets.spectra import analyse
from segue.analysis.methods import Description, Floats
from segue.analysis.traits import traits_of

FUNCTIONS = [getattr(views, view) for facet in VIEWS for view in VIEWS[facet]]

_CUTOFFS = range(3400, 6000)
"""Where telephones, low sample rates and starved codecs end the spectrum, in Hz."""

_SHIFTED = ("register_log_covariance", "glide_statistics")
"""Copies are found by the relative difference of summaries, which is large near zero. These views
change most with the codec, so they are stored away from zero. The fit ignores a constant."""

_SHIFT = np.concatenate(
    [
        np.full(size, -2 * (view in _SHIFTED))
        for views in VIEWS.values()
        for view, size in views.items()
    ]
)


def describe(heard: list[Floats]) -> Description:
    """Return the mean of the excerpts' views, and as detail three within-track contrasts.

    Two say how the excerpts differ, and the third is half of what a low-pass filter would change.
    """
    # Each track tries one cutoff, so that a collection covers them all at little cost.
    spectra = analyse(heard, _CUTOFFS[zlib.crc32(heard[0][-64:].tobytes()) % len(_CUTOFFS)])
    parts = [part.reshape(EXCERPTS + 1, -1) for view in FUNCTIONS for part in view(spectra)]
    rows, low_passed = np.split(np.hstack(parts), [EXCERPTS])
    # Two orthonormal contrasts hold all the scatter of three rows about their mean.
    contrasts = dct_matrix(EXCERPTS, EXCERPTS)[:, 1:].T @ rows
    detail = np.vstack([contrasts, (low_passed - rows[0]) / 2])
    return Description(
        (rows.mean(axis=0) + _SHIFT).astype(np.float16),
        detail.ravel().astype(np.float16),
        traits_of(spectra),
    )
