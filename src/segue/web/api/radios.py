"""Radios. An action answers with the track alone, so that it can start before all else is known."""

from typing import Literal

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from segue.errors import InputError
from segue.library.types import Session, Verdict
from segue.track import Track
from segue.web.api.common import (
    Body,
    FilterOptions,
    Id,
    Served,
    Text,
    TrackView,
    Weights,
    find_track,
    find_tracks,
    given,
)
from segue.web.api.stations import find_station

router = APIRouter(prefix="/radios", tags=["radios"])

Action = Literal["accept", "skip", "never", "fail", "more", "undo", "play"]

_UPCOMING = 4
_TRAIL = 100


class Start(Body):
    seeds: list[Id] = Field([], max_length=100)
    station: Id | None = None
    first: Id | None = Field(default=None, description="The track to begin on, if not a seed")
    weights: Weights = Field(default={})
    filters: FilterOptions = FilterOptions()


class About(Body):
    track: Id
    heard: float | None = Field(
        default=None,
        ge=0,
        lt=2**32,
        description="Seconds that sounded. With accept or skip, they decide the verdict",
    )


class Name(Body):
    name: Text


class Playing(BaseModel):
    id: str
    track: TrackView | None


class Why(BaseModel):
    closest: TrackView
    facet: str
    words: list[str]


class Choice(BaseModel):
    track: TrackView
    why: Why | None


class PlayView(BaseModel):
    track: TrackView
    verdict: Verdict | None


class Outlook(Playing):
    station: int | None
    name: str | None = Field(description="The station's name")
    why: Why | None
    upcoming: list[Choice] = Field(description="What follows a yes, then its runners-up")
    after_skip: TrackView | None
    trail: list[PlayView]
    shortage: str | None = Field(description="Why nothing is left, if that is so")


def _session(services: Served, radio_id: str) -> Session:
    if session := services.library.session(radio_id):
        return session
    raise HTTPException(410, "That radio is off. Start another.")


@router.post("", status_code=201)
def start(services: Served, body: Start) -> Playing:
    """Start a radio on its first seed, or resume a station."""
    seeds = find_tracks(services, body.seeds)
    name = find_station(services, body.station).name if body.station else None
    openers = [find_track(services, body.first)] if body.first else seeds
    session = services.library.listen(
        seeds, station=name, weights=body.weights or None, **given(body.filters)
    )
    if first := next((track for track in openers if not track.missing), None):
        session.play(first)
    return _playing(session, session.advance())


@router.get("/{radio_id}")
def outlook(services: Served, radio_id: str) -> Outlook:
    """Tell what is on, what comes next and why, and what has played."""
    session = _session(services, radio_id)
    with session.held():
        track, station = session.track, session.station
        upcoming, after_skip = session.upcoming(_UPCOMING), session.upcoming(1, after_skip=True)
        return Outlook(
            **dict(_playing(session, track)),
            station=station[0] if station else None,
            name=station[1] if station else None,
            why=_why(session, track) if track and session.verdict(track) != "seed" else None,
            upcoming=[Choice(track=TrackView.of(t), why=_why(session, t)) for t in upcoming],
            after_skip=TrackView.of(after_skip[0]) if after_skip else None,
            trail=[
                PlayView(track=TrackView.of(play.track), verdict=play.verdict)
                for play in session.trail()[-_TRAIL:]
            ],
            shortage=None if upcoming else session.shortage(),
        )


@router.put("/{radio_id}/station")
def keep(services: Served, radio_id: str, body: Name) -> Playing:
    """Keep this radio as a station, or rename the station that it is."""
    session = _session(services, radio_id)
    session.keep_as(body.name)
    return _playing(session, session.track)


@router.post("/{radio_id}/{action}")
def act(services: Served, radio_id: str, action: Action, body: About) -> Playing:
    """Tell what became of a track. `fail` moves on with no verdict, and `play` jumps to one."""
    session = _session(services, radio_id)
    with session.held():
        if action == "undo":
            if not session.undo():
                raise InputError("There is nothing to undo.")
        elif action in ("more", "play", "never"):
            do = {"more": session.more_like, "play": session.play, "never": session.never}[action]
            do(find_track(services, body.track))
        elif session.track:  # There is none if it has been forgotten meanwhile.
            heard = 0 if action == "fail" else body.heard
            left = find_track(services, body.track)
            return _playing(session, session.move_on(left, heard, skipped=action == "skip"))
        return _playing(session, session.advance())


@router.delete("/{radio_id}", status_code=204)
def stop(services: Served, radio_id: str) -> None:
    services.library.end_session(radio_id)


def _playing(session: Session, track: Track | None) -> Playing:
    return Playing(id=session.id, track=TrackView.of(track) if track else None)


def _why(session: Session, track: Track) -> Why | None:
    reason = session.why(track)
    if not reason:
        return None
    return Why(closest=TrackView.of(reason.closest), facet=reason.facet, words=list(reason.words))
