"""One track as a method hears it: mono, finite, and at the rate that it asks for."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

import numpy as np
import soxr
from numpy.typing import NDArray

from segue.audio.decoder import Decoder

Floats = NDArray[np.float32]

_PLAUSIBLE_PEAK = 4.0  # Lossy decoders overshoot full scale, but not by this much.


class DecodedSound:
    """A whole file, or the part of it between `start` and `end` seconds."""

    def __init__(self, decoder: Decoder, start: float | None = None, end: float | None = None):
        self._decoder = decoder
        self._start = start or 0.0
        self._end = min(end or decoder.duration, decoder.duration)
        self.duration = max(0.0, self._end - self._start)

    def read(self, start: float, seconds: float, rate: int) -> Floats:
        start += self._start
        pieces = self._resampled(max(start, self._start), min(start + seconds, self._end), rate)
        return np.concatenate([np.empty(0, np.float32), *pieces])

    def stream(self, rate: int) -> Iterator[Floats]:
        return (piece for piece in self._resampled(self._start, self._end, rate) if len(piece))

    def _resampled(self, start: float, end: float, rate: int) -> Iterator[Floats]:
        gain = self._gain
        blocks = self._decoder.blocks(start, end) if start < end else ()
        for source_rate, run in groupby(blocks, key=lambda block: block.rate):
            resampler = soxr.ResampleStream(source_rate, rate, 1)
            for block in run:
                yield resampler.resample_chunk(_mono(_repaired(block.samples, gain)))
            yield resampler.resample_chunk(np.empty(0, np.float32), last=True)

    @cached_property
    def _gain(self) -> float:
        if not self._decoder.unscaled:
            return 1.0
        starts = self._start + self.duration * np.arange(8) / 8
        levels = [
            float(np.quantile(np.abs(np.nan_to_num(block.samples)), 0.9))
            for start in starts.tolist()
            for block in self._decoder.blocks(start, start + 0.1)
            if block.samples.size
        ]
        level = max(levels, default=0.0)
        return 0.1 / level if level > 1 else 1.0


def _repaired(samples: Floats, gain: float) -> Floats:
    """Silence samples that cannot be sound: one NaN or wild spike would swamp all the rest."""
    if gain != 1:
        samples = samples * np.float32(gain)
    if samples.min(initial=0) >= -_PLAUSIBLE_PEAK and samples.max(initial=0) <= _PLAUSIBLE_PEAK:
        return samples
    return np.where(np.abs(samples) <= _PLAUSIBLE_PEAK, samples, np.float32(0))


def _mono(samples: Floats) -> Floats:
    """Average the channels, turning over any that would cancel the loudest one."""
    if len(samples) == 1:
        return np.ascontiguousarray(samples[0])
    sparse = samples[:, ::37].astype(np.float64)
    sparse -= sparse.sum(axis=1, keepdims=True) / max(1, sparse.shape[1])
    products = sparse @ sparse.T
    energies = products.diagonal()
    loudest = energies.argmax()
    opposed = products[loudest] < -0.5 * np.sqrt(energies * energies[loudest])
    weights: Floats = (np.where(opposed, -1, 1) / len(samples)).astype(np.float32)
    return weights @ samples
