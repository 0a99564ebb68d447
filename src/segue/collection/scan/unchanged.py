"""Setting aside the files that need nothing, in a few bytes each. Nearly all of a rescan's do."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, compress
from pathlib import Path

import numpy as np

from segue.collection.scan.walk import Found, stamp
from segue.store.files import Files, KnownFile, Stamp


class Unchanged:
    """Only for files that gave tracks, without a failure or a sheet. `Plan` sees to the rest."""

    def __init__(
        self, files: Files, roots: Iterable[Path], descriptors: str, code_page: str
    ) -> None:
        self._files, self._roots, self._descriptors = files, list(roots), descriptors
        rows = chain.from_iterable(files.settled(r, descriptors, code_page) for r in self._roots)
        table = np.fromiter(
            ((hash(path) ^ size ^ time, id, tracks) for path, size, time, id, tracks in rows),
            [("key", np.int64), ("id", np.int64), ("tracks", np.int32)],
        )
        order = np.argsort(table["key"])
        self._keys, self._ids, self._tracks = (table[n][order] for n in ("key", "id", "tracks"))
        self._seen = np.zeros(len(table), bool)

    @property
    def tracks(self) -> int:
        return int(self._tracks[self._seen].sum())

    def sift(self, found: dict[bytes, Stamp]) -> dict[bytes, Stamp]:
        """Set aside the files that are as they were, and return the others."""
        if not len(self._keys):
            return found
        keys = np.array([hash(path) ^ size ^ time for path, (size, time) in found.items()], "i8")
        rows = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        same = self._keys[rows] == keys
        self._seen[rows[same]] = True
        return dict(compress(found.items(), (~same).tolist()))

    def others(self, found: Found) -> dict[bytes, KnownFile]:
        """Return what is known of the files that were not set aside, less those long gone."""
        ids = np.concatenate([np.empty(0, np.int64), *map(self._files.ids_within, self._roots)])
        rest = np.setdiff1d(ids, self._ids[self._seen], assume_unique=True)
        return {
            path: file
            for path, file in self._files.known(rest, self._descriptors)
            if not file.missing or file.sheet or file.code_page or path in found
        }

    def take_back(self, path: bytes) -> KnownFile | None:
        """Return what is known of a file that was set aside, since a sheet now names it."""
        with suppress(OSError):
            size, time = stamp(os.stat(path))
            row = self._keys.searchsorted(key := hash(path) ^ size ^ time)
            if key in self._keys[row : row + 1] and self._seen[row]:
                self._seen[row] = False
                return dict(self._files.known([self._ids[row]], self._descriptors)).get(path)
        return None
