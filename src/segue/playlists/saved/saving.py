"""Storing a playlist under a name, and remembering a file that it is exported to."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from segue.collection.index.cache import IndexCache
from segue.errors import EditedError, advised
from segue.playlists.saved import SavedPlaylist
from segue.playlists.saved.editing import check_storable
from segue.playlists.saved.files import lasting_options
from segue.playlists.saved.refreshing import around_edits, weave
from segue.playlists.saved.requests import single_seeds
from segue.playlists.saved.working_copy import WorkingCopy
from segue.store import Store
from segue.store.outputs import ExportedFile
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
                    advised(problem, f'run: segue playlists delete "{old.name}"', "delete it.")
                )
        copy = WorkingCopy(store, old.id if old else store.playlists.create("saved", name))
        store.playlists.set_refreshed(copy.stored.id)
        copy.request, copy.seeds = request, seeds
        if not is_refresh:
            copy.entries, copy.removals = [], set()
        weave(store, copy, made)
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
        store.exports.save(playlist_id, ExportedFile(path, lasting_options(how), content, (ids,)))
        copy.commit()
    return content
