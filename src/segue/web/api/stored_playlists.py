"""Saved playlists, drafts and daily mixes. Each change answers with the list as it is then."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Response
from pydantic import Field

from segue.track import Playlist
from segue.web.api.common import Body, Format, Id, Served, Text, download, find_tracks
from segue.web.api.playlist_views import StoredView, SummaryView
from segue.web.api.recipes import MOST_TRACKS, Recipe

router = APIRouter(prefix="/playlists")


def _existing(services: Served, playlist_id: Id) -> int:
    if not services.library.saved.exists(playlist_id):
        raise HTTPException(404, "That playlist is no longer there.")
    return playlist_id


Stored = Annotated[int, Depends(_existing)]


class New(Body):
    """Give `tracks` or a `request`."""

    tracks: list[Id] | None = Field(None, max_length=10 * MOST_TRACKS)
    sort: bool = Field(False, description="Order the tracks to flow, less those never to play.")
    request: Recipe | None = None
    name: Text | None = None
    saved: bool = Field(False, description="Otherwise it is a draft.")


class Settings(Body):
    name: Text | None = Field(None, description="A draft that is given one is saved.")
    daily: bool | None = None


class Refresh(Body):
    forget_edits: bool = False
    overwrite: bool = Field(False, description="Write over files with changes that cannot be kept.")


class Undo(Body):
    change: Id


class Additions(Body):
    tracks: list[Id] = Field(min_length=1, max_length=MOST_TRACKS)


class Place(Body):
    beside: Id
    after: bool = False


class FileOptions(Body):
    format: Format = "m3u"
    player: Literal["vlc", "mpv", "mpd"] | None = None
    relative_to: Text | None = None
    prefix: Text | None = None


@router.get("")
def summaries(services: Served) -> list[SummaryView]:
    """List the saved playlists by name, and then the drafts, latest first."""
    return SummaryView.each(services.library)


@router.post("", status_code=201)
def create(services: Served, body: New) -> StoredView:
    library = services.library
    if body.request and body.tracks is None:
        seeds = *body.request.seeds, *body.request.unlike
        find_tracks(services, [seed for seed in seeds if isinstance(seed, int)])
        tracks = library.playlist(**body.request.keywords(library))
    elif body.tracks is not None and not body.request:
        tracks = Playlist(library.tracks_by_id(body.tracks))
        if body.sort:
            tracks = library.sort(track for track in tracks if not library.browse.is_banned(track))
    else:
        raise HTTPException(422, "Give either tracks or a request.")
    return StoredView.of(library, library.saved.draft(tracks, body.name, save=body.saved))


@router.get("/{playlist_id:int}")
def read(services: Served, playlist_id: Stored) -> StoredView:
    return StoredView.of(services.library, services.library.saved.open(playlist_id))


@router.patch("/{playlist_id:int}")
def change(services: Served, playlist_id: Stored, body: Settings) -> StoredView:
    if body.name is not None:
        services.library.rename_playlist(playlist_id, body.name)
    if body.daily is not None:
        services.library.saved.set_daily(playlist_id, body.daily)
    return read(services, playlist_id)


@router.delete("/{playlist_id:int}", status_code=204)
def delete(services: Served, playlist_id: Stored) -> None:
    services.library.delete_playlist(playlist_id)


@router.put("/{playlist_id:int}/request")
def revise(services: Served, playlist_id: Stored, body: Recipe) -> StoredView:
    """Ask for something else. What was added, moved or removed by hand stays so."""
    library = services.library
    keywords = body.keywords(library, library.saved_playlist(playlist_id))
    return StoredView.of(library, library.saved.revise(playlist_id, **keywords))


@router.post("/{playlist_id:int}/refresh")
def refresh(services: Served, playlist_id: Stored, body: Refresh) -> StoredView:
    """Ask the same again, for other tracks."""
    library = services.library
    return StoredView.of(library, library.refresh_playlist(playlist_id, **body.model_dump()))


@router.post("/{playlist_id:int}/undo")
def undo(services: Served, playlist_id: Stored, body: Undo) -> StoredView:
    """Take back `last_change`, if it is still the last."""
    library = services.library
    return StoredView.of(library, library.saved.undo(playlist_id, body.change))


@router.post("/{playlist_id:int}/entries")
def add(services: Served, playlist_id: Stored, body: Additions) -> StoredView:
    library, tracks = services.library, find_tracks(services, body.tracks)
    return StoredView.of(library, library.add_to_playlist(playlist_id, tracks))


@router.patch("/{playlist_id:int}/entries/{entry}")
def move(services: Served, playlist_id: Stored, entry: Id, body: Place) -> StoredView:
    """Put an entry just before another, or after it."""
    library = services.library
    return StoredView.of(library, library.saved.move_entry(playlist_id, entry, **body.model_dump()))


@router.delete("/{playlist_id:int}/entries/{entry}")
def remove(services: Served, playlist_id: Stored, entry: Id) -> StoredView:
    """Take an entry out, if it is still there."""
    return StoredView.of(services.library, services.library.saved.remove_entry(playlist_id, entry))


@router.post("/{playlist_id:int}/export", response_class=Response)
def export(services: Served, playlist_id: Stored, body: FileOptions) -> Response:
    """Download the tracks that can play."""
    tracks = list(services.library.saved_playlist(playlist_id))
    return download(services.library.export(tracks, **body.model_dump()), body.format)
