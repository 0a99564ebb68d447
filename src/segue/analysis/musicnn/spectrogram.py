"""What musicnn is given: patches of a log-mel spectrogram, as librosa computes it."""

from functools import cache

import numpy as np

from segue.analysis.dsp.spectrum import Floats, constant, hann, magnitudes, triangles

RATE = 16000
FRAME, HOP = 512, 256
BANDS = 96
PATCH = 187
"""The frames that the network hears at once: 3 s."""

# Slaney's mel scale is linear up to 15 mels at 1 kHz, and logarithmic from there.
_STEP = np.log(6.4) / 27
_MELS = np.linspace(0, 15 + np.log(RATE / 2000) / _STEP, BANDS + 2)
CORNERS = 1000 * np.where(_MELS < 15, _MELS / 15, np.exp(_STEP * (_MELS - 15)))
"""In Hz. Each band peaks at one, and ends at its neighbours."""


def mel_power(samples: Floats) -> Floats:
    """Return the power in each band of centred frames, as (frames, BANDS)."""
    sizes = magnitudes(np.pad(samples, FRAME // 2, "reflect"), hann(FRAME), HOP)
    power: Floats = np.square(sizes, out=sizes) @ _filters()
    return power


def compressed(power: Floats) -> Floats:
    result: Floats = np.log(1 + 10_000 * power) * np.float32(1 / np.log(10))
    return result


def patches(frames: Floats) -> Floats:
    """Cover frames evenly with patches. Too few are repeated, as they were in training."""
    starts = np.linspace(0, max(0, len(frames) - PATCH), max(1, round(len(frames) / PATCH)))
    result: Floats = frames.take(starts.astype(int)[:, None] + np.arange(PATCH), 0, mode="wrap")
    return result


@cache
def _filters() -> Floats:
    """Return triangles of unit area."""
    heights = 2 / (CORNERS[2:] - CORNERS[:-2])
    return constant(triangles(np.fft.rfftfreq(FRAME, 1 / RATE), CORNERS) * heights)
