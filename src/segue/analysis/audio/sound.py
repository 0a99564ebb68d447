"""One track's samples at any rate: in mono for analysis, and in 16-bit stereo for playing."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

import av
import numpy as np
import soxr

from segue.analysis.audio.decoder import Block, Decoder
from segue.analysis.methods import Floats
from segue.errors import AudioError

_PLAUSIBLE_PEAK = 4.0  # Lossy decoders overshoot full scale, but not by this much.

# For files that state no layout, FLAC's for their number of channels.
# FFmpeg would take three channels for 2.1, and so leave out the centre.
_USUAL_LAYOUTS = {3: "3.0", 4: "quad", 5: "5.0", 6: "5.1", 7: "6.1", 8: "7.1"}


class DecodedSound:
    """A whole file, or the part of it between `start` and `end` seconds.

    `read` and `stream` give finite mono samples, with each block's channels mixed as suits that
    block. A `steady` sound has one mix throughout, so that it does not depend on where a codec's
    blocks fall.
    """

    def __init__(
        self,
        decoder: Decoder,
        start: float | None = None,
        end: float | None = None,
        *,
        steady: bool = False,
    ):
        self._decoder, self._steady = decoder, steady
        self._start = start or 0.0
        self._end = min(end or decoder.duration, decoder.duration)
        self.duration = max(0.0, self._end - self._start)

    def read(self, start: float, seconds: float, rate: int) -> Floats:
        start += self._start
        pieces = self._resampled(max(start, self._start), min(start + seconds, self._end), rate)
        return np.concatenate([np.empty(0, np.float32), *pieces])

    def stream(self, rate: int) -> Iterator[Floats]:
        return (piece for piece in self._resampled(self._start, self._end, rate) if len(piece))

    def source_rate(self) -> int:
        """Return the rate at which the sound begins, or raise AudioError if there is none."""
        for block in self._blocks(0):
            return block.rate
        raise AudioError("it holds no audio")

    def stereo(self, rate: int, start: float = 0.0) -> Iterator[av.AudioFrame]:
        """Yield the sound from `start` seconds on, as interleaved 16-bit stereo.

        FFmpeg mixes surround sound down, without its bass channel. With integers as the output,
        it scales the mix so that it cannot clip.
        """
        gain = self._gain
        frames = (_frame(block, gain) for block in self._blocks(start))
        for _, run in groupby(frames, key=lambda frame: (frame.sample_rate, frame.layout.name)):
            resampler = av.AudioResampler("s16", "stereo", rate)
            for frame in run:
                yield from resampler.resample(frame)
            yield from resampler.resample(None)

    def _blocks(self, start: float) -> Iterator[Block]:
        blocks = self._decoder.blocks(self._start + start, self._end)
        return (block for block in blocks if block.samples.size)

    def _resampled(self, start: float, end: float, rate: int) -> Iterator[Floats]:
        gain, mixes = self._gain, self._mixes() if self._steady else {}
        blocks = self._decoder.blocks(start, end) if start < end else ()
        for source_rate, run in groupby(blocks, key=lambda block: block.rate):
            resampler = soxr.ResampleStream(source_rate, rate, 1)
            for block in run:
                samples = _repaired(block.samples, gain)
                yield resampler.resample_chunk(_mono(samples, mixes.get(len(samples))))
            yield resampler.resample_chunk(np.empty(0, np.float32), last=True)

    @cached_property
    def _gain(self) -> float:
        """The factor that brings floats saved far beyond ±1 down to a usual level."""
        if not self._decoder.unscaled:
            return 1.0
        levels = [float(np.quantile(np.abs(np.nan_to_num(x)), 0.9)) for x in self._probes(0.1)]
        level = max(levels, default=0.0)
        return 0.1 / level if level > 1 else 1.0

    def _mixes(self) -> dict[int, Floats]:
        """Return the mix that suits most of the sound, for each number of channels that it has."""
        gain = self._gain
        mixes = sorted((_mix(_repaired(samples, gain)) for samples in self._probes(0.5)), key=len)
        return {
            channels: np.quantile([mix * np.sign(mix[0]) for mix in same], 0.5, 0, method="higher")
            for channels, same in groupby(mixes, len)
        }

    def _probes(self, seconds: float) -> Iterator[Floats]:
        for start in (self._start + self.duration * np.arange(8) / 8).tolist():
            blocks = self._decoder.blocks(start, start + seconds)
            yield from (block.samples for block in blocks if block.samples.size)


def _repaired(samples: Floats, gain: float) -> Floats:
    """Silence samples that cannot be sound: one NaN or wild spike would swamp all the rest."""
    if gain != 1:
        samples = samples * np.float32(gain)
    if samples.min(initial=0) >= -_PLAUSIBLE_PEAK and samples.max(initial=0) <= _PLAUSIBLE_PEAK:
        return samples
    return np.where(np.abs(samples) <= _PLAUSIBLE_PEAK, samples, np.float32(0))


def _mono(samples: Floats, mix: Floats | None) -> Floats:
    if len(samples) == 1:
        return np.ascontiguousarray(samples[0])
    return (_mix(samples) if mix is None else mix) @ samples


def _mix(samples: Floats) -> Floats:
    """Return weights that average the channels, turning over any that would cancel the loudest."""
    sparse = samples[:, ::37].astype(np.float64)
    sparse -= sparse.sum(axis=1, keepdims=True) / max(1, sparse.shape[1])
    products = sparse @ sparse.T
    energies = products.diagonal()
    loudest = energies.argmax()
    opposed = products[loudest] < -0.5 * np.sqrt(energies * energies[loudest])
    weights: Floats = (np.where(opposed, -1, 1) / len(samples)).astype(np.float32)
    return weights


def _frame(block: Block, gain: float) -> av.AudioFrame:
    """Return a block as a frame within full scale, in a layout that FFmpeg can mix down."""
    samples, layout = block.samples, block.layout
    if not layout or " " in layout:  # Not a standard one, but such as "6 channels".
        layout = _USUAL_LAYOUTS.get(len(samples), "stereo")
    if len(samples) <= 2 or layout == "stereo":
        # Mono goes to both sides in full, as in a player: FFmpeg would turn it down by 3 dB.
        # Of many unnamed channels, the first two are the front.
        samples, layout = samples[[0, min(1, len(samples) - 1)]], "stereo"
    packed = np.nan_to_num(samples.T * np.float32(gain)).clip(-1, 1).reshape(1, -1)
    frame = av.AudioFrame.from_ndarray(packed, "flt", layout)
    frame.sample_rate = block.rate
    return frame
