"""A library's saved playlists and drafts: making, refreshing, editing and exporting them."""

import os
import random
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from segue.collection.index.cache import IndexCache
from segue.collection.playlist_files.export import Export, ExportOptions
from segue.collection.playlist_files.reader import pipes_read_once
from segue.errors import EditedError, InputError, with_hint
from segue.paths import PathLike
from segue.playlists.files import files_lock, lasting_options, lasting_path, take_over
from segue.playlists.generator import make_playlist
from segue.playlists.saved import SavedPlaylist
from segue.playlists.saved.requests import (
    check_seeds,
    follow_renaming,
    name_for,
    request_from,
    shortened,
    single_seeds,
    title_of,
)
from segue.playlists.saved.working_copy import Change, WorkingCopy, check_storable
from segue.selection.filters import passing
from segue.selection.request import USUAL_LENGTH, Request, Seeds, listed
from segue.selection.seeds import listed_tracks, tracks_of
from segue.store.playlists import PlaylistKey, StoredPlaylist, Summary
from segue.text import count
from segue.track import Playlist, Seed, Track, TrackIds

_VARIETY = 0.7
"""For the refresh of a list that was made with none."""


class PlaylistManager:
    """Reads and changes saved playlists and drafts.

    A list goes by its name or its id, and an entry by its position or its id in `details.rows`.
    Positions count the tracks that play, from 1. Every change is written to the playlist's files,
    after what other programs did to them has been taken over. StaleError says that an entry is no
    longer there.
    """

    def __init__(self, indexes: IndexCache) -> None:
        self._indexes, self._store = indexes, indexes.store

    def all(self) -> list[SavedPlaylist]:
        """Return all saved playlists, in order of name."""
        return [WorkingCopy(self._store, each).playlist() for each in self._store.playlists.all()]

    def get(self, name: PlaylistKey) -> SavedPlaylist:
        """Return a list's tracks at their best copies, less those that are missing or banned."""
        return WorkingCopy(self._store, self._store.playlists.get(name)).playlist()

    def open(self, name: PlaylistKey) -> SavedPlaylist:
        """Like `get`, but edits in its files are stored, so that each row has an id."""
        copy = WorkingCopy(self._store, self._store.playlists.get(name))
        return copy.store_file_edits() if copy.is_changed else copy.playlist()

    def summaries(self) -> list[Summary]:
        """Return the saved playlists by name, and then the drafts, latest first."""
        return self._store.playlists.summaries()

    def exists(self, playlist_id: int) -> bool:
        return self._store.playlists.by_id(playlist_id) is not None

    def positions(self, name: PlaylistKey, seed: Seed) -> list[int]:
        """Return where a seed's tracks, or their copies, are. Raise InputError if nowhere."""
        playlist, tracks = self.get(name), tracks_of(self._store, seed)
        ids = set(self._store.recordings.with_copies(track.id for track in tracks))
        if found := [position for position, track in enumerate(playlist, 1) if track.id in ids]:
            return found
        raise InputError(f'"{playlist.name}" does not hold {seed}.')

    # Giving a list its tracks.

    def save(self, name: str, tracks: Iterable[Track], *, replace: bool = False) -> SavedPlaylist:
        """Store tracks, with the request that they answer if they came from `playlist` or `path`.

        Saving the same request again is a refresh, and keeps hand edits. Another would lose them,
        and raises EditedError unless it is to `replace` the list.
        """
        given, request, seeds = self._with_request(tracks)
        check_storable([track for track in given if track.id])
        made = given

        def change(copy: WorkingCopy) -> str | None:
            nonlocal made
            made = given
            if not replace:
                copy.refuse_conflicts()
            if replace or not copy.by_hand:
                copy.clear()
            elif request and copy.request == request:
                made = self._around_edits(copy, given.request)
                made.tell("Your edits to it were kept.")
            elif copy.request is None and copy.track_ids == [track.id for track in given]:
                copy.clear()
            else:
                taken = copy.stored.name
                problem = f'"{taken}" was made or edited by hand. Choose another name, or first'
                raise EditedError(
                    with_hint(problem, f'run: segue playlists delete "{taken}"', "delete it.")
                )
            copy.request, copy.seeds = request, seeds
            copy.replace_tracks(made)
            return "saving over it" if copy.stored.id else None

        copy = WorkingCopy(self._store, StoredPlaylist(0, "saved", name, daily=True))
        playlist = copy.update(change, overwrite=replace)
        playlist.tell(made.notice or "")
        if unknown := next((track for track in made if not track.id), None):
            playlist.tell(f"Saved without what is not in the library, such as {unknown.path}.")
        playlist.random_seed = made.random_seed
        return playlist

    def draft(
        self, tracks: Iterable[Track], name: str | None = None, *, save: bool = False
    ) -> SavedPlaylist:
        """Store tracks, with any request that they answer, as a draft.

        An unedited draft that is just the same serves again. `rename` saves a draft; to `save` it
        at once, its name must be free. One that is never edited is deleted 30 days after it was
        last made or played.
        """
        store, (made, request, seeds) = self._store, self._with_request(tracks)
        check_storable(made)
        title = shortened((name or "").strip() or name_for(store, made.request))

        def change(copy: WorkingCopy) -> None:
            copy.request, copy.seeds = request, seeds
            copy.replace_tracks(made)
            if save:
                copy.stored = copy.stored._replace(
                    kind="saved", name=title if name is None else name
                )

        store.playlists.prune_drafts()
        same = store.playlists.unedited_draft(title, request, [track.id for track in made])
        playlist = WorkingCopy(store, same or StoredPlaylist(0, "draft", title)).update(change)
        if not save:
            playlist.tell(made.notice or "", self._filter_notice(playlist))
        return playlist

    @pipes_read_once()
    def revise(self, name: PlaylistKey, seeds: Seeds = (), **options: Any) -> SavedPlaylist:
        """Give a list another request, with the keywords of `playlist`. Hand edits stay."""
        store, copy, made = self._store, self._changeable(name), Playlist()
        request = Request().updated(seeds, **options).settled(store)
        check_seeds(store, request)
        stored = request.stored(store.files.roots())
        seed_ids = single_seeds(store, stored)

        def change(copy: WorkingCopy) -> str:
            nonlocal made
            copy.refuse_conflicts()
            if (earlier := copy.contents).request is None:
                problem = f'"{copy.stored.name}" was put together by hand, and has no request.'
                raise InputError(problem)
            # To start from a song that was once removed is to want it back.
            new_seeds = {*seed_ids.values()} - {*copy.seeds.values()}
            copy.removals -= set(store.recordings.with_copies(new_seeds))
            copy.request, copy.seeds = stored, seed_ids
            copy.replace_tracks(made := self._around_edits(copy, request))
            copy.follow_request(earlier)
            return "the change to its settings"

        playlist = copy.update(change)
        playlist.tell(made.notice or "", self._filter_notice(playlist))
        return playlist

    def refresh(
        self,
        name: PlaylistKey,
        *,
        overwrite: bool = False,
        forget_edits: bool = False,
        keep_tracks: bool = False,
    ) -> SavedPlaylist:
        """Ask a list's request again. Hand edits stay, unless it is to `forget_edits`.

        A list that has no request, or is to `keep_tracks`, only has its files written again.
        Raise EditedError if a file has changes that cannot be kept, unless to `overwrite` them.
        """
        made = Playlist()

        def change(copy: WorkingCopy) -> str:
            nonlocal made
            if not overwrite:
                copy.refuse_conflicts()
            copy.mark_refreshed()
            if not keep_tracks and (request := request_from(copy.request, copy.seeds)):
                if forget_edits:
                    copy.clear()
                check_seeds(self._store, request)
                if not (made := self._varied(copy, request)):
                    raise InputError(f"Its request finds nothing now. {made.notice or ''}".strip())
                copy.replace_tracks(made)
            return "the refresh"

        playlist = self._changeable(name).update(change, overwrite=overwrite)
        playlist.tell(made.notice or "")
        return playlist

    # Hand edits.

    def add(self, name: PlaylistKey, seeds: Seeds, at: int | None = None) -> SavedPlaylist:
        """Put all tracks of some seeds at a position, or else at the end."""
        tracks, copy = listed_tracks(self._store, listed(seeds)), self._changeable(name)
        before = None if at is None else _entry_ids(copy, [at], or_end=True)[0]
        return _edit(copy, lambda copy: copy.add(tracks, before or None))

    def remove(self, name: PlaylistKey, positions: Iterable[int]) -> SavedPlaylist:
        """Take tracks out. A refresh does not bring them back."""
        entry_ids = set(_entry_ids(copy := self._changeable(name), positions))
        return _edit(copy, lambda copy: copy.remove(entry_ids))

    def move(self, name: PlaylistKey, position: int, to: int) -> SavedPlaylist:
        """Move a track. It stays there at a refresh."""
        entry, beside = _entry_ids(copy := self._changeable(name), [position, to])
        return _edit(copy, lambda copy: copy.move(entry, beside, after=to > position))

    def remove_entry(self, name: PlaylistKey, entry: int) -> SavedPlaylist:
        """Take an entry out, if it is still there."""
        return _edit(self._changeable(name), lambda copy: copy.remove({entry}))

    def move_entry(
        self, name: PlaylistKey, entry: int, beside: int, *, after: bool = False
    ) -> SavedPlaylist:
        """Put an entry just before another, or `after` it."""
        return _edit(self._changeable(name), lambda copy: copy.move(entry, beside, after=after))

    def undo(self, name: PlaylistKey, change: int) -> SavedPlaylist:
        """Take back the change whose id is in `details.last_change`, if it is still the last."""
        return _edit(self._changeable(name), lambda copy: copy.undo(change))

    # A list as a whole, and its files.

    def set_daily(self, name: PlaylistKey, daily: bool) -> None:
        """Say whether `refresh_all` gives a saved playlist other tracks."""
        with self._store.transaction():
            self._store.playlists.save(self._stored(name)._replace(daily=daily))

    def rename(self, name: PlaylistKey, new_name: str) -> None:
        """Rename a list, but not its files. A draft becomes a saved playlist."""
        with self._store.transaction():
            stored = self._stored(name)
            self._store.playlists.save(stored._replace(kind="saved", name=new_name))
            if stored.kind == "saved":
                follow_renaming(self._store, stored.name, new_name)

    def delete(self, name: PlaylistKey) -> None:
        """Delete a list, but not its files."""
        self._store.playlists.delete(self._stored(name).id)

    def export(self, playlist: SavedPlaylist, file: PathLike, options: ExportOptions) -> bytes:
        """Write a playlist to a file, and if it is a saved one, keep that fresh from then on."""
        store, path, export = self._store, lasting_path(file), Export(file, **options)
        stored = store.playlists.by_id(playlist.details.id)
        is_scratch = path.parent == store.folder.resolve()  # As the file of --open.
        is_device = os.path.exists(path) and not os.path.isfile(path)
        if not stored or stored.kind != "saved" or is_scratch or is_device:
            return export.write(store, list(playlist))
        copy = WorkingCopy(store, stored)
        if path in copy.conflicts:
            copy.refuse_conflicts()
        content = export.render(store, list(playlist))
        if copy.is_changed:
            copy.store_file_edits()
        take_over(store, path, stored.id, lasting_options(options), content, playlist)
        WorkingCopy(store, stored).store_file_edits()  # The given tracks may be out of date.
        return content

    def detach(self, name: PlaylistKey, file: PathLike) -> None:
        """Leave a file that it was exported to alone from now on."""
        stored, path = self._store.playlists.get(name), lasting_path(file)
        if (output := self._store.outputs.at("file", str(path))).playlist_id != stored.id:
            raise InputError(f'"{stored.name}" is not exported to {path}.')
        WorkingCopy(self._store, stored).store_file_edits()  # They may be nowhere else yet.
        with files_lock(self._store):
            self._store.outputs.forget(output)

    def _stored(self, name: PlaylistKey) -> StoredPlaylist:
        """Return a list that may be changed."""
        if (stored := self._store.playlists.get(name)).kind == "mix":
            raise InputError("A daily mix cannot be changed. Keep a copy of it, and change that.")
        return stored

    def _changeable(self, name: PlaylistKey) -> WorkingCopy:
        return WorkingCopy(self._store, self._stored(name))

    def _with_request(
        self, tracks: Iterable[Track]
    ) -> tuple[Playlist, dict[str, Any] | None, dict[str, int]]:
        """Return tracks as a playlist, with its request and its seeds as they are stored."""
        made = tracks if isinstance(tracks, Playlist) else Playlist(tracks)
        request = made.request and made.request.stored(self._store.files.roots())
        return made, request, single_seeds(self._store, request or {})

    def _varied(self, copy: WorkingCopy, request: Request) -> Playlist:
        """Answer a request with some chance in it, unless its owner has fixed the random seed."""
        if request.random_seed is not None:
            return self._around_edits(copy, request)
        if request.order.lower() != "path":
            return self._around_edits(copy, replace(request, variety=request.variety or _VARIETY))
        # A path leaves nothing to chance, so it must go round half of the tracks that it had.
        ids = copy.track_ids[1:-1]
        detour = self._around_edits(copy, request, random.sample(ids, (len(ids) + 1) // 2))
        return self._around_edits(copy, request) if detour.notice else detour

    def _around_edits(
        self, copy: WorkingCopy, request: Request, avoided: Collection[int] = ()
    ) -> Playlist:
        """Answer a request with other tracks than those that were removed or placed by hand.

        A moved track counts toward the length that was asked for. An added one comes on top of it.
        """
        if not (ids := {*copy.edited_track_ids(), *avoided}):
            return make_playlist(self._indexes, request)
        seeds = set(self._store.recordings.with_copies(copy.seeds.values()))
        playing = copy.playing().items()
        moved = [t for i, t in playing if copy.entries[i].edit == "moved" and t.id not in seeds]
        n = request.n or (None if request.minutes else max(USUAL_LENGTH, len(request.seeds)))
        n = n and max(n - len(moved), min(n, len(request.seeds)), 1)
        moved_minutes = sum(track.duration for track in moved) / 60
        minutes = request.minutes and max(request.minutes - moved_minutes, 0.1)
        filters = request.filters.excluding(TrackIds.of(ids, "your edits"))
        return make_playlist(self._indexes, replace(request, n=n, minutes=minutes, filters=filters))

    def _filter_notice(self, playlist: SavedPlaylist) -> str:
        """Return a sentence on the seeds and hand edits that the filters would have left out."""
        filters = playlist.request and playlist.request.filters
        if not filters or not (filters.included or filters.excluded):
            return ""
        allowed = {track.id for track in passing(self._store, playlist, filters)}
        if not (others := [track for track in playlist if track.id not in allowed]):
            return ""
        which = f"“{title_of(others[0])}”" if len(others) == 1 else count(len(others), "track")
        return f"Kept in spite of the filters, as your own choice: {which}."


def _edit(copy: WorkingCopy, edit: Change) -> SavedPlaylist:
    """Store a hand edit, unless a file has changes that cannot be kept."""

    def change(copy: WorkingCopy) -> str | None:
        copy.refuse_conflicts()
        return edit(copy)

    return copy.update(change)


def _entry_ids(copy: WorkingCopy, positions: Iterable[int], *, or_end: bool = False) -> list[int]:
    """Return the entries at some positions. With `or_end`, the one after the last gives 0."""
    copy.refuse_conflicts()
    if copy.is_changed:
        copy.store_file_edits()  # That gives each entry an id.
    playing = [copy.entries[index].id or 0 for index in copy.playing()]
    by_position = dict(enumerate([*playing, *[0] * or_end], 1))
    try:
        return [by_position[position] for position in positions]
    except KeyError as position:
        has = count(len(playing), "track")
        problem = f'There is no position {position}: "{copy.stored.name}" has {has}.'
        raise InputError(problem) from None
