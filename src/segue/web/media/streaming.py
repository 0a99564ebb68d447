"""A track's sound as an answer to a request, which may ask for a range of bytes."""

import os
import re

from fastapi import Response
from fastapi.responses import FileResponse, JSONResponse, StreamingResponse

from segue.audio.ffmpeg import FFmpegDecoder
from segue.audio.files import open_audio
from segue.audio.kinds import extension
from segue.track import Track
from segue.web.media.wav import Wav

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


def stream(track: Track, wanted: str, *, transcode: bool) -> Response:
    """Return the file itself if browsers play it, and otherwise a WAV. `wanted` is the Range."""
    if not transcode and (media_type := _media_type(track)):
        return FileResponse(track.path, media_type=media_type)
    wav = Wav(track)
    start, stop, status, headers = 0, wav.size, 200, {"accept-ranges": "bytes"}
    # A server may ignore a Range that it does not understand, such as one of several parts.
    if match := re.fullmatch(r"bytes=(\d{1,18})-(\d{0,18})|bytes=-(\d{1,18})", wanted):
        first, last, tail = match.groups()
        start = max(0, wav.size - int(tail)) if tail else int(first)
        stop = min(int(last) + 1, wav.size) if last else wav.size
        if start >= stop:
            problem = {"detail": "That range of bytes is not in the track."}
            return JSONResponse(problem, 416, {"content-range": f"bytes */{wav.size}"})
        status, headers["content-range"] = 206, f"bytes {start}-{stop - 1}/{wav.size}"
    headers["content-length"] = str(stop - start)
    return StreamingResponse(wav.read(start, stop), status, headers, "audio/wav")


def _media_type(track: Track) -> str | None:
    if track.start is not None:
        return None
    # Opening it also makes sure that whatever lies at this path now is audio.
    with open_audio(track.path) as decoder:
        kind = (extension(os.fsencode(track.path)), decoder.codec)
        return _PLAYABLE.get(kind) if isinstance(decoder, FFmpegDecoder) else None
