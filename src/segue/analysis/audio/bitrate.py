"""Bits a second of the audio alone. Headers leave the rate out, or give the encoder's target."""

from contextlib import closing

from av.stream import Disposition

from segue.analysis.audio.framing import audio_size
from segue.analysis.audio.packets import Packets

# Besides bare streams, these hold nothing but audio between their headers and their last tags.
_PLAIN_FORMATS = {"flac", "ogg", "wv", "ape", "mpc", "mpc8", "tta", "tak", "shn"}
# These do not know the rate: FFmpeg goes by the codec's header or its first frame.
_UNCOUNTED_FORMATS = {"caf", "matroska", "mpegts", "ogg"}
_EXCERPTS = 6
_SLACK = 0.02


def bitrate(packets: Packets, duration: float) -> int | None:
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
