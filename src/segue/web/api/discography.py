"""Artists and albums. An artist is known by name, which may hold any character, so by a query."""

from collections.abc import Iterable
from typing import Annotated, Self

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel, Field

from segue.names import credited, lead_artist
from segue.store.albums import AlbumSummary
from segue.store.artists import ArtistSummary
from segue.text import one_line
from segue.web.api.common import Id, Limit, Offset, Page, Served, Text, TrackView, find_track

router = APIRouter(tags=["artists and albums"])


class ArtistView(BaseModel):
    name: str
    length: int = Field(description="How many recordings credit the artist")
    cover: int = Field(description="The track whose cover to show")

    @classmethod
    def each(cls, artists: Iterable[ArtistSummary]) -> list[Self]:
        return [cls.model_validate(artist._asdict()) for artist in artists]


class AlbumView(BaseModel):
    id: int
    title: str
    artist: str | None
    artists: list[str] = Field(description="As for a track")
    year: int | None
    cover: int = Field(description="The track whose cover to show")

    @classmethod
    def of(cls, album: AlbumSummary) -> Self:
        artists = list(filter(lead_artist, credited(album.artist)))
        return cls.model_validate(album._asdict() | {"artists": artists})


class ArtistPage(ArtistView):
    albums: list[AlbumView]
    sample: list[TrackView] = Field(description="Seeds that stand for the artist")


class AlbumPage(AlbumView):
    tracks: list[TrackView] = Field(description="In playing order")


def _artist(services: Served, name: Text) -> ArtistSummary:
    if not (artist := services.library.browse.artist(name)):
        raise HTTPException(404, one_line(f"There is no artist “{name}” in the library."))
    return artist


def _album(services: Served, album_id: Id) -> AlbumSummary:
    if not (album := services.library.browse.album(album_id)):
        raise HTTPException(404, "That album is no longer in the library.")
    return album


Artist = Annotated[ArtistSummary, Depends(_artist)]
Album = Annotated[AlbumSummary, Depends(_album)]


@router.get("/artists")
def search_artists(services: Served, q: Text, limit: Limit = 12) -> list[ArtistView]:
    """Find artists by the beginnings of words in their names."""
    return ArtistView.each(services.library.browse.search_artists(q, limit))


@router.get("/artist")
def artist(services: Served, artist: Artist) -> ArtistPage:
    return ArtistPage(
        **artist._asdict(),
        albums=list(map(AlbumView.of, services.library.browse.artist_albums(artist))),
        sample=TrackView.each(services.library.browse.artist_sample(artist)),
    )


@router.get("/artist/tracks")
def artist_tracks(services: Served, artist: Artist, offset: Offset = 0, limit: Limit = 50) -> Page:
    return Page.of(services.library.browse.artist_tracks(artist, limit + 1, offset), limit)


@router.get("/artist/similar")
def similar_artists(services: Served, artist: Artist, limit: Limit = 12) -> list[ArtistView]:
    """List the artists who sound most like this one, the nearest first."""
    return ArtistView.each(services.library.browse.similar_artists(artist, limit))


@router.get("/albums")
def search_albums(services: Served, q: Text, limit: Limit = 12) -> list[AlbumView]:
    """Find albums by the beginnings of words in their titles and artists."""
    return list(map(AlbumView.of, services.library.browse.search_albums(q, limit)))


@router.get("/albums/{album_id}")
def album(services: Served, album: Album) -> AlbumPage:
    tracks = TrackView.each(services.library.browse.album_tracks(album))
    return AlbumPage(**vars(AlbumView.of(album)), tracks=tracks)


@router.get("/albums/{album_id}/similar")
def similar_albums(services: Served, album: Album, limit: Limit = 12) -> list[AlbumView]:
    """List the albums that sound most like this one, the nearest first."""
    return list(map(AlbumView.of, services.library.browse.similar_albums(album, limit)))


@router.get("/tracks/{track_id}/album")
def album_with(services: Served, track_id: Id) -> AlbumPage:
    if not (found := services.library.browse.album_of(find_track(services, track_id))):
        raise HTTPException(404, "That track is on no album.")
    return album(services, found)
