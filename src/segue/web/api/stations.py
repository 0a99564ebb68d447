"""Stored radios."""

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel

from segue.store.radios import Station
from segue.web.api.common import Body, Format, Id, Served, Text, download
from segue.web.services import Services

router = APIRouter(prefix="/stations", tags=["stations"])


class StationView(BaseModel):
    id: int
    name: str
    accepted: int
    skipped: int
    last_played: float | None


class Renaming(Body):
    name: Text


def find_station(services: Services, station_id: int) -> Station:
    for station in services.library.stations():
        if station.id == station_id:
            return station
    raise HTTPException(404, "That station is gone.")


@router.get("")
def stations(services: Served) -> list[StationView]:
    return [StationView.model_validate(each._asdict()) for each in services.library.stations()]


@router.patch("/{station_id}", status_code=204)
def rename(services: Served, station_id: Id, body: Renaming) -> None:
    services.library.rename_station(find_station(services, station_id).name, body.name)


@router.post("/{station_id}/rewind", status_code=204)
def rewind(services: Served, station_id: Id) -> None:
    """Let a station play its tracks again, except those skipped."""
    services.library.rewind_station(find_station(services, station_id).name)


@router.delete("/{station_id}", status_code=204)
def delete(services: Served, station_id: Id) -> None:
    services.library.delete_station(find_station(services, station_id).name)


@router.get("/{station_id}/export", response_class=Response)
def export(services: Served, station_id: Id, format: Format = "m3u") -> Response:
    """Download a station's seeds and accepted tracks."""
    tracks = services.library.station_tracks(find_station(services, station_id).name)
    return download(services.library.export(tracks, format=format), format)
