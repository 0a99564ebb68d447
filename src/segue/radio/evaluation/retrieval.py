"""How good a method's nearest neighbours are."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, nearest
from segue.errors import InputError
from segue.radio.evaluation.labels import Labels
from segue.reports import OnProgress, ignore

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
