"""How a listening session is shown, be it a radio's or a list's."""

from typing import Literal, Self

from pydantic import BaseModel, Field

from segue.radio.list_session import ListSession
from segue.radio.session import Session
from segue.radio.verdicts import Step
from segue.store.plays import Verdict
from segue.track import Track
from segue.web.api.common import TrackView

_CHOICES, _ENTRIES_AHEAD = 4, 8
_TRAIL = 100

Kind = Literal["radio", "list"]


class Playing(BaseModel):
    id: str
    track: TrackView | None


class StepView(BaseModel):
    track: TrackView
    effect: Verdict | Literal["banned"] | None = Field(description="null if it only moved on")

    @classmethod
    def of(cls, step: Step | None) -> Self | None:
        return cls(track=TrackView.of(step.track), effect=step.effect) if step else None


class Place(Playing):
    seconds: float = Field(description="How far into the track the player last was")
    heard: float


class Why(BaseModel):
    closest: TrackView
    facet: str
    words: list[str]


class Choice(BaseModel):
    track: TrackView
    why: Why | None = None


class PlayView(BaseModel):
    track: TrackView
    verdict: Verdict | None = None


class SessionView(Place):
    kind: Kind
    source: str = Field(description="A name to show, even if it has none")
    name: str | None = Field(description="The station's name, or the list's")
    station: int | None = None
    playlist: int | None = None
    position: int | None = Field(default=None, description="In a list, from 0")
    length: int | None = None
    is_seed: bool = False
    why: Why | None = None
    upcoming: list[Choice] = Field(
        description="In a radio, what follows a yes and then its runners-up"
    )
    after_skip: TrackView | None
    trail: list[PlayView]
    undo: StepView | None = Field(description="What undo would take back")
    shortage: str | None = Field(description="Why nothing is left, if that is so")


def place(session: Session | ListSession) -> Place:
    with session.locked():
        track = session.track
        return Place(id=session.id, track=_view(track), **session.progress._asdict())


def outlook(session: Session | ListSession) -> SessionView:
    with session.locked():
        return _of_radio(session) if isinstance(session, Session) else _of_list(session)


def _of_radio(session: Session) -> SessionView:
    track, (station, name) = session.track, session.station or (None, None)
    upcoming, after_skip = session.upcoming(_CHOICES), session.upcoming(1, after_skip=True)
    is_seed = track is not None and session.verdict(track) == "seed"
    return SessionView(
        **dict(place(session)),
        kind="radio",
        source=session.name,
        name=name,
        station=station,
        is_seed=is_seed,
        why=_why(session, track) if track and not is_seed else None,
        upcoming=[Choice(track=TrackView.of(t), why=_why(session, t)) for t in upcoming],
        after_skip=_view(next(iter(after_skip), None)),
        trail=[
            PlayView(track=TrackView.of(play.track), verdict=play.verdict)
            for play in session.trail()[-_TRAIL:]
        ],
        undo=StepView.of(session.last_step()),
        shortage=None if upcoming else session.shortage(),
    )


def _of_list(session: ListSession) -> SessionView:
    (playlist, name), (position, length) = session.playlist, session.place
    upcoming = TrackView.each(session.upcoming(_ENTRIES_AHEAD))
    has_rest = position + bool(session.track) < length
    end = "The rest of the list is missing or banned." if has_rest else "The list ends here."
    return SessionView(
        **dict(place(session)),
        kind="list",
        source=name or "Playlist",
        name=name,
        playlist=playlist,
        position=position,
        length=length,
        upcoming=[Choice(track=track) for track in upcoming],
        after_skip=next(iter(upcoming), None),
        trail=[PlayView(track=track) for track in TrackView.each(session.trail(_TRAIL))],
        undo=StepView.of(session.last_step()),
        shortage=None if upcoming else end,
    )


def _view(track: Track | None) -> TrackView | None:
    return TrackView.of(track) if track else None


def _why(session: Session, track: Track) -> Why | None:
    reason = session.why(track)
    if not reason:
        return None
    return Why(closest=TrackView.of(reason.closest), facet=reason.facet, words=list(reason.words))
