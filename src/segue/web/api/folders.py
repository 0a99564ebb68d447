"""The library's folders, and removing a folder or the missing tracks."""

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field

from segue.library.removal import Removal
from segue.text import one_line
from segue.web.api.common import Body, Number, Served, TrackView
from segue.web.api.paths import TypedPath, whole_path

router = APIRouter()

_EXAMPLES = 3


class Folder(BaseModel):
    path: str
    uri: str
    tracks: int
    missing: int
    problem: str | None = Field(description="Why its music cannot be reached now")


class Target(Body):
    folder: TypedPath | None = Field(None, description="With none, all missing tracks")


class Loss(BaseModel):
    tracks: int
    history: int = Field(description="Plays, bans, ratings and places in playlists")
    examples: list[TrackView]


class RemovalBody(Target):
    tracks: Number = Field(description="The most that may go, as the preview gave it")
    history: Number


@router.get("/folders")
def folders(services: Served) -> list[Folder]:
    library = services.library
    return [
        Folder.model_validate(
            state._asdict() | {"path": one_line(state.path), "uri": state.path.as_uri()}
        )
        for state in map(library.browse.folder_state, sorted(library.folders())[:500])
    ]


@router.post("/removals/preview")
def preview(services: Served, body: Target) -> Loss:
    """Say what would be lost, and remove nothing."""
    found = _removal(services, body)
    examples = TrackView.each(found.examples(_EXAMPLES))
    return Loss(tracks=found.tracks, history=found.history, examples=examples)


@router.post("/removals", status_code=204)
def remove(services: Served, body: RemovalBody) -> None:
    """Forget tracks, unless more would go than was agreed to. The music is not touched."""
    found = _removal(services, body)
    if found.tracks > body.tracks or found.history > body.history:
        problem = "Nothing was removed, since more would be lost now. Cancel, and look again."
        raise HTTPException(409, problem)
    found.carry_out()


def _removal(services: Served, target: Target) -> Removal:
    if target.folder is None:
        return services.library.removing([], missing=True)
    return services.library.removing_folder(whole_path(target.folder))
