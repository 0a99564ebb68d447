"""A stored playlist while it is read or edited."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from segue.errors import EditedError, InputError, SegueError, StaleError, with_hint
from segue.playlists.files import change_in, write_tracks
from segue.playlists.saved import Details, Row, SavedPlaylist
from segue.playlists.saved.requests import request_from, title_of
from segue.store import Store
from segue.store.outputs import Output
from segue.store.playlists import Contents, PlaylistKey, StoredEntry
from segue.store.tracks import completed
from segue.text import count
from segue.track import Track

# Carrying the changes between two states of a list over to a third: a three-way merge.

_Key = tuple[int, int]
"""A track, and which of its appearances in a list this is."""


def merged(
    entries: Sequence[StoredEntry], before: Sequence[int], after: Sequence[int]
) -> list[StoredEntry]:
    """Return the entries, edited as `before` was to give `after`.

    What was added or moved follows the track that it follows in `after`.
    """
    own = dict(zip(_keys(entry.track_id for entry in entries), entries, strict=True))
    old, new = {key: place for place, key in enumerate(_keys(before))}, _keys(after)
    unmoved = _rising([old[key] for key in new if key in old])
    staying = {key for key in new if old.get(key) in unmoved}
    following: dict[_Key | None, list[StoredEntry]] = defaultdict(list)
    previous = None
    for key in new:
        if key not in staying:
            is_moved = key in own and own[key].edit != "added"
            following[previous].append(StoredEntry(key[0], "moved" if is_moved else "added"))
        elif key in own:
            previous = key
    edited, result = {*old, *new} - staying, following[None]
    for key, entry in own.items():
        if key not in edited:
            result += [entry, *following[key]]
    return result


def _keys(track_ids: Iterable[int]) -> list[_Key]:
    seen: Counter[int] = Counter()
    keys = []
    for track_id in track_ids:
        keys.append((track_id, seen[track_id]))
        seen[track_id] += 1
    return keys


def _rising(values: Sequence[int]) -> set[int]:
    """Return a longest increasing subsequence of distinct values, by patience sorting."""
    ends: list[int] = []
    previous: dict[int, int | None] = {}
    for value in values:
        pile = bisect_left(ends, value)
        previous[value] = ends[pile - 1] if pile else None
        ends[pile : pile + 1] = [value]
    chain, link = set(), ends[-1] if ends else None
    while link is not None:
        chain.add(link)
        link = previous[link]
    return chain


# A stored playlist while it is read or changed.

_FEW_EDITS = 3
"""So few may undo earlier edits on purpose."""


class WorkingCopy:
    """It holds the edits that other programs made to its files. Nothing is stored until `commit`.

    To change one, open it and commit it within one transaction.
    """

    def __init__(self, store: Store, key: PlaylistKey) -> None:
        self._store, self.stored = store, store.playlists.get(key)
        self._read = store.playlists.contents(self.stored.id)
        self.contents = self._read
        self.conflicts: dict[Path, str] = {}
        """The files with changes that could not be taken over, and a sentence on each."""

        self.files = [self._take_edits(file) for file in store.outputs.files(self.stored.id)]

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
        if self.request is None:
            return bool(self.entries)
        return bool(self.removals) or any(entry.edit for entry in self.entries)

    def playing(self) -> dict[int, Track]:
        """Return the file for each entry that is neither missing nor banned, by its index."""
        copies = self._store.tracks.copies_of_each(entry.track_id for entry in self.entries)
        banned = set(self._store.plays.banned_ids())
        # A filter, such as for a folder, may have chosen a copy that is not the best.
        as_chosen = bool((self.request or {}).get("filters"))
        playing = {}
        for index, (track_id, *_) in enumerate(self.entries):
            if (files := copies.get(track_id)) and track_id not in banned:
                own = (file for file in files if as_chosen and file.id == track_id)
                playing[index] = completed(next(own, files[0]), files)
        return playing

    def set_entries(self, entries: Sequence[StoredEntry]) -> None:
        """Change them by hand. A track that no longer appears stays out at a refresh."""
        before, self.entries = self.entries, list(entries)
        listed = self._store.recordings.with_copies(entry.track_id for entry in entries)
        self.removals = self.removals.union(entry.track_id for entry in before).difference(listed)

    def describe(self, entries: Sequence[StoredEntry]) -> str:
        """Return the title of one, or the number of several."""
        if len(entries) != 1:
            return count(len(entries), "track")
        return f"“{title_of(self._store.tracks.by_ids([entries[0].track_id])[0])}”"

    def refuse_conflicts(self) -> None:
        if self.conflicts:
            problem = " ".join(self.conflicts.values())
            raise EditedError(
                with_hint(
                    problem,
                    f'To write over it, run: segue playlists refresh "{self.stored.name}" --yes',
                    "Put it right, or write over it.",
                )
            )

    def commit(
        self, label: str | None = "the edits in its file", *, overwrite: bool = False
    ) -> SavedPlaylist:
        """Store it and write its files. Those with conflicts are left, unless to `overwrite`.

        The `label` names the change. One that has none cannot be undone.
        """
        store, notices = self._store, list[str]()
        if self.is_changed:
            store.playlists.set_contents(self.stored.id, self.contents)
            before, self._read = self._read, store.playlists.contents(self.stored.id)
            self.contents = self._read
            if label and self._read != before:
                store.playlists.changes.add(self.stored.id, label, before)
        self.stored = store.playlists.get(self.stored.id)
        forced = {*self.conflicts} if overwrite else set()
        if overwrite:
            self.conflicts.clear()
        playlist = self.playlist()
        for file in self.files:
            if file.path not in self.conflicts:
                store.outputs.save(file)
                try:
                    write_tracks(
                        store, file, playlist, notices.append, overwrite=file.path in forced
                    )
                except SegueError as error:
                    notices.append(f"{file.path} was left as it was. {error}")
        playlist.tell(*dict.fromkeys(notices))
        return playlist

    def playlist(self) -> SavedPlaylist:
        playing = self.playing()
        details = Details(
            **self.stored._asdict(),
            files=[file.path for file in self.files],
            conflicts=list(self.conflicts.values()),
            rows=self._rows(playing),
            last_change=self._store.playlists.changes.last(self.stored.id),
            edits=[self.entries[index].edit for index in playing],
            removed=len(self.removals),
            left_out=len(self.entries) - len(playing),
            by_hand=self.by_hand,
        )
        playlist = SavedPlaylist(playing.values(), details)
        playlist.request = request_from(self.request, self.seeds)
        playlist.tell(*self.conflicts.values())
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

    def _take_edits(self, file: Output) -> Output:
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
        return file._replace(versions=(change.content,))

    def _older_base(self, file: Output, before: list[int], after: list[int]) -> list[int] | None:
        """Return the earlier list that a player has written back, perhaps with edits of its own."""

        def edits(base: list[int]) -> int:
            return len(set(base) ^ set(after))

        versions = (self._as_listed(self._store.tracks.by_ids(ids)) for ids in file.history)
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


# Hand edits, by position or by an entry's id. Each returns a label for what it did.
# Positions count the tracks that play, from 1.

MOST_ENTRIES = 50_000


def add(copy: WorkingCopy, tracks: Sequence[Track], position: int | None) -> str:
    check_storable(tracks, len(copy.entries))
    entries, indexes = list(copy.entries), [*copy.playing(), len(copy.entries)]
    at = indexes[-1] if position is None else _index(copy, indexes, position)
    entries[at:at] = [StoredEntry(track.id, "added") for track in tracks]
    copy.set_entries(entries)
    return f"adding {copy.describe(entries[at : at + len(tracks)])}"


def remove(copy: WorkingCopy, positions: Iterable[int]) -> str:
    indexes = list(copy.playing())
    return _remove(copy, {_index(copy, indexes, position) for position in positions})


def remove_entry(copy: WorkingCopy, entry: int) -> str:
    """One that is gone already is no error."""
    return _remove(copy, {index for index, each in enumerate(copy.entries) if each.id == entry})


def move(copy: WorkingCopy, position: int, new_position: int) -> str:
    indexes = list(copy.playing())
    return _move(copy, _index(copy, indexes, position), _index(copy, indexes, new_position))


def move_entry(copy: WorkingCopy, entry: int, beside: int, *, after: bool) -> str:
    indexes = {each.id: index for index, each in enumerate(copy.entries)}
    if not indexes.keys() >= {entry, beside}:
        raise StaleError("The playlist was changed elsewhere, so nothing was moved.")
    source, gap = indexes[entry], indexes[beside] + after
    return _move(copy, source, gap - (source < gap))


def check_storable(tracks: Sequence[Track], beside: int = 0) -> None:
    if len(tracks) + beside > MOST_ENTRIES:
        raise InputError(f"A saved playlist may hold at most {MOST_ENTRIES:,} tracks.")
    if stranger := next((track for track in tracks if not track.id), None):
        raise InputError(
            with_hint(f"{stranger.path} is not in the library.", "Add it first, with: segue add")
        )


def _remove(copy: WorkingCopy, gone: set[int]) -> str:
    label = f"removing {copy.describe([copy.entries[index] for index in gone])}"
    copy.set_entries([entry for index, entry in enumerate(copy.entries) if index not in gone])
    return label


def _move(copy: WorkingCopy, source: int, target: int) -> str:
    entries = list(copy.entries)
    entry = entries.pop(source)
    entries.insert(target, entry._replace(edit=entry.edit or "moved"))
    copy.set_entries(entries)
    return f"moving {copy.describe([entry])}"


def _index(copy: WorkingCopy, indexes: Sequence[int], position: int) -> int:
    if not 1 <= position <= len(indexes):
        has = count(len(copy.playing()), "track")
        raise InputError(f'There is no position {position}: "{copy.stored.name}" has {has}.')
    return indexes[position - 1]
