"""How long a stream really is. Headers leave the length out, guess it, or outlive the data."""

import re

from segue.audio.packets import Packets

_MP3_HEADER = re.compile(rb"(?:Xing|Info)....(....)|VBRI.{10}(....)", re.DOTALL)
_LONGEST_MP3_FRAME = 1441
_TOLERANCE = 0.5


def true_duration(packets: Packets) -> float:
    """Return the length in seconds. Only a file whose header is wrong is read to its end."""
    claimed = packets.claimed_duration
    # For a bare stream with no header, FFmpeg guesses from the bit rate of the first frames.
    sound = claimed > 0 and (not packets.bare or _is_counted_or_steady(packets))
    if sound and _ends_at(packets, claimed):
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
        with packets.path.open("rb") as file:
            file.seek(max(0, (first.pos or 0) - _LONGEST_MP3_FRAME))
            header = _MP3_HEADER.search(file.read(_LONGEST_MP3_FRAME))
        frames = int.from_bytes(header[1] or header[2]) if header else 0
        if abs(frames * (ends - begins) - claimed) <= _TOLERANCE:
            return True
    sizes = [
        packet.size
        for start in (0, claimed / 2, claimed - 1)
        for _, _, packet in list(packets.between(start, start + 0.5))[1:]
    ]
    return bool(sizes) and max(sizes) - min(sizes) <= 2  # Padding adds a byte or two.
