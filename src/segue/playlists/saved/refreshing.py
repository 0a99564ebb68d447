"""Putting fresh tracks in a saved playlist, around what its owner did by hand."""

import random
from collections.abc import Collection, Sequence
from dataclasses import replace

from segue.collection.index.cache import IndexCache
from segue.errors import InputError
from segue.playlists.making import make_playlist
from segue.playlists.saved import SavedPlaylist
from segue.playlists.saved.requests import check_seeds, request_from
from segue.playlists.saved.working_copy import WorkingCopy
from segue.selection.criteria import texts_of
from segue.selection.request import USUAL_LENGTH, Request
from segue.store import Store
from segue.store.playlists import PlaylistKey, StoredEntry
from segue.track import Playlist, Track

VARIETY = 0.7
"""For the refresh of a list that was made with none."""


def refresh(
    indexes: IndexCache,
    key: PlaylistKey,
    *,
    overwrite: bool = False,
    forget_edits: bool = False,
    ask: bool = True,
) -> SavedPlaylist:
    """With no request to `ask`, a list keeps its tracks. Its files still follow the library."""
    store = indexes.store

    def opened() -> WorkingCopy:
        copy = WorkingCopy(store, key)
        if not overwrite:
            copy.refuse_conflicts()
        if forget_edits and copy.request is not None:
            copy.entries, copy.removals = [], set()
        return copy

    copy, fresh = opened(), Playlist()
    if ask and (request := request_from(copy.request, copy.seeds)):
        check_seeds(store, request)
        fresh = _varied(indexes, copy, request)
        if not fresh:
            raise InputError(f"Its request finds nothing now. {fresh.notice or ''}".strip())
    # Making a list can be slow, so the store is locked only now, and the copy is read again.
    with store.transaction():
        store.playlists.set_refreshed(copy.stored.id)
        copy = opened()
        if fresh:
            weave(store, copy, fresh)
        playlist = copy.commit("the refresh", overwrite=overwrite)
    playlist.tell(fresh.notice or "")
    return playlist


def around_edits(
    indexes: IndexCache, copy: WorkingCopy, request: Request, avoided: Collection[int] = ()
) -> Playlist:
    """Answer a request with other tracks than those that were removed or placed by hand.

    A moved track counts toward the length that was asked for. An added one comes on top of it.
    """
    store = indexes.store
    if not (ids := {*_settled(store, copy), *avoided}):
        return make_playlist(indexes, request)
    seeds = set(store.recordings.with_copies(copy.seeds.values()))
    playing = copy.playing().items()
    moved = [t for i, t in playing if copy.entries[i].edit == "moved" and t.id not in seeds]
    n = request.n or (None if request.minutes else max(USUAL_LENGTH, len(request.seeds)))
    n = n and max(n - len(moved), min(n, len(request.seeds)), 1)
    minutes = request.minutes and max(request.minutes - sum(t.duration for t in moved) / 60, 0.1)
    listed, excluded = f"id:{','.join(map(str, ids))},", dict(request.filters.excluded)
    excluded["within"] = [*texts_of("within", excluded.get("within", [])), listed]
    filters = replace(request.filters, excluded=excluded)
    made = make_playlist(indexes, replace(request, n=n, minutes=minutes, filters=filters))
    made.notice = made.notice and made.notice.replace(listed, "your edits")
    return made


def weave(store: Store, copy: WorkingCopy, fresh: Sequence[Track]) -> None:
    """Replace all entries but those that were placed by hand, which keep their positions."""
    settled = _settled(store, copy)
    entries = [StoredEntry(track.id) for track in fresh if track.id and track.id not in settled]
    for index, entry in enumerate(copy.entries):
        if entry.edit:
            entries.insert(index, entry)
    copy.entries = entries


def _varied(indexes: IndexCache, copy: WorkingCopy, request: Request) -> Playlist:
    """Leave some of it to chance, unless its owner has fixed the random seed."""
    if request.random_seed is not None:
        return around_edits(indexes, copy, request)
    if request.order.lower() != "path":
        return around_edits(indexes, copy, replace(request, variety=request.variety or VARIETY))
    # A path leaves nothing to chance, so it must go round half of the tracks that it had.
    ids = [entry.track_id for entry in copy.entries[1:-1]]
    detour = around_edits(indexes, copy, request, random.sample(ids, (len(ids) + 1) // 2))
    return around_edits(indexes, copy, request) if detour.notice else detour


def _settled(store: Store, copy: WorkingCopy) -> set[int]:
    placed = [entry.track_id for entry in copy.entries if entry.edit]
    return set(store.recordings.with_copies([*placed, *copy.removals]))
