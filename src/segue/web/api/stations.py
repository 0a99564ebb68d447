"""What listening leaves behind: stations, the history with its verdicts, and bans."""

import math
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from pydantic import BaseModel

from segue.store.plays import Verdict
from segue.web.api.common import Body, Format, Id, Served, Text, TrackView, download, find_track
from segue.web.services import Services

router = APIRouter()
_stations = APIRouter(prefix="/stations", tags=["stations"])
_history = APIRouter(tags=["history"])


class StationView(BaseModel):
    id: int
    name: str
    accepted: int
    skipped: int
    last_played: float | None


class StationName(Body):
    name: Text


class HeardPlay(BaseModel):
    track: TrackView
    time: float
    verdict: Verdict | None
    heard: float | None


class HistoryPage(BaseModel):
    plays: list[HeardPlay]
    more: bool


class VerdictChange(Body):
    """A new verdict on the play of a track at a time."""

    track: Id
    time: float
    verdict: Literal["accepted", "skipped"] | None


def station_name(services: Services, station_id: int) -> str:
    if name := services.library.sessions.station_name(station_id):
        return name
    raise HTTPException(404, "That station is gone.")


@_stations.get("")
def stations(services: Served) -> list[StationView]:
    return [StationView.model_validate(each._asdict()) for each in services.library.stations()]


@_stations.patch("/{station_id}", status_code=204)
def rename(services: Served, station_id: Id, body: StationName) -> None:
    services.library.rename_station(station_name(services, station_id), body.name)


@_stations.post("/{station_id}/rewind", status_code=204)
def rewind(services: Served, station_id: Id) -> None:
    """Let a station play its tracks again, except those skipped."""
    services.library.rewind_station(station_name(services, station_id))


@_stations.delete("/{station_id}", status_code=204)
def delete(services: Served, station_id: Id) -> None:
    services.library.delete_station(station_name(services, station_id))


@_stations.get("/{station_id}/export", response_class=Response)
def export(services: Served, station_id: Id, format: Format = "m3u") -> Response:
    """Download a station's seeds and accepted tracks."""
    tracks = services.library.station_tracks(station_name(services, station_id))
    return download(services.library.export(tracks, format=format), format)


@_history.get("/history")
def history(
    services: Served,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    before: Annotated[float | None, Query(allow_inf_nan=False)] = None,
) -> HistoryPage:
    """List the plays that were heard, the latest first."""
    plays = services.library.sessions.heard(limit + 1, math.inf if before is None else before)
    shown = [
        HeardPlay(
            track=TrackView.of(play.track), time=play.time, verdict=play.verdict, heard=play.heard
        )
        for play in plays[:limit]
    ]
    return HistoryPage(plays=shown, more=len(plays) > limit)


@_history.patch("/history", status_code=204)
def judge(services: Served, body: VerdictChange) -> None:
    """Change the verdict on a play."""
    services.library.sessions.set_verdict(find_track(services, body.track), body.time, body.verdict)


@_history.get("/never")
def bans(services: Served) -> list[int]:
    """List the ids of the banned tracks, and of their copies."""
    return services.library.browse.banned_ids()


@_history.put("/never/{track_id}", status_code=204)
def ban(services: Served, track_id: Id) -> None:
    """Keep a track out of every radio and playlist."""
    services.library.never(find_track(services, track_id))


@_history.delete("/never/{track_id}", status_code=204)
def lift_ban(services: Served, track_id: Id) -> None:
    services.library.never(find_track(services, track_id), False)


router.include_router(_history)
router.include_router(_stations)
