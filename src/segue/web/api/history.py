"""What the listener has said of tracks: the verdicts on recent plays, and the bans."""

import math
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel

from segue.store.plays import Verdict
from segue.web.api.common import Body, Id, Served, TrackView, find_track

router = APIRouter(tags=["history"])


class Heard(BaseModel):
    track: TrackView
    time: float
    verdict: Verdict | None
    heard: float | None


class History(BaseModel):
    plays: list[Heard]
    more: bool


class Judgement(Body):
    """The track and the time tell a play from all others."""

    track: Id
    time: float
    verdict: Literal["accepted", "skipped"] | None


@router.get("/history")
def history(
    services: Served,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    before: Annotated[float | None, Query(allow_inf_nan=False)] = None,
) -> History:
    """List the plays that were heard, the latest first."""
    plays = services.library.sessions.heard(limit + 1, math.inf if before is None else before)
    shown = [
        Heard(
            track=TrackView.of(play.track), time=play.time, verdict=play.verdict, heard=play.heard
        )
        for play in plays[:limit]
    ]
    return History(plays=shown, more=len(plays) > limit)


@router.patch("/history", status_code=204)
def judge(services: Served, body: Judgement) -> None:
    """Change the verdict on a play."""
    services.library.sessions.set_verdict(find_track(services, body.track), body.time, body.verdict)


@router.get("/never")
def bans(services: Served) -> list[int]:
    """List the ids of the banned tracks, and of their copies."""
    return services.library.browse.banned_ids()


@router.put("/never/{track_id}", status_code=204)
def ban(services: Served, track_id: Id) -> None:
    """Keep a track out of every radio and playlist."""
    services.library.never(find_track(services, track_id))


@router.delete("/never/{track_id}", status_code=204)
def lift_ban(services: Served, track_id: Id) -> None:
    services.library.never(find_track(services, track_id), False)
