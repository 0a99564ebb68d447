"""ReplayGain 1 (Robinson 2001), for mono audio at 22,050 Hz."""

from math import ceil

import numpy as np
from numpy.typing import NDArray

from segue.analysis.dsp.spectrum import FULL_SCALE, frames
from segue.analysis.methods import Floats

RATE = 22050
BLOCK = ceil(0.05 * RATE)
_REFERENCE = 64.82
"""The level of the standard's pink noise, in dB on the 16-bit scale."""

# The standard's equal-loudness filter for this rate: a Yule-Walker fit, then a high-pass.
# fmt: off
NUMERATOR = np.convolve(
    [0.33642304856132, -0.25572241425570, -0.11828570177555, 0.11921148675203,
     -0.07834489609479, -0.00469977914380, -0.00589500224440, 0.05724228140351,
     0.00832043980773, -0.01635381384540, -0.01760176568150],
    [0.97316523498161, -1.94633046996323, 0.97316523498161],
)
DENOMINATOR = np.convolve(
    [1, -1.49858979367799, 0.87350271418188, 0.12205022308084,
     -0.80774944671438, 0.47854794562326, -0.12453458140019, -0.04067510197014,
     0.08333755284107, -0.04237348025746, 0.02977207319925],
    [1, -1.94561023566527, 0.94705070426118],
)
# fmt: on


class ReplayGain:
    """A meter that hears a track piece by piece, and keeps one number for every 50 ms."""

    def __init__(self) -> None:
        self._state = np.zeros(len(DENOMINATOR) - 1)
        self._pending = np.empty(0, np.float32)
        self._mean_squares: list[NDArray[np.float64]] = []

    def add(self, samples: Floats) -> None:
        """Hear the next samples, with full scale at ±1."""
        from scipy.signal import lfilter

        samples = np.concatenate([self._pending, samples])
        blocks = frames(samples, BLOCK, BLOCK)
        self._pending = samples[blocks.size :]
        if blocks.size:
            # The offset stops silence from decaying into subnormal numbers, which are slow.
            offset = samples[: blocks.size] + np.float64(1e-15)
            weighted, self._state = lfilter(NUMERATOR, DENOMINATOR, offset, zi=self._state)
            weighted = weighted.reshape(blocks.shape)
            self._mean_squares.append(np.vecdot(weighted, weighted) / BLOCK)

    def gain(self) -> float:
        """Return the dB that bring what was heard, one block at least, to the reference level."""
        loud = np.percentile(np.concatenate(self._mean_squares), 95, method="higher")
        return _REFERENCE - float(10 * np.log10(max(loud * FULL_SCALE**2, 1)))
