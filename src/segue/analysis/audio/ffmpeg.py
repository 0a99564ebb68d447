"""Decoding with FFmpeg, which reads nearly every file."""

from collections.abc import Iterator

import av
import numpy as np
from numpy.typing import NDArray

from segue.analysis.audio.bitrate import bitrate
from segue.analysis.audio.decoder import BLOCK, Block
from segue.analysis.audio.length import true_duration
from segue.analysis.audio.packets import Packets
from segue.analysis.audio.paged import PagedFile

# Seconds decoded and dropped after a seek, since a lossy frame leans on those before it.
_RUN_UP = 0.15


class FFmpegDecoder:
    def __init__(self, file: PagedFile, *, exact: bool) -> None:
        self.file = file
        self._packets = packets = Packets(file, exact=exact)
        self.codec = packets.stream.codec_context.codec.canonical_name
        samples = packets.stream.codec_context.format
        floats = bool(samples) and samples.name.startswith(("flt", "dbl"))
        self.unscaled = floats and self.codec.startswith(("pcm", "wavpack"))
        self.metadata = packets.metadata
        self.duration = true_duration(packets)

    def bitrate(self) -> int | None:
        return bitrate(self._packets, self.duration) if self.duration > 0 else None

    def blocks(self, start: float, end: float) -> Iterator[Block]:
        time = None
        for begins, frame in self._joined_frames(start - _RUN_UP, end):
            time = begins if time is None else time
            rate = frame.sample_rate
            wanted = slice(max(0, round((start - time) * rate)), max(0, round((end - time) * rate)))
            time += frame.samples / rate
            yield Block(_samples(frame)[:, wanted], rate)

    def _joined_frames(self, start: float, end: float) -> Iterator[tuple[float, av.AudioFrame]]:
        """Join frames in C: making an array of each one would cost as much as decoding it."""
        queue, queued_since = av.AudioFifo(), None
        for begins, frame in self._frames(start, end):
            queued_since = begins if queued_since is None else queued_since
            frame.pts = None
            try:
                queue.write(frame)
            except ValueError:  # The rate, the channels or the sample format changed.
                if joined := queue.read():
                    yield queued_since, joined
                queue = av.AudioFifo()
                queue.write(frame)
            if queue.samples >= BLOCK and (joined := queue.read()):
                yield queued_since, joined
        if queued_since is not None and (joined := queue.read()):
            yield queued_since, joined

    def _frames(self, start: float, end: float) -> Iterator[tuple[float, av.AudioFrame]]:
        for begins, _, packet in self._packets.between(start, end):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                continue  # Damaged: carry on with the next packet, as a player would.
            for frame in frames:
                yield begins, frame

    def payload(self, start: float, end: float) -> Iterator[bytes]:
        return (bytes(packet) for _, _, packet in self._packets.between(start, end))

    def close(self) -> None:
        self._packets.close()


def _samples(frame: av.AudioFrame) -> NDArray[np.float32]:
    kind = {"u": "u", "s": "i"}.get(frame.format.name[0], "f")
    samples = np.empty((frame.layout.nb_channels, frame.samples), np.float32)
    targets = list(samples) if frame.format.is_planar else [samples.T]
    with np.errstate(over="ignore"):
        for target, plane in zip(targets, frame.planes, strict=True):
            raw = np.frombuffer(memoryview(plane), f"{kind}{frame.format.bytes}", target.size)
            target[:] = raw.reshape(target.shape)
    if kind == "u":
        samples -= 128
    if kind != "f":
        samples *= 2.0 ** (1 - frame.format.bits)
    return samples
