"""Stored playlists as the API shows them."""

from typing import Literal, Self

from pydantic import BaseModel

from segue.library import Library
from segue.playlists.saved import SavedPlaylist
from segue.text import one_line
from segue.web.api.common import TrackView
from segue.web.api.recipes import RecipeView

Kind = Literal["saved", "draft", "mix"]


class SummaryView(BaseModel):
    id: int
    kind: Kind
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
    kind: Kind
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
