"""Listening sessions. An action's answer is short, so that its track starts before all is known."""

from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field

from segue.errors import InputError
from segue.radio.list_session import ListSession
from segue.radio.session import Session
from segue.store.sessions import Progress
from segue.track import Track
from segue.web.api.common import Body, Id, Number, Served, Text, TrackView, find_track
from segue.web.api.outlook import Kind, Place, SessionView, StepView, outlook, place

router = APIRouter(prefix="/sessions", tags=["sessions"])

PLAYER = "web"

Action = Literal["accept", "skip", "never", "fail", "more", "undo", "play", "restart"]
Seconds = Annotated[float, Field(ge=0, lt=2**32)]


class InOrder(Body):
    playlist: Id | None = Field(default=None, description="A stored list, whose edits it follows")
    tracks: list[Id] = Field([], max_length=10_000)
    name: Text | None = None
    position: Number = 0
    first: Id | None = Field(default=None, description="Begin on its entry nearest to `position`")


class About(Body):
    track: Id
    heard: Seconds | None = Field(
        default=None, description="Seconds that sounded. They decide the verdict"
    )
    seconds: Seconds | None = Field(
        default=None, description="How far into the track the player is. Undo returns there"
    )
    playing: Id | None = Field(
        default=None, description="With `play`, the track that `heard` and `seconds` are of"
    )


class Reached(Body):
    track: Id
    seconds: Seconds
    heard: Seconds


class Outcome(Place):
    undone: StepView | None = None


class Recent(BaseModel):
    id: str
    kind: Kind
    name: str
    station: int | None
    playlist: int | None
    track: TrackView
    seconds: float
    used: float


def find_session(services: Served, session_id: str) -> Session | ListSession:
    library = services.library
    if session := library.session(session_id) or library.sessions.list_session(session_id):
        return session
    raise HTTPException(410, "That radio or list is off. Start another.")


@router.get("")
def recent(services: Served, limit: Annotated[int, Query(ge=1, le=50)] = 6) -> list[Recent]:
    """Tell what was playing, the latest first."""
    return [
        Recent.model_validate(
            each._asdict()
            | {"track": TrackView.of(each.track), "kind": "radio" if each.is_radio else "list"}
        )
        for each in services.library.sessions.recent(PLAYER, limit)
    ]


@router.post("", status_code=201)
def play_in_order(services: Served, body: InOrder) -> SessionView:
    """Start to play a stored `playlist`, or the given `tracks`."""
    if body.playlist and body.tracks:
        raise InputError("Give a playlist or tracks, not both.")
    library = services.library
    tracks = body.playlist or library.tracks_by_id(body.tracks)
    first = find_track(services, body.first) if body.first else None
    return outlook(
        library.sessions.listen_in_order(
            tracks, body.position, first, name=body.name, player=PLAYER
        )
    )


@router.get("/{session_id}")
def look(services: Served, session_id: str) -> SessionView:
    """Tell what is on, what comes next and why, and what has played."""
    return outlook(_without_bans(find_session(services, session_id)))


@router.put("/{session_id}/progress")
def note_progress(services: Served, session_id: str, body: Reached) -> Place:
    """Keep the player's place. The answer has another track if that is on by now."""
    session = _without_bans(find_session(services, session_id))
    for track in services.library.tracks_by_id([body.track]):
        session.note_progress(track, Progress(body.seconds, body.heard))
    return place(session)


@router.post("/{session_id}/{action}")
def act(services: Served, session_id: str, action: Action, body: About) -> Outcome:
    """Tell what became of a track. `fail` moves on with no verdict, and `play` jumps to one.

    With `play`, `heard` and `seconds` are those of the track that is left. `restart` goes on with
    a session that had run out, from the top if it is a list with nothing new.
    """
    session, undone = find_session(services, session_id), None
    with session.locked():
        on = session.track
        heard = _note(session, body.playing if action == "play" else body.track, body)
        if action == "undo":
            if not (undone := session.last_step()):
                raise InputError("There is nothing to undo.")
            session.undo()
        elif action == "play":
            _jump(
                session, services.library.sessions.playable(find_track(services, body.track)), heard
            )
        elif action == "never":
            session.never(find_track(services, body.track))
        elif action == "more":
            if not isinstance(session, Session):
                raise InputError("A list cannot be steered. Start a radio from the song.")
            session.more_like(find_track(services, body.track))
        elif action == "restart":
            if not session.advance() and isinstance(session, ListSession) and not session.begin():
                raise InputError("Nothing in this list can play now.")
        elif on and on.id == body.track:
            session.move_on(on, 0 if action == "fail" else heard, skipped=action == "skip")
        session.advance()
        return Outcome(**dict(place(_without_bans(session))), undone=StepView.of(undone))


@router.delete("/{session_id}", status_code=204)
def stop(services: Served, session_id: str) -> None:
    services.library.end_session(session_id)


def _note(session: Session | ListSession, track_id: int | None, body: About) -> float | None:
    """Keep the player's place, and return the seconds heard of the track that is on.

    A player that is behind another tab or device, by seconds or by a track, is not believed.
    """
    on, known = session.track, session.progress.heard
    if not on or track_id not in (None, on.id) or (body.heard is not None and body.heard < known):
        return known
    if body.seconds is not None:
        session.note_progress(on, Progress(body.seconds, body.heard or 0))
    return body.heard


def _jump(session: Session | ListSession, track: Track, heard: float | None) -> None:
    if heard and (on := session.track) and on.id != track.id:
        session.leave(on, heard, skipped=False)
    session.play(track)


def _without_bans(session: Session | ListSession) -> Session | ListSession:
    if isinstance(session, Session):
        session.pass_banned()
    return session
