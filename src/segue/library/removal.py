"""Removing tracks and folders, which is the only way that anything leaves a library."""

import os
from collections.abc import Iterable
from pathlib import Path

from segue.collection.lookup import spellings
from segue.collection.playlist_files.reader import pipes_read_once
from segue.errors import InputError, with_hint
from segue.paths import PathLike, absolute
from segue.selection.seeds import ids_in_library
from segue.store import Store
from segue.track import Seed, Track


class Removal:
    """A removal that can be looked at before it is carried out. A copy that stays gets the history.

    A `folder` is no longer scanned, and loses those of its files that no other folder covers.
    """

    @pipes_read_once()
    def __init__(
        self, store: Store, targets: Iterable[Seed], *, missing: bool, folder: Path | None = None
    ) -> None:
        self._store, self._folder = store, folder
        self._paths = _uncovered(store, folder) if folder else []
        self._track_ids = set(store.tracks.ids(missing=True) if missing else [])
        for target in targets:
            if paths := self._known_paths(target):
                self._paths += paths
            else:
                self._track_ids.update(ids_in_library(store, target))
        self._track_ids.update(store.locations.only_within(self._paths))

        self.tracks = len(self._track_ids)
        self.history = store.history.count(self._track_ids - self._surviving_copies().keys())
        """The number of stored plays, skips and other verdicts that would go."""

    def examples(self, n: int) -> list[Track]:
        """Return the first few of the tracks that would go."""
        return self._store.tracks.by_ids(sorted(self._track_ids)[:n])

    def carry_out(self) -> int:
        """Remove it all, and return the number of tracks."""
        store = self._store
        with store.scan_lock.hold(), store.transaction():
            for track_id, copy_id in self._surviving_copies().items():
                store.history.hand_over(track_id, copy_id)
            store.locations.forget_tracks(self._track_ids)
            for path in self._paths:
                store.locations.forget_files(path)
            if self._folder:
                store.locations.forget_root(self._folder)
            store.prune()
        return self.tracks

    def _known_paths(self, target: Seed) -> list[Path]:
        """Return the stored paths that a target names. A track that is also elsewhere stays."""
        if not isinstance(target, str | os.PathLike) or target == "":
            return []
        files, path = self._store.files, absolute(target)
        if files.holds(path):
            return [path]
        spelled = spellings(str(path), files.roots()) if os.path.isdir(path) else ()
        return list(filter(files.holds, map(Path, spelled)))

    def _surviving_copies(self) -> dict[int, int]:
        """Return a copy that stays, a present one if it can be, for each track that has one."""
        recordings, surviving_copies = self._store.recordings, {}
        for track_id in recordings.clustered(self._track_ids):
            members = recordings.cluster(track_id)
            own = next(each.recording for each in members if each.id == track_id)
            staying = [m for m in members if m.recording == own and m.id not in self._track_ids]
            if staying:
                surviving_copies[track_id] = min(staying, key=lambda each: each.missing).id
        return surviving_copies


def added_folder(store: Store, named: PathLike) -> Path:
    """Return the folder, of those that were added, that a path means."""
    roots, path = store.files.roots(), absolute(named)
    meant = [path] if path in roots else roots.keys() & map(Path, spellings(str(path), roots))
    if named != "" and meant:
        return min(meant)
    if outer := next((root for root in path.parents if root in roots), None):
        raise InputError(
            with_hint(f"{path} is part of {outer}.", "To leave it out, add that with --exclude.")
        )
    raise InputError(
        with_hint(f"{path} is not one of the library's folders.", "See them: segue folders")
    )


def _uncovered(store: Store, folder: Path) -> list[Path]:
    """Return the paths under a folder that no other added folder covers."""
    others = store.files.roots().keys() - {folder}
    if not others.isdisjoint(folder.parents):
        return []
    if not any(other.is_relative_to(folder) for other in others):
        return [folder]
    files = store.locations.files_within(folder)
    return [path for path in files if others.isdisjoint([path, *path.parents])]
