"""Playlists: those that are only made, the stored ones, and today's mixes.

Each change to a stored playlist answers with the list as it is then.
"""

from typing import Annotated, Literal, Self

from fastapi import APIRouter, Depends, HTTPException, Response
from pydantic import BaseModel, Field

from segue.library import Library
from segue.playlists.saved import SavedPlaylist
from segue.text import one_line
from segue.track import Playlist, Track
from segue.web.api.common import (
    Body,
    Format,
    Id,
    Served,
    Text,
    TrackView,
    download,
    find_track,
    find_tracks,
    given,
    job_error,
)
from segue.web.api.recipes import (
    MOST_STORED,
    MOST_TRACKS,
    PathRecipe,
    RecipeView,
    SimilarRecipe,
    SortBody,
    StoredRecipe,
)

router = APIRouter(tags=["playlists"])

PlaylistKind = Literal["saved", "draft", "mix"]


class SummaryView(BaseModel):
    id: int
    kind: PlaylistKind
    name: str
    refreshed: float
    edited: bool
    length: int
    duration: float
    first: list[TrackView]

    @classmethod
    def each(cls, library: Library) -> list[Self]:
        return [
            cls(**summary._asdict(), first=TrackView.each(library.tracks_by_id(summary.first_ids)))
            for summary in library.saved.summaries()
        ]


class RowView(BaseModel):
    entry: int | None
    track: TrackView
    edit: Literal["added", "moved"] | None
    left_out: Literal["missing", "banned"] | None


class ChangeView(BaseModel):
    id: int
    label: str


class StoredView(BaseModel):
    id: int
    kind: PlaylistKind
    name: str
    daily: bool
    recipe: RecipeView | None
    rows: list[RowView]
    removed: int
    last_change: ChangeView | None
    files: list[str]
    has_conflicts: bool
    notice: str | None

    @classmethod
    def of(cls, library: Library, playlist: SavedPlaylist) -> Self:
        details = playlist.details
        change = details.last_change
        return cls(
            id=details.id,
            kind=details.kind,
            name=details.name,
            daily=details.daily,
            recipe=playlist.request and RecipeView.of(library, playlist),
            rows=[
                RowView(entry=entry, track=TrackView.of(track), edit=edit, left_out=left_out)
                for entry, track, edit, left_out in details.rows
            ],
            removed=details.removed,
            last_change=change and ChangeView(**change._asdict()),
            files=list(map(one_line, details.files)),
            has_conflicts=bool(details.conflicts),
            notice=playlist.notice and one_line(playlist.notice),
        )


class PlaylistView(BaseModel):
    tracks: list[TrackView]
    notice: str | None

    @classmethod
    def of(cls, playlist: Playlist) -> Self:
        return cls(tracks=TrackView.each(playlist), notice=playlist.notice)


class MixView(BaseModel):
    id: int = Field(description="Of the playlist that holds it")
    name: str
    tracks: list[TrackView]


class MixesView(BaseModel):
    mixes: list[MixView]
    making: bool
    scanning: bool = Field(description="Mixes wait for a scan to end")
    error: str | None


# What the routes take, besides the recipes


class NewPlaylistBody(Body):
    """Give `tracks` or a `request`."""

    tracks: list[Id] | None = Field(None, max_length=MOST_STORED)
    sort: bool = Field(False, description="Order the tracks to flow, less those never to play.")
    request: StoredRecipe | None = None
    name: Text | None = None
    saved: bool = Field(False, description="Otherwise it is a draft.")


class PlaylistChangeBody(Body):
    name: Text | None = Field(None, description="A draft that is given one is saved.")
    daily: bool | None = None


class RefreshBody(Body):
    forget_edits: bool = False
    overwrite: bool = Field(False, description="Write over files with changes that cannot be kept.")


class PlaylistUndoBody(Body):
    change: Id


class EntriesBody(Body):
    tracks: list[Id] = Field(min_length=1, max_length=MOST_TRACKS)


class MoveEntryBody(Body):
    beside: Id
    after: bool = False


class FileBody(Body):
    format: Format = "m3u"
    player: Literal["vlc", "mpv", "mpd"] | None = None
    relative_to: Text | None = None
    prefix: Text | None = None


class ExportBody(FileBody):
    tracks: list[Id] = Field(max_length=MOST_STORED)


# Playlists that are not stored


@router.post("/playlists/similar")
def similar(services: Served, body: SimilarRecipe) -> PlaylistView:
    """Make what `segue playlist` would."""
    options = body.options() | given(body.filters)
    seeds, unlike = find_tracks(services, body.seeds), find_tracks(services, body.unlike)
    return PlaylistView.of(services.library.playlist(seeds, unlike=unlike, **options))


@router.post("/playlists/path")
def path(services: Served, body: PathRecipe) -> PlaylistView:
    """Make what `segue path` would."""
    options = body.options() | given(body.filters)
    first, last = find_track(services, body.first), find_track(services, body.last)
    return PlaylistView.of(services.library.path(first, last, **options))


@router.post("/playlists/sort")
def sort(services: Served, body: SortBody) -> PlaylistView:
    """Put tracks in an order that flows, less those never to play."""
    library = services.library
    tracks = _allowed(library, find_tracks(services, body.tracks))
    return PlaylistView.of(library.sort(tracks, body.method, weights=body.weights))


@router.post("/playlists/export", response_class=Response)
def export(services: Served, body: ExportBody) -> Response:
    """Download tracks as a playlist file, less any that have left the library."""
    tracks = services.library.tracks_by_id(body.tracks) or find_tracks(services, body.tracks)
    how = body.model_dump(exclude={"tracks"})
    return download(services.library.export(tracks, **how), body.format)


# Saved playlists, drafts and daily mixes


def _existing(services: Served, playlist_id: Id) -> int:
    if not services.library.saved.exists(playlist_id):
        raise HTTPException(404, "That playlist is no longer there.")
    return playlist_id


StoredId = Annotated[int, Depends(_existing)]


@router.get("/playlists")
def summaries(services: Served) -> list[SummaryView]:
    """List the saved playlists by name, and then the drafts, latest first."""
    return SummaryView.each(services.library)


@router.post("/playlists", status_code=201)
def create(services: Served, body: NewPlaylistBody) -> StoredView:
    library = services.library
    if body.request and body.tracks is None:
        seeds = *body.request.seeds, *body.request.unlike
        find_tracks(services, [seed for seed in seeds if isinstance(seed, int)])
        tracks = library.playlist(**body.request.keywords(library))
    elif body.tracks is not None and not body.request:
        tracks = Playlist(library.tracks_by_id(body.tracks))
        if body.sort:
            tracks = library.sort(_allowed(library, tracks))
    else:
        raise HTTPException(422, "Give either tracks or a request.")
    return StoredView.of(library, library.saved.draft(tracks, body.name, save=body.saved))


@router.get("/playlists/{playlist_id:int}")
def read(services: Served, playlist_id: StoredId) -> StoredView:
    return StoredView.of(services.library, services.library.saved.open(playlist_id))


@router.patch("/playlists/{playlist_id:int}")
def change(services: Served, playlist_id: StoredId, body: PlaylistChangeBody) -> StoredView:
    if body.name is not None:
        services.library.rename_playlist(playlist_id, body.name)
    if body.daily is not None:
        services.library.saved.set_daily(playlist_id, body.daily)
    return read(services, playlist_id)


@router.delete("/playlists/{playlist_id:int}", status_code=204)
def delete(services: Served, playlist_id: StoredId) -> None:
    services.library.delete_playlist(playlist_id)


@router.put("/playlists/{playlist_id:int}/request")
def revise(services: Served, playlist_id: StoredId, body: StoredRecipe) -> StoredView:
    """Ask for something else. What was added, moved or removed by hand stays so."""
    library = services.library
    keywords = body.keywords(library, library.saved_playlist(playlist_id))
    return StoredView.of(library, library.saved.revise(playlist_id, **keywords))


@router.post("/playlists/{playlist_id:int}/refresh")
def refresh(services: Served, playlist_id: StoredId, body: RefreshBody) -> StoredView:
    """Ask the same again, for other tracks."""
    library = services.library
    return StoredView.of(library, library.refresh_playlist(playlist_id, **body.model_dump()))


@router.post("/playlists/{playlist_id:int}/undo")
def undo(services: Served, playlist_id: StoredId, body: PlaylistUndoBody) -> StoredView:
    """Take back `last_change`, if it is still the last."""
    library = services.library
    return StoredView.of(library, library.saved.undo(playlist_id, body.change))


@router.post("/playlists/{playlist_id:int}/entries")
def add(services: Served, playlist_id: StoredId, body: EntriesBody) -> StoredView:
    library, tracks = services.library, find_tracks(services, body.tracks)
    return StoredView.of(library, library.add_to_playlist(playlist_id, tracks))


@router.patch("/playlists/{playlist_id:int}/entries/{entry}")
def move(services: Served, playlist_id: StoredId, entry: Id, body: MoveEntryBody) -> StoredView:
    """Put an entry just before another, or after it."""
    library = services.library
    return StoredView.of(library, library.saved.move_entry(playlist_id, entry, **body.model_dump()))


@router.delete("/playlists/{playlist_id:int}/entries/{entry}")
def remove(services: Served, playlist_id: StoredId, entry: Id) -> StoredView:
    """Take an entry out, if it is still there."""
    return StoredView.of(services.library, services.library.saved.remove_entry(playlist_id, entry))


@router.post("/playlists/{playlist_id:int}/export", response_class=Response)
def export_stored(services: Served, playlist_id: StoredId, body: FileBody) -> Response:
    """Download the tracks that can play."""
    tracks = list(services.library.saved_playlist(playlist_id))
    return download(services.library.export(tracks, **body.model_dump()), body.format)


@router.get("/mixes")
def mixes(services: Served) -> MixesView:
    """List today's mixes at once, and start on them if they are due and no scan is running."""
    before, made = services.mixes.status.ended, services.library.daily.stored()
    services.make_mixes_if_due()
    status = services.mixes.status
    return MixesView(
        mixes=[MixView(id=m.id, name=m.name, tracks=TrackView.each(m)) for m in made if m.id],
        making=status.running or status.ended != before,
        scanning=services.library.scanner.is_scanning(),
        error=job_error(status),
    )


def _allowed(library: Library, tracks: list[Track]) -> list[Track]:
    return [track for track in tracks if not library.browse.is_banned(track)]
