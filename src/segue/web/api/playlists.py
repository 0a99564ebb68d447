"""Making playlists. The server keeps none: the page holds the list while it is edited."""

from typing import Annotated, Literal, Self

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from segue.track import Playlist
from segue.web.api.common import (
    Body,
    FilterOptions,
    Format,
    Id,
    Served,
    Text,
    TrackView,
    Weights,
    download,
    find_track,
    find_tracks,
    given,
)

router = APIRouter(prefix="/playlists", tags=["playlists"])

MOST_TRACKS = 1000
Ids = Annotated[list[Id], Field(max_length=MOST_TRACKS)]


class Measure(Body):
    method: Text | None = None
    weights: Weights = Field(default={})


class Similar(Measure):
    seeds: Ids
    unlike: Ids = Field(default=[])
    n: int | None = Field(None, ge=1, le=MOST_TRACKS)
    minutes: float | None = Field(None, gt=0, le=3000)
    order: Literal["flow", "rank"] = "flow"
    variety: float = Field(0, ge=0, le=1)
    random_seed: int = Field(0, ge=0, lt=2**53)
    filters: FilterOptions = FilterOptions()


class Journey(Measure):
    first: Id
    last: Id
    n: int = Field(20, ge=2, le=MOST_TRACKS)
    filters: FilterOptions = FilterOptions()


class Chosen(Measure):
    tracks: Ids


class Export(Body):
    tracks: list[Id] = Field(max_length=10 * MOST_TRACKS)
    format: Format = "m3u"
    player: Literal["vlc", "mpv", "mpd"] | None = None
    relative_to: Text | None = None
    prefix: Text | None = None


class PlaylistView(BaseModel):
    tracks: list[TrackView]
    notice: str | None

    @classmethod
    def of(cls, playlist: Playlist) -> Self:
        return cls(tracks=TrackView.each(playlist), notice=playlist.notice)


@router.post("/similar")
def similar(services: Served, body: Similar) -> PlaylistView:
    """Make what `segue playlist` would."""
    options = body.model_dump(exclude={"seeds", "unlike", "filters"}) | given(body.filters)
    seeds, unlike = find_tracks(services, body.seeds), find_tracks(services, body.unlike)
    return PlaylistView.of(services.library.playlist(seeds, unlike=unlike, **options))


@router.post("/path")
def path(services: Served, body: Journey) -> PlaylistView:
    """Make what `segue path` would."""
    options = body.model_dump(exclude={"first", "last", "filters"}) | given(body.filters)
    first, last = find_track(services, body.first), find_track(services, body.last)
    return PlaylistView.of(services.library.path(first, last, **options))


@router.post("/sort")
def sort(services: Served, body: Chosen) -> PlaylistView:
    """Put tracks in an order that flows, less those never to play."""
    tracks = [t for t in find_tracks(services, body.tracks) if not services.library.is_banned(t)]
    return PlaylistView.of(services.library.sort(tracks, body.method, weights=body.weights))


@router.post("/export", response_class=Response)
def export(services: Served, body: Export) -> Response:
    """Download tracks as a playlist file."""
    tracks, how = find_tracks(services, body.tracks), body.model_dump(exclude={"tracks"})
    return download(services.library.export(tracks, **how), body.format)
