"""Comparing all of two tracks' sound, whatever their codecs, levels and tone.

A contour is the power in a few bands from moment to moment. Two are aligned in time, and
what differs all along is taken out. They are of one recording if no moment is left that differs.
"""

from collections.abc import Iterable

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import median_filter, uniform_filter1d

from segue.analysis.dsp.spectrum import hann, magnitudes, mel_filters
from segue.analysis.methods import Floats
from segue.collection.recordings.clusters import WIDEST_GAP

RATE = 8000
LIMIT = 2.0
"""In dB. Transcodes reach about 1, and a voice muted for half a second about 4."""

_FRAME, _HOP, _BANDS = 512, 128, 16
_A_SECOND = RATE / _HOP

# In frames.
_SMOOTHING = 6
_MOMENT = 17

# In dB.
_RANGE = 30
"""How far below a band's usual peaks anything counts."""

_TILT = 35
"""How far below the strongest band another counts."""

_COMPRESSION = 4
"""How much louder or softer mastering may make a moment."""

_REMASTERING = 2


def contour(blocks: Iterable[Floats]) -> Floats:
    """Return the contour of samples at RATE Hz, as (frames, bands)."""
    filters = mel_filters(RATE, _FRAME, _BANDS, 120, 3400)
    parts, rest = [], np.empty(0, np.float32)
    for block in blocks:
        samples = np.concatenate([rest, block])
        parts.append(np.square(magnitudes(samples, hann(_FRAME), _HOP)) @ filters)
        rest = samples[len(parts[-1]) * _HOP :]
    margin = np.zeros((_SMOOTHING, _BANDS), np.float32)
    power: Floats = uniform_filter1d(np.vstack([margin, *parts, margin]), _SMOOTHING, axis=0)
    return power.clip(min=0)


def largest_difference(a: Floats, b: Floats) -> float:
    """Return how much two contours differ at their worst moment, beyond the usual, in dB."""
    a, b = _aligned(a, b)
    # Each band is held against its own peaks, so that level and tone do not count.
    peaks = [np.quantile(each, 0.9, axis=0) + 1e-20 for each in (a, b)]
    floor = 10 ** (-_RANGE / 10) + 10 ** (-_TILT / 10) * np.maximum(*(p.max() / p for p in peaks))
    gaps = 10 * np.log10((a / peaks[0] + floor) / (b / peaks[1] + floor))
    gaps -= gaps.mean(axis=1, keepdims=True).clip(-_COMPRESSION, _COMPRESSION)
    moments = median_filter(np.sqrt(np.square(gaps).mean(axis=1)), _MOMENT, mode="constant")
    # A remaster differs a little everywhere, and an edit in one place.
    return float(moments.max() - min(2 * np.median(moments), _REMASTERING))


def _aligned(a: Floats, b: Floats) -> list[Floats]:
    """Return both at one length, with silence where one of them has nothing."""
    # Band by band, since the drums alone would fit at every beat.
    # scipy.signal would do this, but takes longer to import than a pair takes to hear.
    lags = np.arange(1 - len(b), len(a))
    size = next_fast_len(len(lags), real=True)
    ours, theirs = (rfft(_changes(each), size, axis=0) for each in (a, b))
    scores = irfft((ours * theirs.conj()).sum(axis=1), size)[lags]
    scores[np.abs(lags) > (WIDEST_GAP + 1) * _A_SECOND] = -np.inf
    lag = int(lags[scores.argmax()])
    starts = max(0, -lag), max(0, lag)
    length = max(starts[0] + len(a), starts[1] + len(b))
    return [
        np.pad(each, [(start, length - start - len(each)), (0, 0)])
        for each, start in zip((a, b), starts, strict=True)
    ]


def _changes(power: Floats) -> Floats:
    levels = np.log(power + power.mean(axis=0) / 100 + np.float32(1e-20))
    changes: Floats = levels - uniform_filter1d(levels, _MOMENT, axis=0)
    return changes
