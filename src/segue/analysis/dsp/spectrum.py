"""Frames, spectrograms, filter banks and the cosine transform.

Time runs down the rows and frequency along them. Cached arrays are shared, so they are read-only.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]


def frames(samples: Floats, size: int, hop: int) -> Floats:
    """Return a view of the last axis as (frames, size), with no padding and no partial frame."""
    if samples.shape[-1] < size:
        return np.empty((*samples.shape[:-1], 0, size), samples.dtype)
    return sliding_window_view(samples, size, axis=-1)[..., ::hop, :]


@cache
def hann(size: int) -> Floats:
    """Return the periodic Hann window."""
    return constant(np.hanning(size + 1)[:-1])


def magnitudes(samples: Floats, window: Floats, hop: int) -> Floats:
    """Return the size of the short-time Fourier transform, as (frames, len(window) // 2 + 1)."""
    # NumPy stays in float32, which is several times faster, only when it has to scale the result.
    scaled = frames(samples, len(window), hop) * (window * np.float32(len(window)))
    result: Floats = np.abs(np.fft.rfft(scaled, norm="forward"))
    return result


def hz_to_mel(hz: ArrayLike) -> NDArray[np.float64]:
    """Return mels by O'Shaughnessy's formula (1987), as in HTK."""
    return 2595 * np.log10(1 + np.asarray(hz, np.float64) / 700)


def mel_to_hz(mel: ArrayLike) -> NDArray[np.float64]:
    """Undo `hz_to_mel`."""
    return 700 * (10 ** (np.asarray(mel, np.float64) / 2595) - 1)


def triangles(positions: ArrayLike, corners: ArrayLike) -> Floats:
    """Return overlapping triangles of height 1, as (positions, len(corners) − 2)."""
    at, corners = np.asarray(positions, np.float64)[:, None], np.asarray(corners, np.float64)
    widths = np.diff(corners)
    rising, falling = (at - corners[:-2]) / widths[:-1], (corners[2:] - at) / widths[1:]
    return constant(np.minimum(rising, falling).clip(min=0))


@cache
def mel_filters(rate: int, size: int, bands: int, low: float, high: float) -> Floats:
    """Return triangles evenly spaced in mels from `low` to `high` Hz, as (size // 2 + 1, bands)."""
    corners = mel_to_hz(np.linspace(hz_to_mel(low), hz_to_mel(high), bands + 2))
    return triangles(np.fft.rfftfreq(size, 1 / rate), corners)


@cache
def dct_matrix(size: int, kept: int) -> Floats:
    """Return the first columns of the orthonormal DCT-II, as (size, kept)."""
    basis = np.cos(np.pi / size * np.outer(np.arange(size) + 0.5, np.arange(kept)))
    basis[:, 0] /= np.sqrt(2)
    return constant(basis * np.sqrt(2 / size))


def constant(values: ArrayLike) -> Floats:
    """Return a read-only float32 copy, which is safe to cache."""
    result = np.array(values, np.float32, order="C")
    result.flags.writeable = False
    return result
