"""A saved playlist while it is read or changed."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from segue.errors import EditedError, InputError, SegueError
from segue.saved import Details, SavedPlaylist
from segue.saved.files import change_in, rewritten
from segue.saved.merging import merged
from segue.saved.requests import request_of
from segue.store import Store
from segue.store.best_copy import completed
from segue.store.exports import ExportedFile
from segue.store.playlists import StoredEntry, StoredPlaylist
from segue.track import Track

_FEW_EDITS = 3
"""So few may undo earlier edits on purpose."""


class Draft:
    """It holds the edits that other programs made to its files. Nothing is stored until `commit`.

    To change one, open it and commit it within one transaction.
    """

    def __init__(self, store: Store, stored: StoredPlaylist) -> None:
        self._store, self.stored = store, stored
        self.entries = store.playlists.entries(stored.id)
        self.removals = set(store.playlists.removals(stored.id))
        self.conflicts: dict[Path, str] = {}
        """The files with changes that could not be taken over, and a sentence on each."""

        self.files = [self._take_edits(file) for file in store.exports.of(stored.id)]

    @property
    def by_hand(self) -> bool:
        if self.stored.request is None:
            return bool(self.entries)
        return bool(self.removals) or any(entry.edit for entry in self.entries)

    def playing(self) -> dict[int, Track]:
        """Return the file for each entry that is neither missing nor banned, by its index."""
        copies = self._store.tracks.copies_of_each(entry.track_id for entry in self.entries)
        banned = set(self._store.plays.banned_ids())
        # A filter, such as for a folder, may have chosen a copy that is not the best.
        as_chosen = bool((self.stored.request or {}).get("filters"))
        playing = {}
        for index, (track_id, _) in enumerate(self.entries):
            if (files := copies.get(track_id)) and track_id not in banned:
                own = (file for file in files if as_chosen and file.id == track_id)
                playing[index] = completed(next(own, files[0]), files)
        return playing

    def set_entries(self, entries: Sequence[StoredEntry]) -> None:
        """Change them by hand. A track that no longer appears stays out at a refresh."""
        before, self.entries = self.entries, list(entries)
        listed = self._store.recordings.with_copies(entry.track_id for entry in entries)
        self.removals = self.removals.union(entry.track_id for entry in before).difference(listed)

    def refuse_conflicts(self) -> None:
        if self.conflicts:
            advice = f'To write over it, run: segue playlists refresh "{self.stored.name}" --yes'
            raise EditedError(" ".join([*self.conflicts.values(), advice]))

    def commit(self, *, overwrite: bool = False) -> SavedPlaylist:
        """Store it and write its files. Those with conflicts are left, unless to `overwrite`."""
        store, notices = self._store, list[str]()
        store.playlists.set_tracks(self.stored.id, self.entries, self.removals)
        if overwrite:
            self.files = [
                f._replace(content=b"") if f.path in self.conflicts else f for f in self.files
            ]
            self.conflicts.clear()
        playlist = self.playlist()
        for file in self.files:
            if file.path not in self.conflicts:
                try:
                    file = rewritten(store, file, playlist, notices.append)
                except SegueError as error:
                    notices.append(f"{file.path} was left as it was. {error}")
                if file.content:
                    store.exports.save(self.stored.id, file)
        playlist.tell(*dict.fromkeys(notices))
        return playlist

    def playlist(self) -> SavedPlaylist:
        playing = self.playing()
        details = Details(
            **self.stored._asdict(),
            files=[file.path for file in self.files],
            edits=[self.entries[index].edit for index in playing],
            removed=len(self.removals),
            left_out=len(self.entries) - len(playing),
            by_hand=self.by_hand,
        )
        playlist = SavedPlaylist(playing.values(), details)
        playlist.request = request_of(self._store, self.stored)
        playlist.tell(*self.conflicts.values())
        return playlist

    def _take_edits(self, file: ExportedFile) -> ExportedFile:
        """Merge them into the entries, and return the file as it is known from then on."""
        try:
            change = change_in(self._store, file)
        except InputError as error:
            self.conflicts[file.path] = str(error)
            return file
        if not change:
            return file
        before, after = self._as_listed(change.before), self._as_listed(change.after)
        if (older := self._older_base(file, before, after)) is not None:
            before = older
        elif change.is_other_list:
            self.conflicts[file.path] = f"{file.path} now holds another list."
            return file
        self.removals |= set(before) - set(after)  # The file may be from before a refresh.
        self.set_entries(merged(self.entries, before, after))
        if strangers := change.strangers:
            self.conflicts[file.path] = (
                f"{file.path} has gained music that is not in the library: {strangers[0].written}."
            )
            return file
        return file._replace(content=change.content)

    def _older_base(
        self, file: ExportedFile, before: list[int], after: list[int]
    ) -> list[int] | None:
        """Return the earlier list that a player has written back, perhaps with edits of its own."""

        def edits(base: list[int]) -> int:
            return len(set(base) ^ set(after))

        versions = (self._as_listed(self._store.tracks.by_ids(ids)) for ids in file.versions)
        older = min(versions, key=edits, default=before)
        is_far_nearer = edits(older) + _FEW_EDITS < edits(before)
        return older if is_far_nearer and 2 * edits(older) < len(older) else None

    def _as_listed(self, tracks: Iterable[Track]) -> list[int]:
        """Return the ids that these have in the list, where it holds another copy of one.

        Those that are missing do not count, since players drop what they cannot find.
        """
        ids, own = [track.id for track in tracks], {entry.track_id for entry in self.entries}
        copies = self._store.tracks.copies_of_each([*ids, *own])
        best = {id: files[0].id for id, files in copies.items()}
        listed = {best[id]: id for id in own & best.keys()}
        return [id if id in own else listed.get(best[id], id) for id in ids if id in best]
