"""Drafts, and the changes to a stored list that stay right when several people or tabs edit it."""

from collections.abc import Iterable
from typing import Any

from segue.library.saved import Saved
from segue.playlists.saved import SavedPlaylist
from segue.selection.request import Request, Seeds
from segue.store.playlists import PlaylistKey, Summary
from segue.track import Track


class Drafts(Saved):
    """An entry goes by its id in `details.rows`. StaleError says that one is no longer there."""

    def draft_playlist(
        self, tracks: Iterable[Track], name: str | None = None, *, save: bool = False
    ) -> SavedPlaylist:
        """Store tracks, with any request that they answer, as a draft.

        `rename_playlist` saves it. To `save` it at once, its name must be free. A draft that
        is never edited is deleted 30 days after it was last made or played.
        """
        from segue.playlists.saved.changes import draft

        with self._store.transaction():
            playlist = draft(self._store, tracks, name)
            if not save:
                return playlist
            self.rename_playlist(playlist.details.id, playlist.name if name is None else name)
            return self.saved_playlist(playlist.details.id)

    def playlist_summaries(self) -> list[Summary]:
        """Return the saved playlists by name, and then the drafts, latest first."""
        return self._store.drafts.overview()

    def has_playlist(self, playlist_id: int) -> bool:
        return self._store.playlists.by_id(playlist_id) is not None

    def open_playlist(self, name: PlaylistKey) -> SavedPlaylist:
        """Like `saved_playlist`, but edits in its files are stored, so that each row has an id."""
        if not (copy := self._working_copy(name)).is_changed:
            return copy.playlist()
        with self._store.transaction():
            return self._working_copy(name).commit()

    def revise_playlist(
        self, name: PlaylistKey, seeds: Seeds = (), **options: Any
    ) -> SavedPlaylist:
        """Give it another request, with the keywords of `playlist`. Hand edits stay."""
        from segue.playlists.saved.changes import revise

        request = Request().updated(seeds, **options)
        return revise(self._indexes, self._store.playlists.changeable(name).id, request)

    def remove_entry(self, name: PlaylistKey, entry: int) -> SavedPlaylist:
        """Take an entry out, if it is still there."""
        from segue.playlists.saved.working_copy import remove_entry

        return self._edit(name, lambda copy: remove_entry(copy, entry))

    def move_entry(
        self, name: PlaylistKey, entry: int, beside: int, *, after: bool = False
    ) -> SavedPlaylist:
        """Put an entry just before another, or `after` it."""
        from segue.playlists.saved.working_copy import move_entry

        return self._edit(name, lambda copy: move_entry(copy, entry, beside, after=after))

    def undo_in_playlist(self, name: PlaylistKey, change: int) -> SavedPlaylist:
        """Take back the change whose id is in `details.last_change`, if it is still the last."""
        from segue.playlists.saved.changes import undo

        return self._edit(name, lambda copy: undo(self._store, copy, change))

    def set_playlist_daily(self, name: PlaylistKey, daily: bool) -> None:
        """Say whether `refresh_all` gives a saved playlist other tracks."""
        self._store.playlists.set_daily(self._store.playlists.changeable(name).id, daily)

    def filter_names(self, filter: str, text: str, limit: int = 8) -> list[str]:
        """Return the library's names for a filter, such as its artists, that fit typed text."""
        from segue.selection.track_filter import suggestions

        return suggestions(self._store, filter, text, limit)

    def complete_filters(self, **filters: Any) -> dict[str, Any]:
        """Return filters with whole names for parts of names, and lists of names taken apart.

        Raise InputError for a value that matches nothing, or that might be several names.
        """
        from segue.selection.track_filter import completed

        filters = completed(self._store, filters)
        self.check_filters(**filters)
        return filters
