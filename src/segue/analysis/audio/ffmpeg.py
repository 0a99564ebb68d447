"""Decoding with FFmpeg, which reads nearly every file, and a stream's true length and bit rate."""

from collections.abc import Iterator
from contextlib import closing

import av
import numpy as np
from av.stream import Disposition
from numpy.typing import NDArray

from segue.analysis.audio.decoder import BLOCK, Block
from segue.analysis.audio.framing import audio_size, counted_mp3_frames
from segue.analysis.audio.packets import Packets
from segue.analysis.audio.paged import PagedFile

# Seconds decoded and dropped after a seek, since a lossy frame leans on those before it.
_RUN_UP = 0.15

_TOLERANCE = 0.5  # Seconds by which a header's length may be off.

# Besides bare streams, these hold nothing but audio between their headers and their last tags.
_PLAIN_FORMATS = {"flac", "ogg", "wv", "ape", "mpc", "mpc8", "tta", "tak", "shn"}
# These do not know the rate: FFmpeg goes by the codec's header or its first frame.
_UNCOUNTED_FORMATS = {"caf", "matroska", "mpegts", "ogg"}
_EXCERPTS = 6
_SLACK = 0.02  # The share by which a declared bit rate may be off.


class FFmpegDecoder:
    """A `Decoder` that reads with FFmpeg."""

    def __init__(self, file: PagedFile, *, exact: bool) -> None:
        self.file = file
        self._packets = packets = Packets(file, exact=exact)
        self.codec = packets.stream.codec_context.codec.canonical_name
        samples = packets.stream.codec_context.format
        floats = bool(samples) and samples.name.startswith(("flt", "dbl"))
        self.unscaled = floats and self.codec.startswith(("pcm", "wavpack"))
        self.metadata = packets.metadata
        self.duration = _true_duration(packets)

    def bitrate(self) -> int | None:
        return _bitrate(self._packets, self.duration) if self.duration > 0 else None

    def blocks(self, start: float, end: float) -> Iterator[Block]:
        time = None
        for begins, frame in self._joined_frames(start - _RUN_UP, end):
            time = begins if time is None else time
            rate = frame.sample_rate
            wanted = slice(max(0, round((start - time) * rate)), max(0, round((end - time) * rate)))
            time += frame.samples / rate
            yield Block(_samples(frame)[:, wanted], rate, frame.layout.name)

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


def _true_duration(packets: Packets) -> float:
    """Return the length in seconds, which headers leave out, guess, or keep when data is lost.

    Only a file whose header is wrong is read to its end.
    """
    claimed = packets.claimed_duration
    # FFmpeg guesses: from the bit rate of a bare stream's first frames, and from the clock of a
    # broadcast, which starts again where recordings were joined.
    guessed = not _is_counted_or_steady(packets) if packets.bare else packets.format == "mpegts"
    if claimed > 0 and not guessed and _ends_at(packets, claimed):
        return claimed
    packets.seekable = False
    return max((ends for _, ends, _ in packets.between(0)), default=0.0)


def _ends_at(packets: Packets, time: float) -> bool:
    tail = packets.between(time - _TOLERANCE, time + 2 * _TOLERANCE)
    return abs(max((ends for _, ends, _ in tail), default=0.0) - time) <= _TOLERANCE


def _is_counted_or_steady(packets: Packets) -> bool:
    """Whether a header's count of frames gave the length, or the bit rate never changes."""
    claimed = packets.claimed_duration
    for begins, ends, first in packets.between(0, 0.001):
        frames = counted_mp3_frames(packets.file, first.pos or 0)
        if abs(frames * (ends - begins) - claimed) <= _TOLERANCE:
            return True
    sizes = [
        packet.size
        for start in (0, claimed / 2, claimed - 1)
        for _, _, packet in list(packets.between(start, start + 0.5))[1:]
    ]
    return bool(sizes) and max(sizes) - min(sizes) <= 2  # Padding adds a byte or two.


def _bitrate(packets: Packets, duration: float) -> int | None:
    """Return the audio's bits a second. Headers leave that out, or give the encoder's target."""
    declared = packets.stream.codec_context.bit_rate or 0
    streams = [
        s for s in packets.container.streams if Disposition.attached_pic not in s.disposition
    ]
    if len(streams) == 1 and (packets.bare or packets.format in _PLAIN_FORMATS):
        measured = 8 * audio_size(packets.file) / duration
    elif not declared or packets.format in _UNCOUNTED_FORMATS:
        measured = _of_excerpts(packets, duration)
    else:
        return declared
    # A constant rate should read as its round figure.
    return (declared if abs(measured - declared) < _SLACK * declared else round(measured)) or None


def _of_excerpts(packets: Packets, duration: float) -> float:
    # Reading adds to FFmpeg's index, which would shift where later seeks land.
    own = Packets(packets.file, exact=False)
    size, seconds = 0, 0.0
    with closing(own):
        for number in range(_EXCERPTS):
            start = duration * (number + 0.5) / _EXCERPTS
            for begins, ends, packet in own.between(start, start + 0.5):
                size, seconds = size + packet.size, seconds + ends - begins
    return 8 * size / seconds if seconds else 0.0
