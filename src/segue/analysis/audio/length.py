"""How long a stream really is. Headers leave the length out, guess it, or outlive the data."""

from segue.analysis.audio.framing import counted_mp3_frames
from segue.analysis.audio.packets import Packets

_TOLERANCE = 0.5


def true_duration(packets: Packets) -> float:
    """Return the length in seconds. Only a file whose header is wrong is read to its end."""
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
