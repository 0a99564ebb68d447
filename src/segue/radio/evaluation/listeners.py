"""Simulated listeners: given a seed, which tracks each one accepts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, Mask, nearest
from segue.radio.evaluation.labels import Labels

PLAYLIST = 20
"""A session ends with this many accepted tracks, the seed included."""

SMALLEST_GENRE = 30
"""A smaller genre can be played but gives no seeds. The paper keeps 45 tracks and drops 26."""

TOO_FEW = (
    f"Simulated listeners need a genre of at least {SMALLEST_GENRE} tracks, "
    f"of which {PLAYLIST - 1} may follow a seed."
)

WHIMS = 0.15


class Mood(NamedTuple):
    """A stretch of a session, which lasts until `length` more tracks are accepted."""

    wanted: Mask
    """Playing any other track counts as a skip."""

    accepted: Mask
    length: int = PLAYLIST - 1


Listener = Callable[[EmbeddingIndex, Labels, int], list[Mood]]
"""Gives the moods of a session that starts from a row, or none if that row cannot be a seed."""


def by_genre(index: EmbeddingIndex, labels: Labels, seed: int) -> list[Mood]:
    """The paper's listener, who accepts the seed's genre."""
    genre = labels.genres == labels.genres[seed]
    return [Mood(genre, genre)] if genre.sum() >= SMALLEST_GENRE else []


def fickle(index: EmbeddingIndex, labels: Labels, seed: int) -> list[Mood]:
    """Also skips 15% of the genre, which does not count against the strategy."""
    kept = np.random.default_rng(seed).random(len(index)) >= WHIMS
    return [Mood(mood.wanted, mood.wanted & kept) for mood in by_genre(index, labels, seed)]


def by_mood(index: EmbeddingIndex, labels: Labels, seed: int) -> list[Mood]:
    """Accepts the fifth of the tracks that are nearest to the seed in emotion."""
    if labels.moods is None:
        return []
    gaps = np.linalg.norm(labels.moods - labels.moods[seed], axis=1)
    return _nearest_fifth(gaps.astype(np.float32))


def changing(index: EmbeddingIndex, labels: Labels, seed: int) -> list[Mood]:
    """Turns to another genre, drawn at random, after ten accepted tracks."""
    first = labels.genres[seed]
    large = np.flatnonzero(np.bincount(labels.genres) >= SMALLEST_GENRE)
    if first not in large or len(large) < 2:
        return []
    second = np.random.default_rng(seed).choice(large[large != first])
    before, after = labels.genres == first, labels.genres == second
    return [Mood(before, before, PLAYLIST // 2 - 1), Mood(after, after, PLAYLIST // 2)]


def one_facet(index: EmbeddingIndex, labels: Labels, seed: int) -> list[Mood]:
    """Accepts the fifth nearest to the seed in one feature. The features go round the seeds."""
    features = len(index.method.features)
    if features < 2:
        return []
    return _nearest_fifth(index.compare(index.points[seed])[seed % features])


def _nearest_fifth(distances: Floats) -> list[Mood]:
    near = np.zeros(len(distances), bool)
    near[nearest(distances, len(distances) // 5)] = True
    return [Mood(near, near)]


LISTENERS: dict[str, Listener] = {
    "genre": by_genre,
    "fickle": fickle,
    "mood": by_mood,
    "changing": changing,
    "facet": one_facet,
}
