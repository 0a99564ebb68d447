"""Writing a track as an MP3 that any player takes: constant bit rate, stereo, ID3v2.3."""

import math
from typing import BinaryIO

import av
from av.stream import Disposition

from segue.analysis.audio.covers import cover
from segue.analysis.audio.files import open_audio
from segue.analysis.audio.sound import DecodedSound
from segue.track import Track

_BITRATE = 256_000
_COVER_PIXELS = 500


def mp3_size(track: Track, seconds: float) -> int:
    """Return the most bytes that `write_mp3` writes for so many seconds."""
    tags = sum(4 * len(value) + 32 for value in _tags(track).values())
    return math.ceil((seconds + 0.25) * _BITRATE / 8) + tags + len(_cover(track))


def write_mp3(track: Track, file: BinaryIO) -> None:
    """Encode the track's part of its file, with the track's tags and cover."""
    with open_audio(track.path, exact=True) as decoder:
        sound = DecodedSound(decoder, track.start, track.end)
        rate = 44100 if sound.source_rate() % 48000 else 48000
        with av.open(file, "w", "mp3", container_options={"id3v2_version": "3"}) as output:
            output.metadata.update(_tags(track))
            stream = output.add_stream("libmp3lame", rate, layout="stereo", format="s16p")
            stream.bit_rate = _BITRATE
            if jpeg := _cover(track):
                _attach(jpeg, output)
            for frame in sound.stereo(rate):
                frame.pts = None
                output.mux(stream.encode(frame))
            output.mux(stream.encode(None))


def _cover(track: Track) -> bytes:
    return cover(track.path, _COVER_PIXELS) or b""


def _attach(jpeg: bytes, output: av.container.OutputContainer) -> None:
    # FFmpeg wants a size, but writes none.
    stream = output.add_mux_stream("mjpeg", width=_COVER_PIXELS, height=_COVER_PIXELS)
    stream.disposition = Disposition.attached_pic
    stream.metadata["comment"] = "Cover (front)"
    packet = av.Packet(jpeg)
    packet.stream, packet.pts = stream, 0
    output.mux(packet)


def _tags(track: Track) -> dict[str, str]:
    tags = {
        "title": track.title or track.path.stem,
        "artist": track.artist,
        "album": track.album,
        "album_artist": track.album_artist,
        "composer": track.composer,
        "genre": track.genre,
        "date": track.year,
        "track": track.track_number,
        "disc": track.disc_number,
    }
    return {key: str(tag).encode(errors="replace").decode() for key, tag in tags.items() if tag}
