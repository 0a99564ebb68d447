"""Listening sessions, of radios and of lists.

An action's answer is short, so that its track starts before all is known.
"""

import logging
from typing import Annotated, Literal, Self

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field

from segue.errors import InputError
from segue.radio.session import Session, Step
from segue.radio.sources import SourceKind
from segue.radio.verdicts import stretches_of, with_report
from segue.store.plays import Verdict
from segue.store.sessions import Progress
from segue.track import Track
from segue.web.api.common import (
    Body,
    FilterOptions,
    Id,
    Number,
    Served,
    Text,
    TrackView,
    Weights,
    find_track,
    find_tracks,
    given,
)
from segue.web.api.stations import StationName, station_name

log = logging.getLogger(__name__)

router = APIRouter()
_sessions = APIRouter(prefix="/sessions", tags=["sessions"])
_radios = APIRouter(prefix="/radios", tags=["radios"])

PLAYER = "web"

_UPCOMING = {"radio": 4, "list": 8}
_TRAIL = 100

Action = Literal["accept", "skip", "never", "fail", "more", "undo", "play", "restart"]
Seconds = Annotated[float, Field(ge=0, lt=2**32)]
Stretches = Annotated[
    list[tuple[Seconds, Seconds]] | None,
    Field(max_length=5000, description="Where sound began and ended. Each second counts once"),
]


class NewRadio(Body):
    seeds: list[Id] = Field([], max_length=100)
    unlike: list[Id] = Field([], max_length=100, description="Tracks to stay away from")
    station: Id | None = None
    first: Id | None = Field(
        default=None, description="The track to begin on. Refused if it is missing or banned"
    )
    method: Text | None = None
    weights: Weights = Field(default={})
    filters: FilterOptions = FilterOptions()


class NewList(Body):
    playlist: Id | None = Field(default=None, description="A stored list, whose edits it follows")
    tracks: list[Id] = Field([], max_length=10_000)
    name: Text | None = None
    position: Number = 0
    first: Id | None = Field(default=None, description="Begin on its entry nearest to `position`")


class ActionReport(Body):
    track: Id
    heard: Seconds | None = Field(
        default=None, description="Seconds that sounded. They decide the verdict"
    )
    stretches: Stretches = None
    seconds: Seconds | None = Field(
        default=None, description="How far into the track the player is. Undo returns there"
    )
    playing: Id | None = Field(
        default=None, description="With `play`, the track that `heard` and `seconds` are of"
    )


class ProgressReport(Body):
    track: Id
    seconds: Seconds
    heard: Seconds | None = None
    stretches: Stretches = None


class CurrentTrack(BaseModel):
    id: str
    track: TrackView | None


class StepView(BaseModel):
    track: TrackView
    effect: Verdict | Literal["banned"] | None = Field(description="null if it only moved on")

    @classmethod
    def of(cls, step: Step | None) -> Self | None:
        return cls(track=TrackView.of(step.track), effect=step.effect) if step else None


class Position(CurrentTrack):
    seconds: float = Field(description="How far into the track the player last was")
    heard: float
    stretches: list[tuple[float, float]]


class ReasonView(BaseModel):
    closest: TrackView
    facet: str
    words: list[str]


class ChoiceView(BaseModel):
    track: TrackView
    why: ReasonView | None = None


class PlayView(BaseModel):
    track: TrackView
    verdict: Verdict | None = None


class SessionView(Position):
    kind: SourceKind
    source: str = Field(description="A name to show, even if it has none")
    name: str | None = Field(description="The station's name, or the list's")
    station: int | None = None
    playlist: int | None = None
    position: int | None = Field(default=None, description="In a list, from 0")
    length: int | None = None
    is_seed: bool = False
    why: ReasonView | None = None
    upcoming: list[ChoiceView] = Field(
        description="In a radio, what follows a yes and then its runners-up"
    )
    after_skip: TrackView | None
    trail: list[PlayView]
    undo: StepView | None = Field(description="What undo would take back")
    shortage: str | None = Field(description="Why nothing is left, if that is so")


class ActionResult(Position):
    undone: StepView | None = None


class RecentView(BaseModel):
    id: str
    kind: SourceKind
    name: str
    station: int | None
    playlist: int | None
    track: TrackView
    seconds: float
    used: float


@_radios.post("", status_code=201)
def start(services: Served, body: NewRadio) -> CurrentTrack:
    """Start a radio on its first seed or from filters alone, or resume a station."""
    library, seeds = services.library, find_tracks(services, body.seeds)
    name = station_name(services, body.station) if body.station else None
    if body.first:
        first = library.sessions.playable(find_track(services, body.first))
        seeds = [first if seed.id == body.first else seed for seed in seeds]
        openers = iter([first])
    else:
        openers = (seed for seed in seeds if not (seed.missing or library.browse.is_banned(seed)))
    unlike = find_tracks(services, body.unlike)
    options = {"method": body.method, "weights": body.weights or None, **given(body.filters)}
    session = library.listen(seeds, unlike=unlike, station=name, player=PLAYER, **options)
    if opener := next(openers, None):
        session.play(opener)
    session.advance()
    return _position(session)


@_sessions.post("", status_code=201)
def play_in_order(services: Served, body: NewList) -> SessionView:
    """Start to play a stored `playlist`, or the given `tracks`."""
    if body.playlist and body.tracks:
        raise InputError("Give a playlist or tracks, not both.")
    library = services.library
    tracks = body.playlist or library.tracks_by_id(body.tracks)
    first = find_track(services, body.first) if body.first else None
    return _view(
        library.sessions.listen_in_order(
            tracks, body.position, first, name=body.name, player=PLAYER
        )
    )


@_sessions.get("")
def recent(services: Served, limit: Annotated[int, Query(ge=1, le=50)] = 6) -> list[RecentView]:
    """Tell what was playing, the latest first."""
    return [
        RecentView.model_validate(each._asdict() | {"track": TrackView.of(each.track)})
        for each in services.library.sessions.recent(PLAYER, limit)
    ]


@_radios.get("/{session_id}")
@_sessions.get("/{session_id}")
def look(services: Served, session_id: str) -> SessionView:
    """Tell what is on, what comes next and why, and what has played."""
    with (session := _find(services, session_id)).locked():
        session.pass_banned()
        return _view(session)


@_sessions.put("/{session_id}/progress")
def note_progress(services: Served, session_id: str, body: ProgressReport) -> Position:
    """Keep the player's place. The answer has another track if that is on by now."""
    with (session := _find(services, session_id)).locked():
        session.pass_banned()
        if (on := session.track) and on.id == body.track:
            progress = _with_report(session.progress, on, body)
            session.note_progress(on, progress._replace(seconds=body.seconds))
        return _position(session)


@_radios.post("/{session_id}/{action}", response_model=CurrentTrack)
@_sessions.post("/{session_id}/{action}")
def act(services: Served, session_id: str, action: Action, body: ActionReport) -> ActionResult:
    """Tell what became of a track. `fail` moves on with no verdict, and `play` jumps to one.

    With `play`, `heard` and `seconds` are those of the track that is left. `restart` goes on with
    a session that had run out, from the top if it is a list with nothing new.
    """
    with (session := _find(services, session_id)).locked():
        on, undone = session.track, None
        heard = _note(session, body.playing if action == "play" else body.track, body)
        if action == "undo":
            if not (undone := session.last_step()):
                raise InputError("There is nothing to undo.")
            session.undo()
        elif action == "play":
            session.play(
                services.library.sessions.playable(find_track(services, body.track)), heard
            )
        elif action == "never":
            session.never(find_track(services, body.track))
        elif action == "more":
            session.more_like(find_track(services, body.track))
        elif action == "restart":
            session.restart()
        elif on and on.id == body.track:
            heard = 0 if action == "fail" else heard
            if log.isEnabledFor(logging.INFO):
                verdict = session.verdict_for(on, heard, skipped=action == "skip") or "no verdict"
                log.info("%s: %s, with %s s heard", on.name, verdict, heard and round(heard))
            session.move_on(on, heard, skipped=action == "skip")
        if action in ("undo", "play", "never", "more") and log.isEnabledFor(logging.INFO):
            track = undone.track if undone else find_track(services, body.track)
            log.info("%s: %s", track.name, action)
        session.advance()
        session.pass_banned()
        return ActionResult(**dict(_position(session)), undone=StepView.of(undone))


@_radios.put("/{session_id}/station")
def keep(services: Served, session_id: str, body: StationName) -> CurrentTrack:
    """Keep this radio as a station, or rename the station that it is."""
    session = services.library.session(session_id)
    if not session or session.source.kind != "radio":
        raise HTTPException(410, "That radio is off. Start another.")
    session.keep_as(body.name)
    return _position(session)


@_radios.delete("/{session_id}", status_code=204)
@_sessions.delete("/{session_id}", status_code=204)
def stop(services: Served, session_id: str) -> None:
    services.library.end_session(session_id)


router.include_router(_radios)
router.include_router(_sessions)


def _find(services: Served, session_id: str) -> Session:
    if session := services.library.session(session_id):
        return session
    raise HTTPException(410, "That radio or list is off. Start another.")


def _note(session: Session, track_id: int | None, body: ActionReport) -> float | None:
    """Add a report to the session's progress, and return the seconds heard of the track that is on.

    A report on another track is from a player that is behind another tab or device.
    """
    on, known = session.track, session.progress
    if not on or track_id not in (None, on.id):
        return known.heard
    progress = _with_report(known, on, body)
    if body.seconds is not None and progress != known:
        session.note_progress(on, progress)
    return None if body.heard is None and body.stretches is None else progress.heard


def _with_report(known: Progress, track: Track, body: ActionReport | ProgressReport) -> Progress:
    """Add a report to the progress in a track, less any seconds beyond the track's end."""
    stretches = body.stretches and [(at, min(end, track.duration)) for at, end in body.stretches]
    return with_report(known, body.seconds, body.heard, stretches)


def _position(session: Session) -> Position:
    with session.locked():
        track, progress = session.track, session.progress
    return Position(
        id=session.id,
        track=TrackView.of(track) if track else None,
        seconds=progress.seconds,
        heard=progress.heard,
        stretches=list(stretches_of(progress)),
    )


def _view(session: Session) -> SessionView:
    with session.locked():
        track, source = session.track, session.source._asdict()
        upcoming = session.upcoming(_UPCOMING[source["kind"]])
        after_skip = TrackView.each(session.upcoming(1, after_skip=True))
        is_seed = track is not None and session.verdict(track) == "seed"
        return SessionView(
            **dict(_position(session)),
            source=source.pop("title"),
            **source,
            is_seed=is_seed,
            why=_why(session, track) if track and not is_seed else None,
            upcoming=[ChoiceView(track=TrackView.of(t), why=_why(session, t)) for t in upcoming],
            after_skip=next(iter(after_skip), None),
            trail=[
                PlayView(track=TrackView.of(play.track), verdict=play.verdict)
                for play in session.trail(_TRAIL)
            ],
            undo=StepView.of(session.last_step()),
            shortage=None if upcoming else session.shortage(),
        )


def _why(session: Session, track: Track) -> ReasonView | None:
    if not (reason := session.why(track)):
        return None
    closest = TrackView.of(reason.closest)
    return ReasonView(closest=closest, facet=reason.facet, words=list(reason.words))
