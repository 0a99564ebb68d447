"""Frames, spectrograms, filter banks and cepstra, and the 16-bit scale of samples.

Time runs down the rows and frequency along them. Cached arrays are shared, so they are read-only.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from segue.analysis.methods import Floats

FULL_SCALE = 32768

ROUNDING_POWER = 1 / (12 * FULL_SCALE**2)
"""The mean square of the error of rounding to 16 bits, with full scale at ±1."""

# The mel bands and the pre-emphasis of Slaney's Auditory Toolbox (1998).
_BANDS = 40
_PRE_EMPHASIS = 0.97

_LINEAR = 400 / 3 + 200 / 3 * np.arange(13)
EDGES = np.concatenate([_LINEAR, _LINEAR[-1] * 1.0711703 ** np.arange(1, 30)])


def to_16_bits(samples: Floats) -> Floats:
    """Round and clip samples to the values that 16 bits can hold. Full scale stays at ±1."""
    steps: Floats = np.rint(samples * FULL_SCALE).clip(-FULL_SCALE, FULL_SCALE - 1)
    return steps / np.float32(FULL_SCALE)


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


class BandShapes(NamedTuple):
    """The shape of a spectrum within each of its sub-bands, as eight arrays of (frames, bands).

    Frequency counts bins from a band's first.
    """

    centroid: Floats
    bandwidth: Floats
    skewness: Floats
    kurtosis: Floats
    flatness: Floats
    crest: Floats
    shannon: Floats
    renyi: Floats


def band_shapes(power: Floats, *, bands: int) -> BandShapes:
    """Measure equal sub-bands of a positive power spectrogram, of shape (frames, bins).

    The moments are from Peeters 2004, and the rest from Ramalingam and Krishnan 2005.
    The moments and the Shannon entropy are those of a band scaled to sum to 1.
    The Rényi entropy of order 2 is that of the unscaled magnitudes, so it follows the level.
    """
    # With a band's few bins on the first axis, each sum runs over long rows, which is faster.
    bins = np.ascontiguousarray(power.reshape(len(power), bands, -1).transpose(2, 0, 1))
    total = bins.sum(axis=0)
    share = bins / total
    log_share = np.log2(share)
    position = np.arange(len(bins), dtype=np.float32)[:, None, None]
    centroid = (share * position).sum(axis=0)
    offset = position - centroid
    squares = share * offset * offset
    variance = squares.sum(axis=0)
    bandwidth = np.sqrt(variance)
    return BandShapes(
        centroid=centroid,
        bandwidth=bandwidth,
        skewness=(squares * offset).sum(axis=0) / (variance * bandwidth),
        kurtosis=(squares * offset * offset).sum(axis=0) / (variance * variance),
        flatness=np.exp2(log_share.mean(axis=0)) * len(bins),
        crest=share.max(axis=0) * len(bins),
        shannon=-(share * log_share).sum(axis=0),
        renyi=-np.log2(total),
    )


def mfccs(
    pieces: Iterable[Floats], *, rate: int, size: int, hop: int, kept: int
) -> Iterator[Floats]:
    """Yield mel frequency cepstral coefficients, as Slaney's Auditory Toolbox defines them.

    They are c0 and up, as (frames, kept), for 16-bit audio that arrives in pieces of any length.
    """
    window, filters, floor = _mfcc_constants(rate, size)
    # Pre-emphasis looks one sample back, so `pending` starts one sample before the next frame.
    pending = np.zeros(1, np.float32)
    for piece in pieces:
        pending = np.concatenate([pending, piece])
        spectra = magnitudes(pending[1:] - np.float32(_PRE_EMPHASIS) * pending[:-1], window, hop)
        pending = pending[len(spectra) * hop :]
        bands = np.maximum(spectra[:, : len(filters)] @ filters, floor)
        yield np.log10(bands) @ dct_matrix(_BANDS, kept)


def c0_shift(decibels: float) -> float:
    """Return what a gain adds to c0. It leaves the other coefficients as they are."""
    return float(decibels / 20 * np.sqrt(_BANDS))


@cache
def _mfcc_constants(rate: int, size: int) -> tuple[Floats, Floats, Floats]:
    """Return the window, the filters of unit area, and the least that each band may hold."""
    window = np.hamming(size + 1)[:-1]
    hz = np.fft.rfftfreq(size, 1 / rate)
    hz = hz[hz < EDGES[-1]]
    filters = triangles(hz, EDGES) * 2 / (EDGES[2:] - EDGES[:-2])
    # Digital silence counts as the noise of rounding to 16 bits, pre-emphasised like any sound.
    emphasis = np.abs(1 - _PRE_EMPHASIS * np.exp(2j * np.pi * hz / rate))
    floor = np.sqrt(ROUNDING_POWER * (window @ window)) * emphasis @ filters
    return constant(window), constant(filters), constant(floor)
