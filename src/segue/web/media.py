"""What a browser needs of a track: sound that it can play, and a level."""

import os
import re
import struct
from collections.abc import Generator, Iterator
from functools import lru_cache

from fastapi import HTTPException, Response
from fastapi.responses import FileResponse, StreamingResponse
from starlette.types import Receive, Scope, Send

from segue.analysis.audio.extensions import extension
from segue.analysis.audio.ffmpeg import FFmpegDecoder
from segue.analysis.audio.files import open_audio
from segue.analysis.audio.sound import DecodedSound
from segue.analysis.dsp.replaygain import BLOCK, RATE, ReplayGain
from segue.track import Track

_RANGE = re.compile(r"bytes=(?:(\d{1,20})-(\d{0,20})|-(\d{1,20}))", re.IGNORECASE)
_PLAYABLE = {
    (b"mp3", "mp3"): "audio/mpeg",
    (b"m4a", "aac"): "audio/mp4",
    (b"m4b", "aac"): "audio/mp4",
    (b"flac", "flac"): "audio/flac",
    (b"ogg", "vorbis"): "audio/ogg",
    (b"ogg", "opus"): "audio/ogg",
    (b"opus", "opus"): "audio/ogg",
    (b"wav", "pcm_s16le"): "audio/wav",
}
_HEADER_BYTES, _FRAME_BYTES = 44, 4
_LARGEST_DATA = 2**32 - 1 - _HEADER_BYTES
_LOWEST_RATE, _HIGHEST_RATE, _USUAL_RATE = 8000, 96000, 48000
_SILENCE = bytes(1 << 16)
_EXCERPTS, _EXCERPT_SECONDS = 10, 2.0


def stream(track: Track, wanted: str, if_range: str | None, *, transcode: bool) -> Response:
    """Return the file itself if browsers play it, and otherwise a WAV. `wanted` is the Range."""
    stat = track.path.stat()
    if not transcode and (media_type := _media_type(track)):
        whole = _WholeFile(track.path, media_type=media_type, stat_result=stat)
        if not _applies(wanted, if_range, whole.headers["etag"], whole.headers["last-modified"]):
            return whole
        _span(wanted, stat.st_size)  # FileResponse would refuse with no reason.
        return FileResponse(track.path, media_type=media_type, stat_result=stat)
    wav = Wav(track)
    etag = f'"wav-{stat.st_mtime_ns:x}-{stat.st_size:x}-{wav.size:x}"'
    wanted = wanted if _applies(wanted, if_range, etag) else ""
    start, stop = _span(wanted, wav.size)
    headers = {"accept-ranges": "bytes", "content-length": str(stop - start), "etag": etag}
    if wanted:
        headers["content-range"] = f"bytes {start}-{stop - 1}/{wav.size}"
    return StreamingResponse(wav.read(start, stop), 206 if wanted else 200, headers, "audio/wav")


@lru_cache(maxsize=1024)
def gain(track: Track) -> float:
    """Return the ReplayGain in dB, from excerpts spread over the track."""
    meter, heard = ReplayGain(), 0
    with open_audio(track.path, exact=track.start is not None) as decoder:
        sound = DecodedSound(decoder, track.start, track.end)
        stride = sound.duration / _EXCERPTS
        seconds = min(_EXCERPT_SECONDS, stride)
        for number in range(_EXCERPTS):
            samples = sound.read((number + 0.5) * stride - seconds / 2, seconds, RATE)
            meter.add(samples)
            heard += len(samples)
    return meter.gain() if heard >= BLOCK else 0.0


class _WholeFile(FileResponse):
    """A file sent whole, whatever the Range. FileResponse would refuse an unknown unit."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = [header for header in scope["headers"] if header[0] != b"range"]
        await super().__call__({**scope, "headers": headers}, receive, send)


def _applies(wanted: str, if_range: str | None, *validators: str) -> bool:
    """Return whether a Range is in bytes and for this version (RFC 9110, 14.2 and 13.1.5)."""
    return wanted.partition("=")[0].lower() == "bytes" and if_range in (None, *validators)


def _span(wanted: str, size: int) -> tuple[int, int]:
    """Return the first byte that a Range asks for, and the one after its last."""
    if match := _RANGE.fullmatch(wanted or "bytes=0-"):
        first, last, tail = match.groups()
        start = max(0, size - int(tail)) if tail else int(first)
        stop = min(int(last) + 1, size) if last else size
        if start < stop:
            return start, stop
    detail = "Ask for one range of bytes that is in the track."
    raise HTTPException(416, detail, {"content-range": f"bytes */{size}"})


def _media_type(track: Track) -> str | None:
    if track.start is not None:
        return None
    # Opening it also makes sure that whatever lies at this path now is audio.
    with open_audio(track.path) as decoder:
        format = (extension(os.fsencode(track.path)), decoder.codec)
        return _PLAYABLE.get(format) if isinstance(decoder, FFmpegDecoder) else None


class Wav:
    """A track as a WAV file that is never written: each range of bytes is decoded on demand.

    It is 16-bit stereo, at the file's own rate if browsers take that.
    """

    def __init__(self, track: Track) -> None:
        self._track = track
        with open_audio(track.path, exact=True) as decoder:
            sound = DecodedSound(decoder, track.start, track.end)
            rate, seconds = sound.source_rate(), sound.duration
        self.rate = rate if _LOWEST_RATE <= rate <= _HIGHEST_RATE else _USUAL_RATE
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
        with open_audio(self._track.path, exact=True) as decoder:
            sound = DecodedSound(decoder, self._track.start, self._track.end)
            for piece in sound.stereo(self.rate, frame / self.rate):
                yield piece.to_ndarray().astype("<i2").tobytes()
        while True:  # The length was promised, even if the file is damaged or a little shorter.
            yield _SILENCE

    def _header(self) -> bytes:
        layout = struct.pack("<HHIIHH", 1, 2, self.rate, self.rate * _FRAME_BYTES, _FRAME_BYTES, 16)
        return (
            struct.pack("<4sI8sI", b"RIFF", self.size - 8, b"WAVEfmt ", len(layout))
            + layout
            + struct.pack("<4sI", b"data", self.size - _HEADER_BYTES)
        )
