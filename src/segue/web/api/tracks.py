"""Tracks, artists and albums: finding them, and their sound and pictures.

A file is only ever named by its track's id. An artist is named in the query, since a name may hold
any character.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Self

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Response
from pydantic import BaseModel, Field

from segue.analysis.audio import covers
from segue.analysis.audio.files import open_audio
from segue.errors import AudioError, reason
from segue.names import credited, lead_artist
from segue.store.albums import AlbumSummary
from segue.store.names import ArtistSummary
from segue.text import one_line
from segue.track import Track
from segue.web import media
from segue.web.api.common import Id, Limit, Offset, Served, Text, TrackView, find_track

router = APIRouter(tags=["tracks"])


class TrackPage(BaseModel):
    tracks: list[TrackView]
    more: bool

    @classmethod
    def of(cls, tracks: list[Track], limit: int) -> Self:
        """Make a page of tracks that were fetched with one to spare, to show if there are more."""
        return cls(tracks=TrackView.each(tracks[:limit]), more=len(tracks) > limit)


@router.get("/tracks")
def search(services: Served, q: Text = "", offset: Offset = 0, limit: Limit = 50) -> TrackPage:
    """Find tracks by the beginnings of words in the artist, title, album or file name."""
    library = services.library
    tracks = library.search(q, limit + 1, offset) if q.strip() else library.page(limit + 1, offset)
    return TrackPage.of(tracks, limit)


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


class LoudnessView(BaseModel):
    gain: float
    album_gain: float | None = Field(description="From the tags, for an album played in order")


@router.get("/tracks/{track_id}/audio", response_class=Response)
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


@router.get("/tracks/{track_id}/loudness")
def level(services: Served, track_id: Id) -> LoudnessView:
    """Tell the ReplayGain, in dB: from the tags, or else measured."""
    with _reading(track := find_track(services, track_id)):
        own, album = services.library.browse.tagged_gains(track)
        if (gain := album if own is None else own) is None:
            return LoudnessView(gain=media.gain(track), album_gain=None)
        with open_audio(track.path):  # Players learn here why a file cannot be played.
            return LoudnessView(gain=gain, album_gain=album)


@contextmanager
def _reading(track: Track) -> Iterator[None]:
    try:
        if track.missing:  # Its old path may hold another song by now.
            raise AudioError("its file was missing at the last scan")
        yield
    except (AudioError, OSError) as error:
        raise HTTPException(404, one_line(f"Cannot play {track.name}: {reason(error)}.")) from error


# Artists and albums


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


FoundArtist = Annotated[ArtistSummary, Depends(_artist)]
FoundAlbum = Annotated[AlbumSummary, Depends(_album)]


@router.get("/artists")
def search_artists(services: Served, q: Text, limit: Limit = 12) -> list[ArtistView]:
    """Find artists by the beginnings of words in their names."""
    return ArtistView.each(services.library.browse.search_artists(q, limit))


@router.get("/artist")
def artist(services: Served, artist: FoundArtist) -> ArtistPage:
    return ArtistPage(
        **artist._asdict(),
        albums=list(map(AlbumView.of, services.library.browse.artist_albums(artist))),
        sample=TrackView.each(services.library.browse.artist_sample(artist)),
    )


@router.get("/artist/tracks")
def artist_tracks(
    services: Served, artist: FoundArtist, offset: Offset = 0, limit: Limit = 50
) -> TrackPage:
    return TrackPage.of(services.library.browse.artist_tracks(artist, limit + 1, offset), limit)


@router.get("/artist/similar")
def similar_artists(services: Served, artist: FoundArtist, limit: Limit = 12) -> list[ArtistView]:
    """List the artists who sound most like this one, the nearest first."""
    return ArtistView.each(services.library.browse.similar_artists(artist, limit))


@router.get("/albums")
def search_albums(services: Served, q: Text, limit: Limit = 12) -> list[AlbumView]:
    """Find albums by the beginnings of words in their titles and artists."""
    return list(map(AlbumView.of, services.library.browse.search_albums(q, limit)))


@router.get("/albums/{album_id}")
def album(services: Served, album: FoundAlbum) -> AlbumPage:
    tracks = TrackView.each(services.library.browse.album_tracks(album))
    return AlbumPage(**vars(AlbumView.of(album)), tracks=tracks)


@router.get("/albums/{album_id}/similar")
def similar_albums(services: Served, album: FoundAlbum, limit: Limit = 12) -> list[AlbumView]:
    """List the albums that sound most like this one, the nearest first."""
    return list(map(AlbumView.of, services.library.browse.similar_albums(album, limit)))


@router.get("/tracks/{track_id}/album")
def album_with(services: Served, track_id: Id) -> AlbumPage:
    if not (found := services.library.browse.album_of(find_track(services, track_id))):
        raise HTTPException(404, "That track is on no album.")
    return album(services, found)
