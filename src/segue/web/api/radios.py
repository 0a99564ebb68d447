"""Starting radios, and naming them. Each is a listening session, and answers as one here too."""

from fastapi import APIRouter, HTTPException
from pydantic import Field

from segue.web.api import sessions
from segue.web.api.common import (
    Body,
    FilterOptions,
    Id,
    Served,
    Text,
    Weights,
    find_track,
    find_tracks,
    given,
)
from segue.web.api.outlook import Playing, place
from segue.web.api.stations import find_station

router = APIRouter(prefix="/radios", tags=["radios"])


class Start(Body):
    seeds: list[Id] = Field([], max_length=100)
    unlike: list[Id] = Field([], max_length=100, description="Tracks to stay away from")
    station: Id | None = None
    first: Id | None = Field(
        default=None, description="The track to begin on. Refused if it is missing or banned"
    )
    method: Text | None = None
    weights: Weights = Field(default={})
    filters: FilterOptions = FilterOptions()


class Name(Body):
    name: Text


@router.post("", status_code=201)
def start(services: Served, body: Start) -> Playing:
    """Start a radio on its first seed or from filters alone, or resume a station."""
    library, seeds = services.library, find_tracks(services, body.seeds)
    name = find_station(services, body.station).name if body.station else None
    if body.first:
        first = library.sessions.playable(find_track(services, body.first))
        seeds = [first if seed.id == body.first else seed for seed in seeds]
        openers = iter([first])
    else:
        openers = (seed for seed in seeds if not (seed.missing or library.browse.is_banned(seed)))
    unlike = find_tracks(services, body.unlike)
    options = {"method": body.method, "weights": body.weights or None, **given(body.filters)}
    session = library.listen(seeds, unlike=unlike, station=name, player=sessions.PLAYER, **options)
    if opener := next(openers, None):
        session.play(opener)
    session.advance()
    return place(session)


@router.put("/{session_id}/station")
def keep(services: Served, session_id: str, body: Name) -> Playing:
    """Keep this radio as a station, or rename the station that it is."""
    if not (session := services.library.session(session_id)):
        raise HTTPException(410, "That radio is off. Start another.")
    session.keep_as(body.name)
    return place(session)


router.get("/{session_id}")(sessions.look)
router.post("/{session_id}/{action}", response_model=Playing)(sessions.act)
router.delete("/{session_id}", status_code=204)(sessions.stop)
