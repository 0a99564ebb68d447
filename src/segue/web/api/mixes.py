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
    scanning: bool = Field(description="Mixes wait for a scan to end")
    error: str | None


@router.get("/mixes")
def mixes(services: Served) -> Mixes:
    """List today's mixes, and start on them if they are due and no scan is running."""
    before, made = services.mixer.jobs.ended, services.mixer.current()
    busy, ended, news = services.mixer.jobs.state()
    return Mixes(
        mixes=[MixView(id=m.id, name=m.name, tracks=TrackView.each(m)) for m in made if m.id],
        making=busy or ended != before,
        scanning=services.library.scanner.is_scanning(),
        error=one_line(news["error"]) if "error" in news else None,
    )
