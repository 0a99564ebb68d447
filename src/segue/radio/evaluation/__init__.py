"""Scoring methods against labels, and simulated listeners."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.cache import IndexCache
from segue.collection.index.embedding import EmbeddingIndex, nearest
from segue.errors import InputError
from segue.paths import absolute
from segue.radio.evaluation.labels import Label, Labels, labelled, read_labels
from segue.radio.evaluation.simulation import LISTENERS, Simulation, Skips, Trial, run_trials
from segue.radio.evaluation.tables import FEATURE_SETS, PaperResults, paper_results
from segue.reports import OnProgress, ignore
from segue.text import count

NEIGHBOURS = 10


@dataclass(frozen=True)
class Scores:
    """How good the neighbours are.

    They are by other artists, except for reach: finding one album again is too easy.
    """

    tracks: int
    precision: float
    """The percentage of a track's 10 nearest that are in its genre."""

    nearest: float
    """The same for the single nearest."""

    reach: float
    """The percentage of tracks that are among some other track's 10 nearest."""

    mood: float | None
    """How far the 10 nearest are in mood, over how far all others are. Lower is better."""


def score_index(index: EmbeddingIndex, labels: Labels, progress: OnProgress = ignore) -> Scores:
    def rows() -> Iterable[Floats]:
        for done, point in enumerate(index.points, 1):
            yield index.distances(point)
            progress(done, len(index))

    return score(rows(), labels)


def score(distance_rows: Iterable[Floats], labels: Labels) -> Scores:
    """Score the distances from each track, in the order of the labels, to all tracks."""
    reached = np.zeros(len(labels.genres), bool)
    precisions, nearests, near_moods = [], [], []
    all_moods, pairs = 0.0, 0
    for row, given in enumerate(distance_rows):
        distances = np.array(given)
        distances[row] = np.inf
        reached[nearest(distances, NEIGHBOURS)] = True
        others = labels.artists != labels.artists[row]
        neighbours = nearest(np.where(others, distances, np.inf), NEIGHBOURS)
        if not len(neighbours):
            raise InputError("All the tracks are by one artist. Evaluation needs at least two.")
        in_genre = labels.genres[neighbours] == labels.genres[row]
        precisions.append(in_genre.mean())
        nearests.append(in_genre[0])
        if labels.moods is not None:
            gaps = np.linalg.norm(labels.moods - labels.moods[row], axis=1)
            near_moods.append(gaps[neighbours].mean())
            all_moods, pairs = all_moods + gaps[others].sum(), pairs + others.sum()
    return Scores(
        tracks=len(reached),
        precision=100 * float(np.mean(precisions)),
        nearest=100 * float(np.mean(nearests)),
        reach=100 * float(reached.mean()),
        mood=float(np.mean(near_moods) / (all_moods / pairs)) if all_moods else None,
    )


class Evaluation:
    """Scores methods and strategies against one source of labels.

    Labels come from a table, from sub-folders named for genres, or with no source, from tags.
    """

    paper_methods = tuple(FEATURE_SETS.values())

    def __init__(self, indexes: IndexCache, source: Path | None) -> None:
        self._indexes, self._store = indexes, indexes.store
        self._folder = absolute(source) if source and source.is_dir() else None
        self._table = _table(source) if source and not self._folder else {}
        self.music = [self._folder] if self._folder else list(self._table)
        """What must be added with a method before that can be scored."""

    def scores(self, method: str, progress: OnProgress = ignore) -> Scores:
        return score_index(*self._labelled(method), progress)

    def skips(
        self, method: str, strategies: Sequence[str], progress: OnProgress, *, other_artists: bool
    ) -> dict[tuple[str, str], Skips]:
        """Return the skips by strategy and listener, less the listeners that have no seed."""
        simulation = Simulation(*self._labelled(method), other_artists=other_artists)
        trials = [
            Trial(simulation, name, listener) for name in strategies for listener in LISTENERS
        ]
        return {trial[1:]: skips for trial, skips in run_trials(trials, progress).items()}

    def paper(self, progress: OnProgress, *, other_artists: bool) -> PaperResults:
        """Repeat the experiments of Gärtner et al. 2007, with the `paper_methods`."""
        simulations = {
            method: Simulation(*self._labelled(method), other_artists=other_artists)
            for method in self.paper_methods
        }
        return paper_results(simulations, progress)

    def _labelled(self, method: str) -> tuple[EmbeddingIndex, Labels]:
        return labelled(self._indexes.get(method), self._labels())

    def _labels(self) -> dict[int, Label]:
        """Return labels by track id. An artist that the source lacks comes from the tags."""
        if not self.music:
            tracks = self._store.tracks.all(missing=False)
            return {track.id: Label(track.genre, track.artist) for track in tracks if track.genre}
        labels = self._by_folder(self._folder) if self._folder else self._table
        return {
            track.id: label._replace(artist=label.artist or track.artist)
            for path, label in labels.items()
            for track in self._store.tracks.at(path)
            if not track.missing
        }

    def _by_folder(self, folder: Path) -> dict[Path, Label]:
        paths = self._store.locations.files_within(folder)
        return {
            path: Label(path.relative_to(folder).parts[0])
            for path in paths
            if folder in path.parents[1:]
        }


def _table(source: Path) -> dict[Path, Label]:
    if not (labels := read_labels(source)):
        raise InputError(f"{source} has no row with both a path and a genre.")
    if absent := [file for file in labels if not os.path.exists(file)]:
        raise InputError(f"{source} names {count(len(absent), 'absent file')}, first {absent[0]}.")
    return labels
