"""Today's mixes. They are made in the background, so this answers at once with what there is."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from segue.text import one_line
from segue.web.api.common import Served, TrackView

router = APIRouter(tags=["playlists"])


class MixView(BaseModel):
    id: int = Field(description="Of the playlist that holds it")
    name: str
    tracks: list[TrackView]


class Mixes(BaseModel):
    mixes: list[MixView]
    making: bool
    error: str | None


@router.get("/mixes")
def mixes(services: Served) -> Mixes:
    """List today's mixes, and start on them if they are due and no scan is running."""
    jobs = services.mixer.jobs
    ended, made, error = jobs.ended, services.mixer.current(), jobs.news.get("error")
    return Mixes(
        mixes=[MixView(id=mix.id, name=mix.name, tracks=TrackView.each(mix)) for mix in made],
        making=jobs.busy or jobs.ended != ended,
        error=error and one_line(error),
    )
