"""Any track as a WAV file that is never written: each range of bytes is decoded on demand."""

import struct
from collections.abc import Generator, Iterator
from itertools import groupby

import numpy as np
import soxr
from numpy.typing import NDArray

from segue.analysis.audio.files import open_audio
from segue.analysis.dsp.pcm import FULL_SCALE
from segue.errors import AudioError
from segue.track import Track

_HEADER_BYTES, _FRAME_BYTES = 44, 4
_LARGEST_DATA = 2**32 - 1 - _HEADER_BYTES
_LOWEST_RATE, _HIGHEST_RATE, _USUAL_RATE = 8000, 96000, 48000
_SILENCE = bytes(1 << 16)


class Wav:
    """16-bit stereo, at the file's own rate if browsers take that."""

    def __init__(self, track: Track) -> None:
        self._path, self._start = track.path, track.start or 0.0
        with open_audio(track.path, exact=True) as decoder:
            self._end = min(track.end or decoder.duration, decoder.duration)
            first = next(decoder.blocks(self._start, self._start + 1), None)
        if first is None:
            raise AudioError("it holds no audio")
        self.rate = first.rate if _LOWEST_RATE <= first.rate <= _HIGHEST_RATE else _USUAL_RATE
        seconds = max(0.0, self._end - self._start)
        while seconds * self.rate * _FRAME_BYTES > _LARGEST_DATA:
            self.rate //= 2
        self.size = _HEADER_BYTES + _FRAME_BYTES * round(seconds * self.rate)

    def read(self, start: int, stop: int) -> Generator[bytes]:
        """Yield exactly the bytes from `start` up to `stop`."""
        frame = max(0, start - _HEADER_BYTES) // _FRAME_BYTES
        position = _HEADER_BYTES + frame * _FRAME_BYTES if frame else 0
        for piece in self._from_frame(frame):
            yield piece[max(0, start - position) : stop - position]
            if (position := position + len(piece)) >= stop:
                return

    def _from_frame(self, frame: int) -> Iterator[bytes]:
        if not frame:
            yield self._header()
        with open_audio(self._path, exact=True) as decoder:
            blocks = decoder.blocks(self._start + frame / self.rate, self._end)
            for rate, run in groupby(blocks, key=lambda block: block.rate):
                if rate == self.rate:
                    yield from (_pcm(_stereo(block.samples)) for block in run)
                    continue
                resampler = soxr.ResampleStream(rate, self.rate, 2)
                yield from (_pcm(resampler.resample_chunk(_stereo(b.samples))) for b in run)
                yield _pcm(resampler.resample_chunk(np.empty((0, 2), np.float32), last=True))
        while True:  # The length was promised, even if the file is damaged or a little shorter.
            yield _SILENCE

    def _header(self) -> bytes:
        layout = struct.pack("<HHIIHH", 1, 2, self.rate, self.rate * _FRAME_BYTES, _FRAME_BYTES, 16)
        return (
            struct.pack("<4sI8sI", b"RIFF", self.size - 8, b"WAVEfmt ", len(layout))
            + layout
            + struct.pack("<4sI", b"data", self.size - _HEADER_BYTES)
        )


def _stereo(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return frames of left and right. Surround runs left, right, centre, bass, then in pairs."""
    channels = len(samples)
    left, right, both = (1.0, 0.0), (0.0, 1.0), (0.7, 0.7)
    middle = [both] * (1 if channels % 2 else 2 * (channels >= 6))
    sides = [left, right] * (channels // 2)
    mix = np.array([*sides[:2], *middle, *sides[2:]][:channels], np.float32)
    frames: NDArray[np.float32] = np.nan_to_num(samples.T).clip(-4, 4) @ (mix / mix.sum(0))
    return frames


def _pcm(frames: NDArray[np.float32]) -> bytes:
    return np.rint(frames * FULL_SCALE).clip(-FULL_SCALE, FULL_SCALE - 1).astype("<i2").tobytes()
