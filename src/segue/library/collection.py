"""The library's tracks: adding, finding, comparing and forgetting them."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from segue.catalog import Catalog
from segue.catalog.forgetting import Forgetting
from segue.catalog.seeds import resolve
from segue.errors import InputError
from segue.methods import DEFAULT, METHODS, method_named
from segue.methods.space import nearest
from segue.store import Store
from segue.track import Failure, Match, Seed, Track

if TYPE_CHECKING:
    from segue.scan.recorder import Report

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
        self.folder = self._store.folder
        self.catalog = Catalog(self._store)
        """For Segue's own front ends. It is not part of the public interface."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def add(
        self,
        paths: Iterable[PathLike] | PathLike = (),
        method: str = DEFAULT,
        *,
        jobs: int | None = None,
        cluster: str | None = None,
        exclude: Sequence[str] = (),
        reset_excludes: bool = False,
        retry: bool = False,
        timeout: float = TIMEOUT,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> "Report":
        """Analyse what is new or changed in files and folders; with none, in all known ones.

        `jobs` is the number of workers (one a core), unless `cluster` names a Dask scheduler.
        `exclude` adds to the patterns remembered for these paths, after `reset_excludes` has
        emptied them. `retry` tries failed files again. A file may take `timeout` seconds and one
        more for each megabyte. `progress` is told how many files are done, and of how many; if it
        raises, the scan stops and keeps what it has.
        """
        from segue.scan import scan

        report = scan(
            self._store,
            method_named(method),
            [paths] if isinstance(paths, str | os.PathLike) else paths,
            jobs=jobs,
            cluster=cluster,
            exclude=[exclude] if isinstance(exclude, str) else exclude,
            reset_excludes=reset_excludes,
            retry=retry,
            timeout=timeout,
            progress=progress,
        )
        if report.new or report.updated or report.unchanged:
            self.catalog.space(method)  # Fit now, so that the first query is as quick as any.
        return report

    def tracks(self, *, missing: bool | None = False) -> list[Track]:
        """Return tracks in order of path: those present, those `missing`, or with None, all."""
        return self._store.tracks.all(missing=missing)

    def failures(self) -> list[Failure]:
        """Return the files that could not be analysed, with the reasons."""
        return self._store.files.failures()

    def methods(self) -> dict[str, int]:
        """Return how many tracks each method has analysed."""
        census = self._store.descriptions.census
        return {name: census(method_named(name).descriptors)[0] for name in METHODS}

    def methods_of(self, track: Track) -> list[str]:
        """Return the methods that have analysed a track."""
        summaries = self._store.descriptions.summaries
        return [name for name in METHODS if summaries(method_named(name).descriptors, [track.id])]

    def track(self, seed: Seed) -> Track:
        """Return the one track that a path or some words name, or raise SeedError."""
        return resolve(self._store, seed)

    def paths(self, track: Track) -> list[Path]:
        """Return every file that holds this very audio."""
        return self._store.places.paths(track.id)

    def model(self, track: Track, method: str) -> str:
        """Return a method's model of a track as text, if it has a form that people can read."""
        chosen = self.catalog.space(method).method
        return chosen.report(self.catalog.summary(chosen, track), track.path)

    def similar(self, seed: Seed, n: int = 10, method: str = DEFAULT) -> list[Match]:
        """Return the `n` tracks that sound most like the seed, nearest first, without the seed."""
        if n < 0:
            raise InputError("The number of tracks cannot be negative.")
        space, track = self.catalog.space(method), self.track(seed)
        point = self.catalog.point(space, track)
        distances = space.distances(point)
        distances[space.missing] = distances[space.rows([track.id])] = np.inf
        rows = nearest(distances, n)
        overall = space.method.similarity(distances[rows]).tolist()
        by_facet = space.method.similarity(space.compare(point, rows)).T.tolist()
        scores = {
            track_id: (similarity, dict(zip(space.method.features, facets, strict=True)))
            for track_id, similarity, facets in zip(
                space.ids[rows].tolist(), overall, by_facet, strict=True
            )
        }
        return [Match(found, *scores[found.id]) for found in self.catalog.tracks(space, rows)]

    def forget(self, target: Seed) -> int:
        """Remove a track, or a folder's tracks, with their history. Return how many went."""
        return self.forgetting([target]).carry_out()

    def forgetting(self, targets: Iterable[Seed], *, missing: bool = False) -> Forgetting:
        """Work out what would go with these tracks and folders, and if `missing`, with those."""
        return Forgetting(self._store, targets, missing=missing)
