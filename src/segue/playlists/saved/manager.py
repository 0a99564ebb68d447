"""A library's saved playlists and drafts."""

import os
from collections.abc import Callable, Iterable
from datetime import date
from typing import Any

from segue.collection.index.cache import IndexCache
from segue.collection.playlist_files.export import Export, ExportOptions
from segue.errors import InputError, SegueError
from segue.paths import PathLike
from segue.playlists.files import lasting_path
from segue.playlists.saved import SavedPlaylist
from segue.playlists.saved.changes import draft, export, refresh, revise, save, undo
from segue.playlists.saved.requests import follow_renaming
from segue.playlists.saved.working_copy import (
    WorkingCopy,
    add,
    move,
    move_entry,
    remove,
    remove_entry,
)
from segue.selection.request import Request, Seeds, listed
from segue.selection.seeds import listed_tracks, tracks_of
from segue.store.playlists import PlaylistKey, Summary
from segue.track import Seed, Track


class PlaylistManager:
    """A list goes by its name or its id, and an entry by its position or its id in `details.rows`.

    Every change is written to the playlist's files, after what other programs did to them has been
    taken over. StaleError says that an entry is no longer there.
    """

    def __init__(self, indexes: IndexCache) -> None:
        self._indexes, self._store = indexes, indexes.store

    def all(self) -> list[SavedPlaylist]:
        """Return all of them, in order of name."""
        return [self.get(stored.name) for stored in self._store.playlists.all()]

    def get(self, name: PlaylistKey) -> SavedPlaylist:
        """Return its tracks at their best copies, less those that are missing or banned."""
        return self._working_copy(name).playlist()

    def open(self, name: PlaylistKey) -> SavedPlaylist:
        """Like `get`, but edits in its files are stored, so that each row has an id."""
        if not (copy := self._working_copy(name)).is_changed:
            return copy.playlist()
        with self._store.transaction():
            return self._working_copy(name).commit()

    def summaries(self) -> list[Summary]:
        """Return the saved playlists by name, and then the drafts, latest first."""
        return self._store.drafts.overview()

    def exists(self, playlist_id: int) -> bool:
        return self._store.playlists.by_id(playlist_id) is not None

    def positions(self, name: PlaylistKey, seed: Seed) -> list[int]:
        """Return where a seed's tracks, or their copies, are. Raise InputError if nowhere."""
        playlist = self.get(name)
        ids = set(
            self._store.recordings.with_copies(track.id for track in tracks_of(self._store, seed))
        )
        if found := [position for position, track in enumerate(playlist, 1) if track.id in ids]:
            return found
        raise InputError(f'"{playlist.name}" does not hold {seed}.')

    def save(self, name: str, playlist: Iterable[Track], *, replace: bool = False) -> SavedPlaylist:
        """Store tracks, with the request that they answer if they came from `playlist` or `path`.

        Raise EditedError if that would lose hand edits to a list of this name, unless to `replace`.
        """
        return save(self._indexes, name, playlist, replace=replace)

    def draft(
        self, tracks: Iterable[Track], name: str | None = None, *, save: bool = False
    ) -> SavedPlaylist:
        """Store tracks, with any request that they answer, as a draft.

        `rename` saves it. To `save` it at once, its name must be free. A draft that
        is never edited is deleted 30 days after it was last made or played.
        """
        with self._store.transaction():
            playlist = draft(self._store, tracks, name)
            if not save:
                return playlist
            self.rename(playlist.details.id, playlist.name if name is None else name)
            return self.get(playlist.details.id)

    def revise(self, name: PlaylistKey, seeds: Seeds = (), **options: Any) -> SavedPlaylist:
        """Give it another request, with the keywords of `playlist`. Hand edits stay."""
        request = Request().updated(seeds, **options)
        return revise(self._indexes, self._store.playlists.changeable(name).id, request)

    def refresh(
        self, name: PlaylistKey, *, overwrite: bool = False, forget_edits: bool = False
    ) -> SavedPlaylist:
        """Ask its request again. Hand edits stay, unless it is to `forget_edits`.

        Raise EditedError if a file has changes that cannot be kept, unless to `overwrite` them.
        """
        stored = self._store.playlists.changeable(name)
        return refresh(self._indexes, stored.id, overwrite=overwrite, forget_edits=forget_edits)

    def add(self, name: PlaylistKey, seeds: Seeds, at: int | None = None) -> SavedPlaylist:
        """Put all tracks of some seeds at a position, or else at the end."""
        tracks = listed_tracks(self._store, listed(seeds))
        return self._edit(name, lambda copy: add(copy, tracks, at))

    def remove(self, name: PlaylistKey, positions: Iterable[int]) -> SavedPlaylist:
        """Take tracks out. A refresh does not bring them back."""
        return self._edit(name, lambda copy: remove(copy, positions))

    def move(self, name: PlaylistKey, position: int, to: int) -> SavedPlaylist:
        """Move a track. It stays there at a refresh."""
        return self._edit(name, lambda copy: move(copy, position, to))

    def remove_entry(self, name: PlaylistKey, entry: int) -> SavedPlaylist:
        """Take an entry out, if it is still there."""
        return self._edit(name, lambda copy: remove_entry(copy, entry))

    def move_entry(
        self, name: PlaylistKey, entry: int, beside: int, *, after: bool = False
    ) -> SavedPlaylist:
        """Put an entry just before another, or `after` it."""
        return self._edit(name, lambda copy: move_entry(copy, entry, beside, after=after))

    def undo(self, name: PlaylistKey, change: int) -> SavedPlaylist:
        """Take back the change whose id is in `details.last_change`, if it is still the last."""
        return self._edit(name, lambda copy: undo(self._store, copy, change))

    def set_daily(self, name: PlaylistKey, daily: bool) -> None:
        """Say whether `refresh_all` gives a saved playlist other tracks."""
        self._store.playlists.set_daily(self._store.playlists.changeable(name).id, daily)

    def rename(self, name: PlaylistKey, new_name: str) -> None:
        """Its files keep their names. A draft becomes a saved playlist."""
        with self._store.transaction():
            stored = self._store.playlists.changeable(name)
            self._store.playlists.keep_as(stored.id, new_name)
            if stored.kind == "saved":
                follow_renaming(self._store, stored.name, new_name)

    def delete(self, name: PlaylistKey) -> None:
        """Its files stay."""
        self._store.playlists.delete(self._store.playlists.changeable(name).id)

    def detach(self, name: PlaylistKey, file: PathLike) -> None:
        """Leave a file that it was exported to alone from now on."""
        stored, path = self._store.playlists.get(name), lasting_path(file)
        if (output := self._store.outputs.at("file", str(path))).playlist_id != stored.id:
            raise InputError(f'"{stored.name}" is not exported to {path}.')
        with self._store.transaction():
            self._working_copy(name).commit()  # It may hold edits that are nowhere else yet.
            self._store.outputs.forget(output)

    def export(self, playlist: SavedPlaylist, file: PathLike, options: ExportOptions) -> bytes:
        """Write a playlist to a file, and keep that fresh from then on."""

        def write() -> bytes:
            return Export(file, **options).write(self._store, list(playlist))

        path = lasting_path(file)
        is_scratch = path.parent == self._store.folder.resolve()  # As the file of --open.
        if is_scratch or (os.path.exists(path) and not os.path.isfile(path)):
            return write()
        return export(self._store, playlist.details.id, path, options, write)

    def refresh_daily(self, playlist_id: int) -> SavedPlaylist:
        """Refresh it as its `daily` says. If it keeps its tracks, its files are still written."""
        return refresh(self._indexes, playlist_id, ask=self._store.playlists.get(playlist_id).daily)

    def refresh_due(self) -> list[str]:
        """Refresh each saved playlist that has not been today. Return what was left alone."""
        messages = []
        for stored in self._store.playlists.all():
            if date.fromtimestamp(stored.refreshed) != date.today():
                try:
                    if notice := refresh(self._indexes, stored.id, ask=stored.daily).notice:
                        messages.append(f'"{stored.name}": {notice}')
                except SegueError as error:
                    messages.append(f'"{stored.name}" was not refreshed. {error}')
        return messages

    def _working_copy(self, name: PlaylistKey) -> WorkingCopy:
        return WorkingCopy(self._store, name)

    def _edit(
        self, name: PlaylistKey, change: Callable[[WorkingCopy], str | None]
    ) -> SavedPlaylist:
        with self._store.transaction():
            copy = self._working_copy(self._store.playlists.changeable(name).id)
            copy.refuse_conflicts()
            return copy.commit(change(copy))
