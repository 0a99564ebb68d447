"""Mel frequency cepstral coefficients as Slaney's Auditory Toolbox (1998) defines them."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from segue.analysis.dsp.pcm import ROUNDING_POWER
from segue.analysis.dsp.spectrum import Floats, constant, dct_matrix, magnitudes, triangles

BANDS = 40
PRE_EMPHASIS = 0.97

_LINEAR = 400 / 3 + 200 / 3 * np.arange(13)
EDGES = np.concatenate([_LINEAR, _LINEAR[-1] * 1.0711703 ** np.arange(1, 30)])


def mfccs(
    pieces: Iterable[Floats], *, rate: int, size: int, hop: int, kept: int
) -> Iterator[Floats]:
    """Yield c0 and up, as (frames, kept), for 16-bit audio that arrives in pieces of any length."""
    window, filters, floor = _constants(rate, size)
    # Pre-emphasis looks one sample back, so `pending` starts one sample before the next frame.
    pending = np.zeros(1, np.float32)
    for piece in pieces:
        pending = np.concatenate([pending, piece])
        spectra = magnitudes(pending[1:] - np.float32(PRE_EMPHASIS) * pending[:-1], window, hop)
        pending = pending[len(spectra) * hop :]
        bands = np.maximum(spectra[:, : len(filters)] @ filters, floor)
        yield np.log10(bands) @ dct_matrix(BANDS, kept)


def c0_shift(decibels: float) -> float:
    """Return what a gain adds to c0. It leaves the other coefficients as they are."""
    return float(decibels / 20 * np.sqrt(BANDS))


@cache
def _constants(rate: int, size: int) -> tuple[Floats, Floats, Floats]:
    """Return the window, the filters of unit area, and the least that each band may hold."""
    window = np.hamming(size + 1)[:-1]
    hz = np.fft.rfftfreq(size, 1 / rate)
    hz = hz[hz < EDGES[-1]]
    filters = triangles(hz, EDGES) * 2 / (EDGES[2:] - EDGES[:-2])
    # Digital silence counts as the noise of rounding to 16 bits, pre-emphasised like any sound.
    emphasis = np.abs(1 - PRE_EMPHASIS * np.exp(2j * np.pi * hz / rate))
    floor = np.sqrt(ROUNDING_POWER * (window @ window)) * emphasis @ filters
    return constant(window), constant(filters), constant(floor)
