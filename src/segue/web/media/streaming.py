"""A track's sound as an answer to a request, which may ask for a range of bytes."""

import os
import re

from fastapi import HTTPException, Response
from fastapi.responses import FileResponse, StreamingResponse
from starlette.types import Receive, Scope, Send

from segue.analysis.audio.extensions import extension
from segue.analysis.audio.ffmpeg import FFmpegDecoder
from segue.analysis.audio.files import open_audio
from segue.track import Track
from segue.web.media.wav import Wav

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


class _WholeFile(FileResponse):
    """FileResponse would refuse a range in a unit that it does not know."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = [header for header in scope["headers"] if header[0] != b"range"]
        await super().__call__({**scope, "headers": headers}, receive, send)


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


def _applies(wanted: str, if_range: str | None, *validators: str) -> bool:
    """A Range in another unit, or for another version, is ignored (RFC 9110, 14.2 and 13.1.5)."""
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
        kind = (extension(os.fsencode(track.path)), decoder.codec)
        return _PLAYABLE.get(kind) if isinstance(decoder, FFmpegDecoder) else None
