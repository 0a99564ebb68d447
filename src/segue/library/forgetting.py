"""The only way that anything leaves a library."""

import os
from collections.abc import Iterable
from pathlib import Path

from segue.errors import SeedError
from segue.lookup.folders import spellings
from segue.paths import absolute
from segue.seeds import resolve
from segue.store import Store
from segue.track import Seed, Track


class Forgetting:
    """A removal that can be looked at before it is carried out."""

    def __init__(self, store: Store, targets: Iterable[Seed], *, missing: bool) -> None:
        self._store = store
        self._paths: list[Path] = []
        self._track_ids = set(store.tracks.ids(missing=True) if missing else [])
        for target in targets:
            if paths := self._known_paths(target):
                self._paths += paths
            elif track_ids := resolve(store, target, guess_albums=False).ids:
                self._track_ids.update(track_ids)
            else:
                raise SeedError(f"{target} is not in the library.")
        self._track_ids.update(store.locations.only_within(self._paths))

        self.tracks = len(self._track_ids)
        self.history = store.plays.count(self._track_ids)
        """The number of stored plays, skips and other verdicts that would go."""

    def examples(self, n: int) -> list[Track]:
        """Return the first few of the tracks that would go."""
        return self._store.tracks.by_ids(sorted(self._track_ids)[:n])

    def _known_paths(self, target: Seed) -> list[Path]:
        """A file or folder is forgotten as such, so that a track that is also elsewhere stays."""
        if isinstance(target, Track) or target == "":
            return []
        files, path = self._store.files, absolute(target)
        if files.holds(path):
            return [path]
        spelled = spellings(str(path), files.roots()) if os.path.isdir(path) else ()
        return list(filter(files.holds, map(Path, spelled)))

    def carry_out(self) -> int:
        """Remove it all, and return the number of tracks."""
        with self._store.scan_lock.hold(), self._store.transaction():
            self._store.locations.forget_tracks(self._track_ids)
            for path in self._paths:
                self._store.locations.forget_files(path)
            self._store.prune()
        return self.tracks
