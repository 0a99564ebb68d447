"""Putting fresh tracks in a saved playlist, around what its owner did by hand."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from segue.errors import InputError
from segue.index.cache import IndexCache
from segue.playlists.making import make_playlist
from segue.saved import SavedPlaylist
from segue.saved.draft import Draft
from segue.saved.requests import request_of, varied
from segue.seeds import evenly
from segue.store import Store
from segue.store.playlists import StoredEntry
from segue.track import Playlist, Track


def refresh(
    indexes: IndexCache, name: str, *, overwrite: bool = False, forget_edits: bool = False
) -> SavedPlaylist:
    """A list with no request keeps its tracks. Its files still follow moves, copies and bans."""
    store = indexes.store

    def opened() -> Draft:
        draft = Draft(store, store.playlists.named(name))
        if not overwrite:
            draft.refuse_conflicts()
        if forget_edits and draft.stored.request is not None:
            draft.entries, draft.removals = [], set()
        return draft

    draft, fresh = opened(), None
    if request := request_of(store, draft.stored):
        fresh = make_playlist(indexes, request := varied(request))
        if not fresh:
            raise InputError(f"Its request finds nothing now. {fresh.notice or ''}".strip())
        fresh.request = request
        fresh = topped_up(indexes, draft, fresh)
    # Making a list can be slow, so the store is locked only now, and the draft is read again.
    with store.transaction():
        store.playlists.set_refreshed(draft.stored.id)
        draft = opened()
        if fresh is not None:
            weave(store, draft, fresh)
        playlist = draft.commit(overwrite=overwrite)
    playlist.tell(fresh.notice or "" if fresh is not None else "")
    return playlist


def topped_up(indexes: IndexCache, draft: Draft, made: Playlist) -> Playlist:
    """Return the list with other tracks in place of those that were removed or placed by hand.

    A moved track counts toward the length that was asked for. An added one comes on top of it.
    """
    settled, request = _settled(indexes.store, draft), made.request
    moved = sum(draft.entries[index].edit == "moved" for index in draft.playing())
    wanted, longer, extra = max(0, len(made) - moved), made, 0
    with suppress(InputError):  # A longer list may be past the limit.
        while (short := wanted - sum(track.id not in settled for track in longer)) > 0:
            if len(longer) < len(made) + extra:
                break
            extra = 2 * extra + short
            longer = make_playlist(indexes, replace(request, n=len(made) + extra, minutes=None))
    usable = [track for track in longer if track.id not in settled]
    # The last track stays, since it may be where a path leads.
    result = Playlist([*evenly(usable[:-1], wanted - 1), *usable[-1:]] if wanted else [])
    result.notice = made.notice
    return result


def weave(store: Store, draft: Draft, fresh: Sequence[Track]) -> None:
    """Replace all entries but those that were placed by hand, which keep their positions."""
    settled = _settled(store, draft)
    entries = [StoredEntry(track.id) for track in fresh if track.id and track.id not in settled]
    for index, entry in enumerate(draft.entries):
        if entry.edit:
            entries.insert(index, entry)
    draft.entries = entries


def _settled(store: Store, draft: Draft) -> set[int]:
    placed = [entry.track_id for entry in draft.entries if entry.edit]
    return set(store.recordings.with_copies([*placed, *draft.removals]))
