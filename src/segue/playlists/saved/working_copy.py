"""A stored playlist while it is read or changed, and the one way to store a change."""

import time
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from pathlib import Path

from segue.errors import EditedError, InputError, SegueError, StaleError, with_hint
from segue.playlists.files import change_in, files_lock, write_tracks
from segue.playlists.saved import Details, Row, SavedPlaylist
from segue.playlists.saved.merge import edited_ids, merged
from segue.playlists.saved.requests import name_for, request_from, title_of
from segue.store import Store
from segue.store.outputs import Output
from segue.store.playlists import Contents, PlaylistChange, StoredEntry, StoredPlaylist
from segue.store.tracks import completed
from segue.text import count
from segue.track import Track

MOST_ENTRIES = 50_000

Change = Callable[["WorkingCopy"], str | None]
"""Changes a working copy and returns what follows "Undo", or None if it cannot be undone."""

_Snapshot = tuple[StoredPlaylist, Contents, list[Output], PlaylistChange | None]


class WorkingCopy:
    """A playlist, with the edits that other programs made to its files. Only `update` stores it.

    A playlist whose id is 0 is new. It is created by `update`, unless it is a saved one whose name
    is taken by then: that one is opened in its place.
    """

    stored: StoredPlaylist
    files: list[Output]
    conflicts: dict[Path, str]
    """The files with changes that could not be taken over, and a sentence on each."""

    _copies: dict[int, list[Track]]
    """Each track's files, kept since reading them is most of the cost of an edit."""

    _last_change: PlaylistChange | None
    _undone: int | None
    """The change that the next commit takes off the record."""

    def __init__(self, store: Store, playlist: StoredPlaylist) -> None:
        self._store, self._opened = store, playlist
        self._load()

    @property
    def contents(self) -> Contents:
        return Contents(self.request, self.seeds, self.entries, sorted(self.removals))

    @contents.setter
    def contents(self, contents: Contents) -> None:
        self.request, self.seeds = contents.request, contents.seeds
        self.entries, self.removals = list(contents.entries), set(contents.removals)

    @property
    def is_changed(self) -> bool:
        return self.contents != self._read

    @property
    def by_hand(self) -> bool:
        """Whether it holds anything that its request could not give again."""
        if self.request is None:
            return bool(self.entries)
        return bool(self.removals) or any(entry.edit for entry in self.entries)

    @property
    def track_ids(self) -> list[int]:
        return [entry.track_id for entry in self.entries]

    def playing(self) -> dict[int, Track]:
        """Return the file for each entry that is neither missing nor banned, by its index."""
        copies = self._copies
        copies |= self._store.tracks.copies_of_each(id for id in self.track_ids if id not in copies)
        banned = set(self._store.plays.banned_ids())
        # A filter, such as for a folder, may have chosen a copy that is not the best.
        as_chosen = bool((self.request or {}).get("filters"))
        playing = {}
        for index, track_id in enumerate(self.track_ids):
            if (files := copies.get(track_id)) and track_id not in banned:
                own = (file for file in files if as_chosen and file.id == track_id)
                playing[index] = completed(next(own, files[0]), files)
        return playing

    def edited_track_ids(self) -> set[int]:
        """Return the tracks that were placed or removed by hand, and their copies."""
        placed = [entry.track_id for entry in self.entries if entry.edit]
        return set(self._store.recordings.with_copies([*placed, *self.removals]))

    def playlist(self) -> SavedPlaylist:
        playing = self.playing()
        details = Details(
            **self.stored._asdict(),
            files=[file.path for file in self.files],
            conflicts=list(self.conflicts.values()),
            rows=self._rows(playing),
            last_change=self._last_change,
            edits=[self.entries[index].edit for index in playing],
            removed=len(self.removals),
            left_out=len(self.entries) - len(playing),
            by_hand=self.by_hand,
        )
        playlist = SavedPlaylist(playing.values(), details)
        playlist.request = request_from(self.request, self.seeds)
        playlist.tell(*self.conflicts.values())
        return playlist

    def refuse_conflicts(self) -> None:
        if self.conflicts:
            raise EditedError(
                with_hint(
                    " ".join(self.conflicts.values()),
                    f'To write over it, run: segue playlists refresh "{self.stored.name}" --yes',
                    "Put it right, or write over it.",
                )
            )

    def update(self, change: Change, *, overwrite: bool = False) -> SavedPlaylist:
        """Make a change, store it and write the files. Those with conflicts need `overwrite`.

        The change runs with nothing locked, so it may be slow. If the playlist has been changed
        elsewhere meanwhile, it is read again and the change runs again, so neither is lost.
        """
        while True:
            label = change(self)
            # The lock makes files be written in the order in which their changes were stored.
            with files_lock(self._store) if self.files else nullcontext():
                if self._commit(label):
                    return self._write_files(overwrite)
            self._load()

    def store_file_edits(self) -> SavedPlaylist:
        """Store what other programs did to its files, and bring all of them up to date."""
        return self.update(lambda _: "the edits in its file")

    # Changes. Those made by hand return their label.

    def replace_tracks(self, tracks: Sequence[Track]) -> None:
        """Replace all entries but those that were placed by hand, which keep their positions."""
        edited = self.edited_track_ids()
        entries = [StoredEntry(track.id) for track in tracks if track.id and track.id not in edited]
        for index, entry in enumerate(self.entries):
            if entry.edit:
                entries.insert(index, entry)
        self.entries = entries
        self.mark_refreshed()

    def mark_refreshed(self) -> None:
        self.stored = self.stored._replace(refreshed=time.time())

    def clear(self) -> None:
        """Drop all entries, and all memory of hand edits."""
        self.entries, self.removals = [], set()

    def follow_request(self, earlier: Contents) -> None:
        """Rename a draft after its request, if that would be named otherwise than the earlier."""
        if self.stored.kind == "draft":
            requests = (request_from(it.request, it.seeds) for it in (earlier, self.contents))
            old, new = (name_for(self._store, request) for request in requests)
            if new != old:
                self.stored = self.stored._replace(name=new)

    def add(self, tracks: Sequence[Track], before: int | None) -> str:
        """Put tracks before an entry, or for None at the end."""
        check_storable(tracks, len(self.entries))
        at = len(self.entries) if before is None else self._index(before, "added")
        added = [StoredEntry(track.id, "added") for track in tracks]
        self._set_by_hand([*self.entries[:at], *added, *self.entries[at:]])
        return f"adding {self._describe(added)}"

    def remove(self, entry_ids: Collection[int]) -> str:
        """Take entries out. One that is gone already is no error."""
        label = f"removing {self._describe([it for it in self.entries if it.id in entry_ids])}"
        self._set_by_hand([entry for entry in self.entries if entry.id not in entry_ids])
        return label

    def move(self, entry_id: int, beside: int, *, after: bool) -> str:
        """Put an entry just before another, or `after` it."""
        source, gap = self._index(entry_id, "moved"), self._index(beside, "moved") + after
        entries = list(self.entries)
        entry = entries.pop(source)
        entries.insert(gap - (source < gap), entry._replace(edit=entry.edit or "moved"))
        self._set_by_hand(entries)
        return f"moving {self._describe([entry])}"

    def undo(self, change_id: int) -> None:
        """Take back a change, if it is still the last."""
        now, last = self.contents, self._last_change
        earlier = self._store.playlists.before_change(change_id)
        if not earlier or not last or last.id != change_id or self.is_changed:
            raise StaleError("The playlist was changed elsewhere, so nothing was undone.")
        # A track may have been handed over to a copy of it since then.
        current = {entry.id: entry.track_id for entry in now.entries}
        self.contents = earlier._replace(
            seeds={seed: now.seeds.get(seed, id) for seed, id in earlier.seeds.items()},
            entries=[e._replace(track_id=current.get(e.id, e.track_id)) for e in earlier.entries],
        )
        self._undone = change_id
        self.follow_request(now)

    def _index(self, entry_id: int, verb: str) -> int:
        for index, entry in enumerate(self.entries):
            if entry.id == entry_id:
                return index
        raise StaleError(f"The playlist was changed elsewhere, so nothing was {verb}.")

    def _set_by_hand(self, entries: list[StoredEntry]) -> None:
        """Replace the entries. A track that no longer appears stays out at a refresh."""
        before, self.entries = self.track_ids, entries
        listed = self._store.recordings.with_copies(self.track_ids)
        self.removals = self.removals.union(before).difference(listed)

    def _describe(self, entries: Sequence[StoredEntry]) -> str:
        """Return the title of one, or the number of several."""
        if len(entries) == 1 and (tracks := self._store.tracks.by_ids([entries[0].track_id])):
            return f"“{title_of(tracks[0])}”"
        return count(len(entries), "track")

    # Reading and writing.

    def _load(self) -> None:
        while True:
            self._snapshot = self._read_snapshot()
            self.stored, self._read, files, self._last_change = self._snapshot
            self.contents = self._read
            self.conflicts, self._copies, self._undone = {}, {}, None
            self.files = list(map(self._take_edits, files))
            # What looks like an edit may be a write that Segue began after the snapshot.
            is_untouched = self.files == files and not self.conflicts
            if is_untouched or self._read_snapshot() == self._snapshot:
                return

    def _read_snapshot(self) -> _Snapshot:
        """Return all that a change rests on, as it is stored now."""
        playlists, opened = self._store.playlists, self._opened
        with self._store.transaction(write=False):
            if opened.id:
                stored = playlists.get(opened.id)
            elif opened.kind == "saved" and (same_name := playlists.find(opened.name)):
                stored = same_name
            else:
                return opened, Contents(None, {}, [], []), [], None
            files = self._store.outputs.files(stored.id)
            return stored, playlists.contents(stored), files, playlists.last_change(stored.id)

    def _take_edits(self, file: Output) -> Output:
        """Merge a file's edits into the entries, and return its record from then on."""
        try:
            change = change_in(self._store, file)
        except InputError as error:
            self.conflicts[file.path] = str(error)
            return file
        if not change:
            return file
        if not (ids := edited_ids(self._store, self.entries, file, change)):
            self.conflicts[file.path] = f"{file.path} now holds another list."
            return file
        before, after = ids
        self.removals |= set(before) - set(after)  # The file may be from before a refresh.
        self._set_by_hand(merged(self.entries, before, after))
        if unknown := change.unknown:
            self.conflicts[file.path] = (
                f"{file.path} has gained music that is not in the library: {unknown[0].written}."
            )
            return file
        return file._replace(versions=(change.content,))

    def _commit(self, label: str | None) -> bool:
        """Store the copy and return True, unless the list has been changed elsewhere meanwhile."""
        store, playlists = self._store, self._store.playlists
        with store.transaction():
            if self._read_snapshot() != self._snapshot:
                return False
            self._opened = playlists.save(self.stored._replace(request=self.request))
            if self.is_changed:
                playlists.set_contents(self._opened.id, self.contents)
            if self._undone:
                playlists.forget_change(self._undone)
            for file in self.files:
                if file not in self._snapshot[2]:  # Its edits are stored with the list, or neither.
                    store.outputs.save(file)
            self.stored, after, self.files, _ = self._read_snapshot()
            if label and after != self._read:
                playlists.add_change(self.stored.id, label, self._read)
            self._last_change = playlists.last_change(self.stored.id)
        self.contents = self._read = after
        self._snapshot, self._undone = (self.stored, after, self.files, self._last_change), None
        return True

    def _write_files(self, overwrite: bool) -> SavedPlaylist:
        conflicts, notices = set(self.conflicts), list[str]()
        if overwrite:
            self.conflicts.clear()
        playlist = self.playlist()
        for file in self.files:
            if file.path not in self.conflicts:
                try:
                    is_forced = file.path in conflicts
                    write_tracks(self._store, file, playlist, notices.append, overwrite=is_forced)
                except SegueError as error:
                    notices.append(f"{file.path} was left as it was. {error}")
        playlist.tell(*dict.fromkeys(notices))
        return playlist

    def _rows(self, playing: dict[int, Track]) -> list[Row]:
        ids = (entry.track_id for i, entry in enumerate(self.entries) if i not in playing)
        others = {track.id: track for track in self._store.tracks.by_ids(ids)}
        rows = []
        for index, (track_id, edit, id) in enumerate(self.entries):
            if index in playing:
                rows.append(Row(id, playing[index], edit, None))
            elif track := others.get(track_id):
                rows.append(Row(id, track, edit, "missing" if track.missing else "banned"))
        return rows


def check_storable(tracks: Sequence[Track], beside: int = 0) -> None:
    """Refuse tracks that are not in the library, or too many `beside` those that are there."""
    if len(tracks) + beside > MOST_ENTRIES:
        raise InputError(f"A saved playlist may hold at most {MOST_ENTRIES:,} tracks.")
    if unknown := next((track for track in tracks if not track.id), None):
        raise InputError(
            with_hint(f"{unknown.path} is not in the library.", "Add it first, with: segue add")
        )
