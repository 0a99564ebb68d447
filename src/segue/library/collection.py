"""The library's music: adding it, and forgetting it."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from segue.analysis.methods import QUICK_METHOD, method_named
from segue.collection.folders import FolderState, folder_state
from segue.collection.index.cache import IndexCache
from segue.collection.recordings.clusters import find_copies
from segue.errors import InputError, NoModelError, NotAnalysedError
from segue.library.forgetting import Forgetting, added_folder
from segue.paths import absolute
from segue.store import Store
from segue.store.lock import Lock
from segue.track import Failure, Seed

if TYPE_CHECKING:
    from segue.collection.scan.recorder import Report

PathLike = str | os.PathLike[str]

TIMEOUT = 300.0


def default_folder() -> Path:
    """Return $SEGUE_LIBRARY, or else Segue's place in the user's data folder."""
    if folder := os.environ.get("SEGUE_LIBRARY"):
        return Path(folder)
    from platformdirs import user_data_path

    return user_data_path("segue", appauthor=False)


class Collection:
    def __init__(self, folder: PathLike | None = None) -> None:
        self._store = Store(Path(os.path.expanduser(folder or default_folder())))
        self._indexes = IndexCache(self._store, find_copies)
        self.folder = self._store.folder

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def add(
        self,
        paths: Iterable[PathLike] | PathLike = (),
        method: str | None = None,
        *,
        jobs: int | None = None,
        cluster: str | None = None,
        exclude: Sequence[str] = (),
        reset_excludes: bool = False,
        retry: bool = False,
        timeout: float = TIMEOUT,
        progress: Callable[[int, int], None] = lambda done, total: None,
        finish: bool = True,
        tell: Callable[[str], None] = lambda news: None,
    ) -> "Report":
        """Analyse what is new or changed in files and folders; with none, in all known ones.

        `jobs` is the number of workers (one a core), unless `cluster` names a Dask scheduler.
        `exclude` adds to the patterns remembered for these paths, after `reset_excludes` has
        emptied them. `retry` tries failed files again. A file may take `timeout` seconds and one
        more for each megabyte. `progress` is told how many files are done, and of how many; if it
        raises, the scan stops and keeps what it has.

        With no `method`, the model is used if it is installed. Much music is first made ready to
        play without it, and `tell` is told so. The model's turn follows, if it is to `finish`.
        """
        from segue.analysis.musicnn.installation import is_installed
        from segue.collection.scan import Scan
        from segue.collection.scan.walk import choose_roots
        from segue.collection.scanner import scan_with, scan_with_the_best

        if (jobs is not None and jobs < 1) or not timeout > 0:
            raise InputError("The number of jobs and the time-out must be above zero.")
        if method and method_named(method).needs_weights and not is_installed(self.folder):
            raise NoModelError
        paths = [paths] if isinstance(paths, str | os.PathLike) else paths
        exclude = [exclude] if isinstance(exclude, str) else exclude
        with self._store.scan_lock.hold():
            roots = choose_roots(self._store, paths, exclude, reset_excludes)
            scan = Scan(self._store, roots, jobs, cluster, retry, timeout, progress)
            if method:
                return scan_with(self._indexes, scan, method)
            return scan_with_the_best(self._indexes, scan, finish=finish, tell=tell)

    def default_method(self) -> str:
        """Return the method that is used where none is named."""
        return self._indexes.default_method()

    def folders(self) -> dict[Path, list[str]]:
        """Return each folder or file that was added, with the patterns that are left out of it."""
        return self._store.files.roots()

    def remember_folders(self, paths: Iterable[PathLike]) -> None:
        """Make these folders or files the library's, even during a scan. The next reads them."""
        from segue.collection.scan.walk import choose_roots

        choose_roots(self._store, paths, (), reset=False)

    def folder_state(self, folder: PathLike) -> FolderState:
        """Return how many tracks a folder has, and whether it can be reached now."""
        return folder_state(self._store, absolute(folder))

    def missing_ids(self) -> list[int]:
        return self._store.tracks.ids(missing=True)

    def failures(self) -> list[Failure]:
        """Return the files that could not be analysed, with the reasons."""
        return self._store.files.failures()

    def is_scanning(self) -> bool:
        """Return whether any process is adding music."""
        return self._store.scan_lock.is_held()

    def revision(self) -> int:
        """Return a number that changes when any track is analysed, forgotten, lost or found."""
        return self._store.descriptions.revision()

    def lock(self, name: str) -> Lock:
        """Return a lock that all processes with this library share. It dies with its holder."""
        return self._store.lock(name)

    def forget(self, target: Seed) -> int:
        """Remove a seed's tracks, with their history. Return how many went."""
        return self.forgetting([target]).carry_out()

    def forgetting(self, targets: Iterable[Seed], *, missing: bool = False) -> Forgetting:
        """Work out what would go with these tracks and folders, and if `missing`, with those."""
        self._find_copies()
        return Forgetting(self._store, targets, missing=missing)

    def removing_folder(self, folder: PathLike) -> Forgetting:
        """Work out what would go if a folder were no longer scanned: what no other one covers."""
        return Forgetting(self._store, [], missing=False, folder=added_folder(self._store, folder))

    def _find_copies(self, method: str | None = None) -> None:
        """A scan that was stopped, or an older Segue, may have left some unknown."""
        with suppress(NotAnalysedError):
            self._indexes.get(QUICK_METHOD)
        if method:
            self._indexes.get(method)
