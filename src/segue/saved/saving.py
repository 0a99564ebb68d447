"""Storing a playlist under a name, and remembering a file that it is exported to."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from segue.errors import EditedError
from segue.index.cache import IndexCache
from segue.saved import SavedPlaylist
from segue.saved.draft import Draft
from segue.saved.editing import check_storable
from segue.saved.files import lasting_options
from segue.saved.refreshing import around_edits, weave
from segue.saved.requests import single_seeds
from segue.store import Store
from segue.store.exports import ExportedFile
from segue.track import Playlist, Track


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
    if old and is_refresh and (draft := Draft(store, old)).by_hand:
        made = around_edits(indexes, draft, made.request)
        notices = [made.notice or "", "Your edits to it were kept."]
    with store.transaction():
        if (old := store.playlists.find(name)) and not replace:
            (draft := Draft(store, old)).refuse_conflicts()
            is_same = [entry.track_id for entry in draft.entries] == [track.id for track in made]
            if draft.by_hand and not is_refresh and not (is_same and old.request is None):
                raise EditedError(
                    f'"{old.name}" was made or edited by hand. Choose another name, or first run:'
                    f' segue playlists delete "{old.name}"'
                )
        store.playlists.save(name, request, seeds)
        draft = Draft(store, store.playlists.named(name))
        if not is_refresh:
            draft.entries, draft.removals = [], set()
        weave(store, draft, made)
        playlist = draft.commit(overwrite=replace)
    playlist.tell(*notices)
    playlist.random_seed = made.random_seed
    return playlist


def export(
    store: Store, playlist_id: int, path: Path, how: Mapping[str, Any], write: Callable[[], bytes]
) -> bytes:
    """Call `write`, once any edits in the file are safe, and remember what it wrote."""
    with store.transaction():
        if not (stored := store.playlists.by_id(playlist_id)):
            return write()
        draft = Draft(store, stored)
        if path in draft.conflicts:
            draft.refuse_conflicts()
        content = write()
        draft.files = [file for file in draft.files if file.path != path]
        ids = [track.id for track in draft.playing().values()]
        store.exports.save(playlist_id, ExportedFile(path, lasting_options(how), content, (ids,)))
        draft.commit()
    return content
