"""Finding tracks, and their sound and pictures. A file is only ever named by its track's id."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Query, Response
from pydantic import BaseModel

from segue.errors import AudioError, reason
from segue.text import one_line
from segue.track import Track
from segue.web.api.common import Id, Served, Text, TrackView, find_track
from segue.web.media import covers, loudness, streaming

router = APIRouter(tags=["tracks"])

Limit = Annotated[int, Query(ge=1, le=500)]


class Page(BaseModel):
    tracks: list[TrackView]
    more: bool


class Loudness(BaseModel):
    gain: float


@router.get("/tracks")
def search(
    services: Served,
    q: Text = "",
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    limit: Limit = 50,
) -> Page:
    """Find tracks by the beginnings of words in the artist, title, album or file name."""
    library = services.library
    tracks = library.search(q, limit + 1, offset) if q.strip() else library.page(limit + 1, offset)
    return Page(tracks=TrackView.each(tracks[:limit]), more=len(tracks) > limit)


@router.get("/suggestions")
def suggestions(services: Served, limit: Limit = 12) -> list[TrackView]:
    """Draw tracks at random."""
    return TrackView.each(services.library.random_tracks(limit))


@router.get("/tracks/{track_id}")
def track(services: Served, track_id: Id) -> TrackView:
    return TrackView.of(find_track(services, track_id))


@router.get("/tracks/{track_id}/audio", response_class=Response)
def audio(
    services: Served, track_id: Id, transcode: bool = False, range: Annotated[str, Header()] = ""
) -> Response:
    """Stream the file, or a WAV if browsers cannot play it or `transcode` is set."""
    with _reading(found := find_track(services, track_id)):
        return streaming.stream(found, range, transcode=transcode)


@router.get("/tracks/{track_id}/loudness")
def level(services: Served, track_id: Id) -> Loudness:
    """Measure the ReplayGain, in dB."""
    with _reading(found := find_track(services, track_id)):
        return Loudness(gain=loudness.gain(found))


@router.get("/tracks/{track_id}/cover", response_class=Response)
def cover(
    services: Served, track_id: Id, size: Annotated[int, Query(ge=16, le=1024)] = 512
) -> Response:
    """Return a JPEG, or 204 if the track has no picture."""
    jpeg = covers.cover(find_track(services, track_id).path, size)
    headers = {"cache-control": "private, max-age=600", "vary": "cookie"}
    return Response(jpeg, 200 if jpeg else 204, headers, "image/jpeg")


@router.put("/never/{track_id}", status_code=204)
def ban(services: Served, track_id: Id) -> None:
    """Keep a track out of every radio and playlist."""
    services.library.never(find_track(services, track_id))


@router.delete("/never/{track_id}", status_code=204)
def lift_ban(services: Served, track_id: Id) -> None:
    services.library.never(find_track(services, track_id), False)


@contextmanager
def _reading(track: Track) -> Iterator[None]:
    try:
        if track.missing:  # Its old path may hold another song by now.
            raise AudioError("its file was missing at the last scan")
        yield
    except (AudioError, OSError) as error:
        raise HTTPException(404, one_line(f"Cannot play {track.name}: {reason(error)}.")) from error
