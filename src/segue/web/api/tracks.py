"""Finding tracks, and their pictures. A file is only ever named by its track's id."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from segue.analysis.audio import covers
from segue.web.api import discography, mixes
from segue.web.api.common import Id, Limit, Offset, Page, Served, Text, TrackView, find_track

router = APIRouter(tags=["tracks"])
router.include_router(discography.router)
router.include_router(mixes.router)


@router.get("/tracks")
def search(services: Served, q: Text = "", offset: Offset = 0, limit: Limit = 50) -> Page:
    """Find tracks by the beginnings of words in the artist, title, album or file name."""
    library = services.library
    tracks = library.search(q, limit + 1, offset) if q.strip() else library.page(limit + 1, offset)
    return Page.of(tracks, limit)


@router.get("/suggestions")
def suggestions(services: Served, limit: Limit = 12) -> list[TrackView]:
    """Draw tracks at random."""
    return TrackView.each(services.library.browse.random_tracks(limit))


@router.get("/tracks/{track_id}")
def track(services: Served, track_id: Id) -> TrackView:
    return TrackView.of(find_track(services, track_id))


@router.get("/tracks/{track_id}/cover", response_class=Response)
def cover(
    services: Served, track_id: Id, size: Annotated[int, Query(ge=16, le=1024)] = 512
) -> Response:
    """Return a JPEG, or 204 if the track has no picture."""
    jpeg = covers.cover(find_track(services, track_id).path, size)
    headers = {"cache-control": "private, max-age=600"}
    return Response(jpeg, 200 if jpeg else 204, headers, "image/jpeg")
