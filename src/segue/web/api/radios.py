"""Radios. An action answers with the track alone, so that it can start before all else is known."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel, Field

from segue.radio.live import Radio
from segue.store.history import Verdict
from segue.track import Track
from segue.web.api.common import (
    Body,
    FilterOptions,
    Id,
    Served,
    Text,
    TrackView,
    find_track,
    find_tracks,
)
from segue.web.api.stations import find_station
from segue.web.listeners import Action, Listener

router = APIRouter(prefix="/radios", tags=["radios"])

_UPCOMING = 4
_TRAIL = 100


class Start(Body):
    seeds: list[Id] = Field([], max_length=100)
    station: Id | None = None
    first: Id | None = Field(default=None, description="The track to begin on, if not a seed")
    filters: FilterOptions = FilterOptions()


class About(Body):
    track: Id


class Name(Body):
    name: Text


class Playing(BaseModel):
    id: str
    track: TrackView | None


class Why(BaseModel):
    closest: TrackView
    facet: str


class Choice(BaseModel):
    track: TrackView
    why: Why | None


class StepView(BaseModel):
    track: TrackView
    verdict: Verdict | None


class Outlook(Playing):
    station: int | None
    name: str | None = Field(description="The station's name")
    why: Why | None
    upcoming: list[Choice] = Field(description="What follows a yes, then its runners-up")
    after_skip: TrackView | None
    trail: list[StepView]
    shortage: str | None = Field(description="Why nothing is left, if that is so")


async def _listener(services: Served, radio_id: str) -> Listener:
    if listener := services.listeners.find(radio_id):
        return listener
    raise HTTPException(410, "That radio is off. Start another.")


Tuned = Annotated[Listener, Depends(_listener)]


@router.post("", status_code=201)
def start(services: Served, body: Start) -> Playing:
    """Start a radio on its first seed, or resume a station."""
    seeds = find_tracks(services, body.seeds)
    name = find_station(services, body.station).name if body.station else None
    radio = services.library.radio(seeds, station=name, history=True, **body.filters.given())
    openers = [find_track(services, body.first)] if body.first else seeds
    first = next((track for track in openers if not track.missing), None)
    services.listeners.add(listener := Listener(services.library, radio, first, body.station))
    return _playing(listener)


@router.get("/{radio_id}")
def outlook(services: Served, listener: Tuned) -> Outlook:
    """Tell what is on, what comes next and why, and what has played."""
    stations = services.library.stations() if listener.station_id else []
    station = next((each for each in stations if each.id == listener.station_id), None)
    with listener.lock:
        radio, track = listener.radio, listener.track
        upcoming, after_skip = listener.look_ahead(_UPCOMING)
        return Outlook(
            **dict(_playing(listener)),
            station=station.id if station else None,
            name=station.name if station else None,
            why=_why(radio, track) if track and radio.verdict(track) != "seed" else None,
            upcoming=[Choice(track=TrackView.of(each), why=_why(radio, each)) for each in upcoming],
            after_skip=TrackView.of(after_skip) if after_skip else None,
            trail=[
                StepView(track=TrackView.of(step.track), verdict=step.verdict)
                for step in radio.trail()[-_TRAIL:]
            ],
            shortage=None if upcoming else radio.shortage(),
        )


@router.put("/{radio_id}/station")
def keep(listener: Tuned, body: Name) -> Playing:
    """Keep this radio as a new station."""
    with listener.lock:
        listener.keep_as(body.name)
        return _playing(listener)


@router.post("/{radio_id}/{action}")
def act(services: Served, listener: Tuned, action: Action, body: About) -> Playing:
    """Tell what became of a track. `fail` moves on with no verdict, and `play` jumps to one."""
    track = find_track(services, body.track)
    with listener.lock:
        listener.act(action, track)
        return _playing(listener)


@router.delete("/{radio_id}", status_code=204)
def stop(services: Served, radio_id: str) -> None:
    services.listeners.remove(radio_id)


def _playing(listener: Listener) -> Playing:
    return Playing(id=listener.id, track=TrackView.of(listener.track) if listener.track else None)


def _why(radio: Radio, track: Track) -> Why | None:
    reason = radio.why(track)
    return Why(closest=TrackView.of(reason.closest), facet=reason.facet) if reason else None
