"""The types and look-ups that several parts of the API share."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from fastapi import Depends, HTTPException, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field, create_model

from segue.jobs import JobStatus
from segue.names import album_title, credited, lead_artist
from segue.selection.filters import FILTERS
from segue.text import one_line
from segue.track import Track
from segue.web.services import Services

Id = Annotated[int, Field(ge=1, lt=2**53)]
Text = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]
Texts = Annotated[list[Text], Field(max_length=100)]
Number = Annotated[int, Field(ge=0, lt=2**53)]
Weights = Annotated[dict[Text, float], Field(max_length=20)]
Limit = Annotated[int, Query(ge=1, le=500)]
Offset = Annotated[int, Query(ge=0, lt=2**31)]
Format = Literal["m3u", "m3u8", "xspf", "json"]

HTTP_FILTERS = {name: option for name, option in FILTERS.items() if not option.names_files}
"""The filters that any caller may set: the API reads no file by name."""

_MEDIA_TYPES = {"xspf": "application/xspf+xml", "json": "application/json"}


async def _services(request: Request) -> Any:
    return request.app.state.services


Served = Annotated[Services, Depends(_services)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Problem(BaseModel):
    detail: str


class TrackView(BaseModel):
    id: int
    title: str
    artist: str | None
    album: str | None
    genre: str | None
    year: int | None
    duration: float
    path: str
    missing: bool
    artists: list[str] = Field(description='Each one that is credited, but none such as "Unknown"')
    on_album: bool = Field(description="Whether /tracks/{id}/album finds one")
    composer: str | None
    track_number: int | None
    disc_number: int | None
    tempo: float | None
    energy: float | None

    @classmethod
    def of(cls, track: Track) -> Self:
        names = (name for tag in track.artists or [track.artist or ""] for name in credited(tag))
        shown = {
            "title": track.title or one_line(track.path.stem),
            "path": one_line(track.path),
            "artists": list(dict.fromkeys(filter(lead_artist, names))),
            "on_album": bool(album_title(track.album)),
        }
        return cls.model_validate(vars(track) | shown)

    @classmethod
    def each(cls, tracks: Iterable[Track]) -> list[Self]:
        return [cls.of(track) for track in tracks]


def _filter_fields() -> dict[str, Any]:
    types = {list[str]: (Texts, []), bool: (bool, False), int: (Number | None, None)}
    return {
        name: (types[option.kind][0], Field(types[option.kind][1], description=option.help))
        for name, option in HTTP_FILTERS.items()
    }


if TYPE_CHECKING:
    FilterOptions = Body
else:
    # `rules` can only be switched off.
    FilterOptions = create_model(
        "FilterOptions", __base__=Body, **_filter_fields(), rules=(bool, True)
    )


def given(filters: FilterOptions) -> dict[str, Any]:
    """Return the filters that were set, as keywords for the library."""
    return filters.model_dump(exclude_defaults=True)


def find_tracks(services: Services, ids: list[int]) -> list[Track]:
    tracks = services.library.tracks_by_id(ids)
    if unknown := set(ids) - {track.id for track in tracks}:
        raise HTTPException(404, f"There is no track {min(unknown)} in the library.")
    return tracks


def find_track(services: Services, track_id: int) -> Track:
    return find_tracks(services, [track_id])[0]


def job_error(status: JobStatus) -> str | None:
    return one_line(status.report["error"]) if "error" in status.report else None


def download(playlist: bytes, format: Format) -> Response:
    headers = {"content-disposition": f'attachment; filename="playlist.{format}"'}
    return Response(playlist, 200, headers, _MEDIA_TYPES.get(format, "audio/x-mpegurl"))
