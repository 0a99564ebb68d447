"""Making a draft, asking otherwise of a list that exists, and taking a change back."""

from collections.abc import Iterable

from segue.collection.index.cache import IndexCache
from segue.errors import InputError, StaleError
from segue.playlists.saved import SavedPlaylist
from segue.playlists.saved.editing import check_storable
from segue.playlists.saved.naming import name_for, shortened, title_of
from segue.playlists.saved.refreshing import around_edits, weave
from segue.playlists.saved.requests import check_seeds, request_from, single_seeds
from segue.playlists.saved.working_copy import WorkingCopy
from segue.selection.request import Request
from segue.selection.track_filter import passing
from segue.store import Store
from segue.store.playlists import Contents, StoredEntry
from segue.text import count
from segue.track import Playlist, Track


def draft(store: Store, tracks: Iterable[Track], name: str | None) -> SavedPlaylist:
    """If an untouched draft is just the same, it serves again."""
    made = tracks if isinstance(tracks, Playlist) else Playlist(tracks)
    check_storable(made)
    request = made.request and made.request.stored(store.files.roots())
    name = shortened((name or "").strip() or name_for(store, made.request))
    ids = [track.id for track in made]
    with store.transaction():
        store.drafts.prune()
        twins = (
            copy
            for copy in (WorkingCopy(store, id) for id in store.drafts.untouched(name))
            if (copy.request, [entry.track_id for entry in copy.entries]) == (request, ids)
        )
        copy = next(twins, None) or WorkingCopy(store, store.playlists.create("draft", name))
        store.playlists.set_refreshed(copy.stored.id)
        seeds = single_seeds(store, request or {})
        copy.contents = Contents(request, seeds, list(map(StoredEntry, ids)), [])
        playlist = copy.commit(None)
    playlist.tell(made.notice or "", _exceptions(store, playlist))
    return playlist


def revise(indexes: IndexCache, playlist_id: int, request: Request) -> SavedPlaylist:
    """Give a list another request, and the tracks that answer it, around its hand edits."""
    store = indexes.store
    check_seeds(store, request)
    stored = request.stored(store.files.roots())
    seeds = single_seeds(store, stored)

    def opened() -> WorkingCopy:
        (copy := WorkingCopy(store, playlist_id)).refuse_conflicts()
        if copy.request is None:
            raise InputError(f'"{copy.stored.name}" was put together by hand, and has no request.')
        # To start from a song that was once removed is to want it back.
        copy.removals -= set(
            store.recordings.with_copies({*seeds.values()} - {*copy.seeds.values()})
        )
        copy.request, copy.seeds = stored, seeds
        return copy

    fresh = around_edits(indexes, opened(), request)
    with store.transaction():
        earlier = store.playlists.contents(playlist_id)
        weave(store, copy := opened(), fresh)
        store.playlists.set_refreshed(playlist_id)
        _follow_name(store, copy, earlier)
        playlist = copy.commit("the change to its settings")
    playlist.tell(fresh.notice or "", _exceptions(store, playlist))
    return playlist


def undo(store: Store, copy: WorkingCopy, change_id: int) -> None:
    last, now = store.playlists.changes.last(copy.stored.id), copy.contents
    if not last or last.id != change_id or copy.is_changed:
        raise StaleError("The playlist was changed elsewhere, so nothing was undone.")
    request, seeds, entries, removals = store.playlists.changes.take(change_id)
    # A track may have been handed over to a copy of it since then.
    heirs = {entry.id: entry.track_id for entry in now.entries}
    entries = [StoredEntry(heirs.get(id, track_id), edit, id) for track_id, edit, id in entries]
    seeds = {seed: now.seeds.get(seed, track_id) for seed, track_id in seeds.items()}
    copy.contents = Contents(request, seeds, entries, removals)
    _follow_name(store, copy, now)


def _exceptions(store: Store, playlist: SavedPlaylist) -> str:
    """Return a sentence on the seeds and hand edits that the filters would have left out."""
    filters = playlist.request and playlist.request.filters
    if not filters or not (filters.included or filters.excluded):
        return ""
    allowed = {track.id for track in passing(store, playlist, filters)}
    if not (others := [track for track in playlist if track.id not in allowed]):
        return ""
    which = f"“{title_of(others[0])}”" if len(others) == 1 else count(len(others), "track")
    return f"Kept in spite of the filters, as your own choice: {which}."


def _follow_name(store: Store, copy: WorkingCopy, earlier: Contents) -> None:
    """A draft's name says what it asks for."""
    if copy.stored.kind == "draft":
        old, new = (
            name_for(store, request_from(each.request, each.seeds))
            for each in (earlier, copy.contents)
        )
        if new != old:
            store.playlists.set_draft_name(copy.stored.id, new)
