"""Putting fresh tracks in a saved playlist, around what its owner did by hand."""

import random
from collections.abc import Collection, Sequence
from dataclasses import replace

from segue.errors import InputError
from segue.index.cache import IndexCache
from segue.playlists.making import make_playlist
from segue.request import USUAL_LENGTH, Request
from segue.saved import SavedPlaylist
from segue.saved.draft import Draft
from segue.saved.requests import request_of
from segue.selection.criteria import texts_of
from segue.store import Store
from segue.store.playlists import StoredEntry
from segue.track import Playlist, Track

VARIETY = 0.7
"""For the refresh of a list that was made with none."""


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

    draft, fresh = opened(), Playlist()
    if request := request_of(store, draft.stored):
        fresh = _varied(indexes, draft, request)
        if not fresh:
            raise InputError(f"Its request finds nothing now. {fresh.notice or ''}".strip())
    # Making a list can be slow, so the store is locked only now, and the draft is read again.
    with store.transaction():
        store.playlists.set_refreshed(draft.stored.id)
        draft = opened()
        if fresh:
            weave(store, draft, fresh)
        playlist = draft.commit(overwrite=overwrite)
    playlist.tell(fresh.notice or "")
    return playlist


def around_edits(
    indexes: IndexCache, draft: Draft, request: Request, avoided: Collection[int] = ()
) -> Playlist:
    """Answer a request with other tracks than those that were removed or placed by hand.

    A moved track counts toward the length that was asked for. An added one comes on top of it.
    """
    store = indexes.store
    if not (ids := {*_settled(store, draft), *avoided}):
        return make_playlist(indexes, request)
    seeds = set(store.recordings.with_copies(store.playlists.seeds(draft.stored.id).values()))
    playing = draft.playing().items()
    moved = [t for i, t in playing if draft.entries[i].edit == "moved" and t.id not in seeds]
    n = request.n or (None if request.minutes else max(USUAL_LENGTH, len(request.seeds)))
    n = n and max(n - len(moved), min(n, len(request.seeds)), 1)
    minutes = request.minutes and max(request.minutes - sum(t.duration for t in moved) / 60, 0.1)
    listed, excluded = f"id:{','.join(map(str, ids))},", dict(request.filters.excluded)
    excluded["within"] = [*texts_of("within", excluded.get("within", [])), listed]
    filters = replace(request.filters, excluded=excluded)
    made = make_playlist(indexes, replace(request, n=n, minutes=minutes, filters=filters))
    made.notice = made.notice and made.notice.replace(listed, "your edits")
    return made


def weave(store: Store, draft: Draft, fresh: Sequence[Track]) -> None:
    """Replace all entries but those that were placed by hand, which keep their positions."""
    settled = _settled(store, draft)
    entries = [StoredEntry(track.id) for track in fresh if track.id and track.id not in settled]
    for index, entry in enumerate(draft.entries):
        if entry.edit:
            entries.insert(index, entry)
    draft.entries = entries


def _varied(indexes: IndexCache, draft: Draft, request: Request) -> Playlist:
    """Leave some of it to chance, unless its owner has fixed the random seed."""
    if request.random_seed is not None:
        return around_edits(indexes, draft, request)
    if request.order.lower() != "path":
        return around_edits(indexes, draft, replace(request, variety=request.variety or VARIETY))
    # A path leaves nothing to chance, so it must go round half of the tracks that it had.
    ids = [entry.track_id for entry in draft.entries[1:-1]]
    detour = around_edits(indexes, draft, request, random.sample(ids, (len(ids) + 1) // 2))
    return around_edits(indexes, draft, request) if detour.notice else detour


def _settled(store: Store, draft: Draft) -> set[int]:
    placed = [entry.track_id for entry in draft.entries if entry.edit]
    return set(store.recordings.with_copies([*placed, *draft.removals]))
