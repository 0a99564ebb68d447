"""Drafting, saving, revising and refreshing a stored playlist."""

import random
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from segue.collection.index.cache import IndexCache
from segue.errors import EditedError, InputError, StaleError, with_hint
from segue.playlists.files import lasting_options
from segue.playlists.generator import make_playlist
from segue.playlists.saved import SavedPlaylist
from segue.playlists.saved.requests import (
    check_seeds,
    name_for,
    request_from,
    shortened,
    single_seeds,
    title_of,
)
from segue.playlists.saved.working_copy import WorkingCopy, check_storable
from segue.selection.criteria import texts_of
from segue.selection.request import USUAL_LENGTH, Request
from segue.selection.track_filter import passing
from segue.store import Store
from segue.store.outputs import Output
from segue.store.playlists import Contents, PlaylistKey, StoredEntry
from segue.text import count
from segue.track import Playlist, Track

# Putting fresh tracks in a saved playlist, around what its owner did by hand.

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
            keep_manual_edits(store, copy, fresh)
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


def keep_manual_edits(store: Store, copy: WorkingCopy, fresh: Sequence[Track]) -> None:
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


# Storing a playlist under a name, and remembering a file that it is exported to.


def save(
    indexes: IndexCache, name: str, tracks: Iterable[Track], *, replace: bool = False
) -> SavedPlaylist:
    """Saving the same request again is a refresh, and keeps hand edits. Another would lose them."""
    store = indexes.store
    made = tracks if isinstance(tracks, Playlist) else Playlist(tracks)
    check_storable([track for track in made if track.id])
    notices = [made.notice or ""]
    if strangers := [track for track in made if not track.id]:
        notices.append(f"Saved without what is not in the library, such as {strangers[0].path}.")
    request = made.request and made.request.stored(store.files.roots())
    seeds = single_seeds(store, request or {})
    old = store.playlists.find(name)
    is_refresh = bool(old and request and old.request == request and not replace)
    if old and is_refresh and (copy := WorkingCopy(store, old.id)).by_hand:
        made = around_edits(indexes, copy, made.request)
        notices = [made.notice or "", "Your edits to it were kept."]
    with store.transaction():
        if (old := store.playlists.find(name)) and not replace:
            (copy := WorkingCopy(store, old.id)).refuse_conflicts()
            is_same = [entry.track_id for entry in copy.entries] == [track.id for track in made]
            if copy.by_hand and not is_refresh and not (is_same and old.request is None):
                problem = f'"{old.name}" was made or edited by hand. Choose another name, or first'
                raise EditedError(
                    with_hint(problem, f'run: segue playlists delete "{old.name}"', "delete it.")
                )
        copy = WorkingCopy(store, old.id if old else store.playlists.create("saved", name))
        store.playlists.set_refreshed(copy.stored.id)
        copy.request, copy.seeds = request, seeds
        if not is_refresh:
            copy.entries, copy.removals = [], set()
        keep_manual_edits(store, copy, made)
        playlist = copy.commit("saving over it" if old else None, overwrite=replace)
    playlist.tell(*notices)
    playlist.random_seed = made.random_seed
    return playlist


def export(
    store: Store, playlist_id: int, path: Path, how: Mapping[str, Any], write: Callable[[], bytes]
) -> bytes:
    """Call `write`, once any edits in the file are safe, and remember what it wrote."""
    with store.transaction():
        if not (stored := store.playlists.by_id(playlist_id)) or stored.kind != "saved":
            return write()
        copy = WorkingCopy(store, playlist_id)
        if path in copy.conflicts:
            copy.refuse_conflicts()
        content = write()
        copy.files = [file for file in copy.files if file.path != path]
        ids = [track.id for track in copy.playing().values()]
        file = Output("file", str(path), playlist_id=playlist_id, options=lasting_options(how))
        store.outputs.confirm(file._replace(history=(ids,)), content)
        copy.commit()
    return content


# Making a draft, asking otherwise of a list that exists, and taking a change back.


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
        keep_manual_edits(store, copy := opened(), fresh)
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
    surviving_copies = {entry.id: entry.track_id for entry in now.entries}
    entries = [
        StoredEntry(surviving_copies.get(id, track_id), edit, id) for track_id, edit, id in entries
    ]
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
