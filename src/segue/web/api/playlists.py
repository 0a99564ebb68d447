"""Making playlists and downloading them, with nothing stored."""

from typing import Annotated, Literal, Self

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from segue.track import Playlist
from segue.web.api import recipes, stored_playlists
from segue.web.api.common import (
    FilterOptions,
    Id,
    Served,
    TrackView,
    download,
    find_track,
    find_tracks,
    given,
)
from segue.web.api.recipes import MOST_TRACKS, Measure

router = APIRouter(tags=["playlists"])
router.include_router(stored_playlists.router)
router.include_router(recipes.router)

Ids = Annotated[list[Id], Field(max_length=MOST_TRACKS)]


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


class Export(stored_playlists.FileOptions):
    tracks: list[Id] = Field(max_length=10 * MOST_TRACKS)


class PlaylistView(BaseModel):
    tracks: list[TrackView]
    notice: str | None

    @classmethod
    def of(cls, playlist: Playlist) -> Self:
        return cls(tracks=TrackView.each(playlist), notice=playlist.notice)


@router.post("/playlists/similar")
def similar(services: Served, body: Similar) -> PlaylistView:
    """Make what `segue playlist` would."""
    options = body.model_dump(exclude={"seeds", "unlike", "filters"}) | given(body.filters)
    seeds, unlike = find_tracks(services, body.seeds), find_tracks(services, body.unlike)
    return PlaylistView.of(services.library.playlist(seeds, unlike=unlike, **options))


@router.post("/playlists/path")
def path(services: Served, body: Journey) -> PlaylistView:
    """Make what `segue path` would."""
    options = body.model_dump(exclude={"first", "last", "filters"}) | given(body.filters)
    first, last = find_track(services, body.first), find_track(services, body.last)
    return PlaylistView.of(services.library.path(first, last, **options))


@router.post("/playlists/sort")
def sort(services: Served, body: Chosen) -> PlaylistView:
    """Put tracks in an order that flows, less those never to play."""
    tracks = [
        t for t in find_tracks(services, body.tracks) if not services.library.browse.is_banned(t)
    ]
    return PlaylistView.of(services.library.sort(tracks, body.method, weights=body.weights))


@router.post("/playlists/export", response_class=Response)
def export(services: Served, body: Export) -> Response:
    """Download tracks as a playlist file, less any that have left the library."""
    tracks = services.library.tracks_by_id(body.tracks) or find_tracks(services, body.tracks)
    how = body.model_dump(exclude={"tracks"})
    return download(services.library.export(tracks, **how), body.format)
