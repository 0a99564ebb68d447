"""The front end's convolutions, in the forms that a matrix library runs fastest.

Each takes a kernel of (frames, bands, filters). It turns a patch of (PATCH, BANDS) into each
filter's largest response over the bands, at one frame in `stride`, as (frames, filters).
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segue.analysis.dsp.spectrum import Floats, constant
from segue.analysis.musicnn.spectrogram import BANDS, PATCH

BLOCK = 12
"""How many frames of output one product gives."""


class Timbral:
    """Filters of a few frames and many bands, applied as products of spectra along the bands."""

    def __init__(self, kernel: Floats, stride: int) -> None:
        self._stride = stride
        self._taps, width, self._filters = kernel.shape
        # Each complex number is a pair of rows, and each complex product a 2 × 2 matrix.
        bins = np.fft.rfft(np.eye(BANDS), axis=0)
        self._forward = constant(np.stack([bins.real, bins.imag], 1).reshape(-1, BANDS))
        units = np.kron(np.eye(len(bins)), [1, 1j])
        self._inverse = constant(np.fft.irfft(units, axis=0)[: BANDS - width + 1])
        gains = np.fft.rfft(kernel, BANDS, axis=1).conj().transpose(1, 2, 0)
        self._gains = constant(np.block([[gains.real, -gains.imag], [gains.imag, gains.real]]))

    def __call__(self, patch: Floats) -> Floats:
        spectra = self._forward @ padded(patch, self._taps).T
        delayed = sliding_window_view(spectra, PATCH, axis=1)[..., :: self._stride]
        recent = delayed.reshape(len(self._gains), 2 * self._taps, -1)
        responses = self._inverse @ (self._gains @ recent).reshape(len(spectra), -1)
        largest: Floats = responses.max(axis=0).reshape(self._filters, -1).T
        return largest


class Temporal:
    """Filters of many frames and one band, applied as a Toeplitz matrix to blocks of frames."""

    def __init__(self, kernel: Floats, stride: int) -> None:
        self._taps, _, self._filters = kernel.shape
        self._hop, self._frames = stride * BLOCK, len(range(0, PATCH, stride))
        delays = range(0, self._hop, stride)
        delayed = [np.pad(kernel[:, 0], [(delay, delays[-1] - delay), (0, 0)]) for delay in delays]
        self._toeplitz = constant(np.hstack(delayed))

    def __call__(self, patch: Floats) -> Floats:
        frames = padded(patch, self._taps, extra=-PATCH % self._hop)
        blocks = sliding_window_view(frames, len(self._toeplitz), axis=0)[:: self._hop]
        responses = blocks @ self._toeplitz
        largest: Floats = responses.max(axis=1).reshape(-1, self._filters)[: self._frames]
        return largest


def padded(frames: Floats, taps: int, extra: int = 0) -> Floats:
    """Add the zeros that keep the number of frames through a filter, as TensorFlow's "same"."""
    result = np.zeros((len(frames) + taps - 1 + extra, frames.shape[1]), np.float32)
    result[(taps - 1) // 2 :][: len(frames)] = frames
    return result
