"""A track's sound, and how loud it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Response
from pydantic import BaseModel, Field

from segue.analysis.audio.files import open_audio
from segue.errors import AudioError, reason
from segue.text import one_line
from segue.track import Track
from segue.web import media
from segue.web.api.common import Id, Served, find_track

router = APIRouter(prefix="/tracks/{track_id}", tags=["tracks"])


class Loudness(BaseModel):
    gain: float
    album_gain: float | None = Field(description="From the tags, for an album played in order")


@router.get("/audio", response_class=Response)
def audio(
    services: Served,
    track_id: Id,
    transcode: bool = False,
    range: Annotated[str, Header()] = "",
    if_range: Annotated[str | None, Header()] = None,
) -> Response:
    """Stream the file, or a WAV if browsers cannot play it or `transcode` is set."""
    with _reading(track := find_track(services, track_id)):
        return media.stream(track, range, if_range, transcode=transcode)


@router.get("/loudness")
def level(services: Served, track_id: Id) -> Loudness:
    """Tell the ReplayGain, in dB: from the tags, or else measured."""
    with _reading(track := find_track(services, track_id)):
        own, album = services.library.browse.tagged_gains(track)
        if (gain := album if own is None else own) is None:
            return Loudness(gain=media.gain(track), album_gain=None)
        with open_audio(track.path):  # Players learn here why a file cannot be played.
            return Loudness(gain=gain, album_gain=album)


@contextmanager
def _reading(track: Track) -> Iterator[None]:
    try:
        if track.missing:  # Its old path may hold another song by now.
            raise AudioError("its file was missing at the last scan")
        yield
    except (AudioError, OSError) as error:
        raise HTTPException(404, one_line(f"Cannot play {track.name}: {reason(error)}.")) from error
