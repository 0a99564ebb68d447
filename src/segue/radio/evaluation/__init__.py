"""Scoring methods against labels, and simulated listeners."""

import os
from collections.abc import Sequence
from pathlib import Path

from segue.collection.index.cache import IndexCache
from segue.collection.index.embedding import EmbeddingIndex
from segue.errors import InputError
from segue.paths import absolute
from segue.radio.evaluation.labels import Label, Labels, labelled, read_labels
from segue.radio.evaluation.retrieval import Scores, score_index
from segue.radio.evaluation.simulation import LISTENERS, Simulation, Skips, Trial, run_trials
from segue.radio.evaluation.tables import FEATURE_SETS, PaperResults, paper_results
from segue.reports import OnProgress, ignore
from segue.text import count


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
