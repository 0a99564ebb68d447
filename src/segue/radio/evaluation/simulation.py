"""Simulated listeners against strategies, counted in skips (Gärtner et al. 2007, section 2.2)."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from statistics import fmean
from typing import Any, NamedTuple, NoReturn

import numpy as np

from segue.analysis.methods import Fit, Floats, Method
from segue.collection.index.embedding import EmbeddingIndex, Mask, nearest
from segue.radio.evaluation.labels import Labels
from segue.radio.strategies import Strategy, strategy_named
from segue.radio.strategies.neighbours import Shuffle
from segue.reports import OnProgress, ignore

PLAYLIST = 20
"""A session ends with this many accepted tracks, the seed included."""

SMALLEST_GENRE = 30
"""A smaller genre can be played but gives no seeds. The paper keeps 45 tracks and drops 26."""

TOO_FEW = (
    f"Simulated listeners need a genre of at least {SMALLEST_GENRE} tracks, "
    f"of which {PLAYLIST - 1} may follow a seed."
)

FICKLE_SHARE = 0.15
"""The share of its genre that the fickle listener skips."""

MOST_TRACKS = 1500
"""Every track is a seed once, so a larger collection is played on a sample of this size."""

REPETITIONS = 100
"""How often the random strategy is run from each seed."""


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
    kept = np.random.default_rng(seed).random(len(index)) >= FICKLE_SHARE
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


@dataclass(frozen=True)
class Skips:
    """Skips until the playlist is full, by the genre of the seed."""

    means: dict[str, float]
    medians: dict[str, float]
    asm: float
    """The average skip measure: the mean over genres of their means."""

    msm: float
    """The median skip measure: the mean over genres of their medians."""

    @classmethod
    def of(cls, runs: Mapping[str, list[list[int]]]) -> "Skips":
        """Sum up each genre's skips, which are given by seed and then by repetition."""
        means = {genre: float(np.mean(skips)) for genre, skips in runs.items()}
        medians = {genre: float(np.median(skips, axis=0).mean()) for genre, skips in runs.items()}
        return cls(means, medians, fmean(means.values()), fmean(medians.values()))


class Simulation:
    """A labelled index, ready to be played many times."""

    def __init__(
        self, index: EmbeddingIndex, labels: Labels, *, other_artists: bool = True
    ) -> None:
        """With `other_artists`, the seed's artist is never played."""
        rows = np.sort(np.random.default_rng(0).permutation(len(index))[:MOST_TRACKS])
        self.index = tabulated(
            replace(index, ids=index.ids[rows], points=index.points[rows], missing=rows[:0])
        )
        moods = None if labels.moods is None else labels.moods[rows]
        self.labels = Labels(labels.genres[rows], labels.artists[rows], labels.genre_names, moods)
        self._groups = self.labels.artists if other_artists else rows

    def skips(
        self, strategy: str, listener: str = "genre", tick: Callable[[], None] = lambda: None
    ) -> Skips | None:
        """Play from each seed, or return None if no seed has enough tracks for this listener."""
        make = strategy_named(strategy)
        repetitions = REPETITIONS if make is Shuffle else 1
        by_genre: dict[int, list[list[int]]] = {}
        for seed in range(len(self.index)):
            moods = LISTENERS[listener](self.index, self.labels, seed)
            excluded = self._groups == self._groups[seed]
            if moods and all((mood.accepted & ~excluded).sum() >= mood.length for mood in moods):
                random_seeds = range(seed * repetitions, (seed + 1) * repetitions)
                by_genre.setdefault(self.labels.genres[seed], []).append(
                    [play(make(self.index, r), seed, moods, excluded) for r in random_seeds]
                )
            tick()
        runs = {self.labels.genre_names[genre]: by_genre[genre] for genre in sorted(by_genre)}
        return Skips.of(runs) if runs else None


class Trial(NamedTuple):
    simulation: Simulation
    strategy: str
    listener: str = "genre"


def run_trials(trials: Iterable[Trial], progress: OnProgress = ignore) -> dict[Trial, Skips]:
    """Run each distinct trial once, and return those that had a seed. Progress is in seeds."""
    distinct = dict.fromkeys(trials)
    done, total = count(1), sum(len(trial.simulation.index) for trial in distinct)
    results = {
        trial: trial.simulation.skips(
            trial.strategy, trial.listener, lambda: progress(next(done), total)
        )
        for trial in distinct
    }
    return {trial: skips for trial, skips in results.items() if skips}


def play(strategy: Strategy, seed: int, moods: Sequence[Mood], excluded: Mask) -> int:
    """Return how many unwanted tracks play before the last mood ends or the tracks run out."""
    points = strategy.index.points
    strategy.rate(points[seed], True, pinned=True)
    rows, skips = _proposals(strategy, excluded.copy()), 0
    for wanted, accepted, length in moods:
        for row in rows:
            liked = bool(accepted[row])
            if strategy.learns:
                strategy.rate(points[row], liked)
            skips += not wanted[row]
            length -= liked
            if not length:
                break
    return skips


def _proposals(strategy: Strategy, excluded: Mask) -> Iterator[int]:
    """Yield each track once. A strategy that does not learn is asked for its whole order."""
    while len(rows := strategy.ranked(excluded, 1 if strategy.learns else len(excluded))):
        excluded[rows] = True
        yield from rows.tolist()


def tabulated(index: EmbeddingIndex) -> EmbeddingIndex:
    """Return an index with the same distances, whose points are row numbers.

    Each distance is computed once, since a simulation asks for it many times.
    """
    rows = np.arange(len(index), dtype=np.float32)[:, None]
    return replace(index, method=_DistanceTable(index), points=rows)


class _DistanceTable(Method):
    def __init__(self, index: EmbeddingIndex) -> None:
        self.name, self.features = index.method.name, index.method.features
        self.has_vectors = index.method.has_vectors
        self._index = index
        self._overall: dict[int, Floats] = {}
        self._by_feature: dict[int, Floats] = {}

    def compare(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        if (row := int(point[0])) not in self._by_feature:
            self._by_feature[row] = self._index.compare(self._index.points[row])
        return self._by_feature[row].take(points.ravel().astype(np.intp), axis=1)

    def distances(self, fit: Fit, point: Floats, points: Floats) -> Floats:
        if (row := int(point[0])) not in self._overall:
            self._overall[row] = self._index.distances(self._index.points[row])
        return self._overall[row].take(points.ravel().astype(np.intp))

    def describe(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("A table of distances can only be looked up.")

    fit = project = describe
