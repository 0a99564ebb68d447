"""Listeners against strategies, counted in skips (Gärtner et al. 2007, section 2.2)."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from statistics import fmean
from typing import NamedTuple

import numpy as np

from segue.collection.index.embedding import EmbeddingIndex, Mask
from segue.radio.evaluation.labels import Labels
from segue.radio.evaluation.listeners import LISTENERS, Mood
from segue.radio.evaluation.tabulated import tabulated
from segue.radio.strategies import Strategy, strategy_named
from segue.radio.strategies.baselines import Shuffle

MOST_TRACKS = 1500
"""Every track is a seed once, so a larger collection is played on a sample of this size."""

REPETITIONS = 100
"""How often the random strategy is run from each seed."""

Progress = Callable[[int, int], None]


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


def run_trials(
    trials: Iterable[Trial], progress: Progress = lambda done, total: None
) -> dict[Trial, Skips]:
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
