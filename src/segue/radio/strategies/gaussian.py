"""The default strategy: play the track that a Gaussian process most expects to be accepted.

The regression is that of Rasmussen and Williams 2006, chapter 2. It is made under several guesses
at the listener: a steady one, one whose mood moves, and for each feature a steady one who hears
only that. A moving mood is a kernel that fades with time (Bogunovic, Scarlett and Cevher 2016).
The guesses are weighed by their prequential likelihood (Dawid 1984).
"""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex, Mask, Rows
from segue.radio.strategies.contract import (
    Feedback,
    Strategy,
    per_index,
    typical_distance,
    typical_feature_distances,
)

# Kernels: how much a verdict on one track says about another, between 0 and 1.

SHARPNESS = 2.5
"""Two tracks that are a typical distance apart have a kernel of exp(−SHARPNESS)."""

LANDMARKS = 16
LEAST_RADIUS = 0.01


class VectorKernel:
    """exp(−SHARPNESS · distance / typical distance), overall and for each feature."""

    def __init__(self, index: EmbeddingIndex) -> None:
        self._index = index
        self.features = len(index.method.features)

    def row(self, point: Floats) -> tuple[Floats, float]:
        """Return the overall kernel with every track, and the point's radius."""
        return self._overall(self._index.distances(point)), 1.0

    def among(self, points: Floats, radii: Floats) -> Floats:
        """Return the last point's kernels with each point: overall, then for each feature."""
        distances = self._index.distances(points[-1], points)
        return np.vstack([self._overall(distances), self.by_feature(points[-1], points)])

    def by_feature(self, point: Floats, points: Floats) -> Floats:
        """Return kernels of shape (features, points)."""
        distances = self._index.compare(point, points)
        return np.exp(distances * (-SHARPNESS / typical_feature_distances(self._index))[:, None])

    def _overall(self, distances: Floats) -> Floats:
        distances *= -SHARPNESS / typical_distance(self._index)
        np.exp(distances, out=distances)
        return distances


class AngleKernel:
    """exp(SHARPNESS · (cos − 1)), of the angle between two tracks seen from the index's centre.

    It is for methods without vectors, in which a track near the centre is near to everything.
    Distances are read as squared lengths, and a radius is the one from a track to the centre.
    """

    features = 0

    def __init__(self, index: EmbeddingIndex) -> None:
        self._index = index

    def row(self, point: Floats) -> tuple[Floats, float]:
        """Return the kernel with every track, and the point's radius."""
        landmarks, offset, radii = _centre(self._index)
        lengths = _bounded(self._index, self._index.distances(point))
        radius = max(float(lengths[landmarks].mean()) - offset, LEAST_RADIUS)
        return _by_angle(lengths, radius, radii), radius

    def among(self, points: Floats, radii: Floats) -> Floats:
        """Return the last point's kernel with each point, as one row."""
        distances = self._index.distances(points[-1], points)
        return _by_angle(_bounded(self._index, distances), radii[-1], radii)[None]


def _bounded(index: EmbeddingIndex, distances: Floats) -> Floats:
    """Map distances to the range 0 to 1, so that no outlier drags the centre away."""
    bounded: Floats = -np.expm1(distances / -typical_distance(index))
    return bounded


@per_index
def _centre(index: EmbeddingIndex) -> tuple[list[int], float, Floats]:
    """Return the rows that stand for the index, their own mean radius, and every row's radius."""
    rows = index.typical_rows()
    landmarks = (
        np.random.default_rng(0).choice(rows, min(LANDMARKS, len(rows)), replace=False).tolist()
    )
    mean = np.mean([_bounded(index, index.distances(index.points[row])) for row in landmarks], 0)
    offset = float(mean[rows].mean() / 2)
    return landmarks, offset, np.maximum(mean - offset, LEAST_RADIUS)


def _by_angle(lengths: Floats, radius: float, radii: Floats) -> Floats:
    cosines = (radius + radii - lengths) / (2 * np.sqrt(radius * radii))
    kernels: Floats = np.exp(SHARPNESS * (cosines.clip(-1, 1) - 1))
    return kernels


# Memory: only the latest verdicts are kept, so that a step's cost does not grow with the hours.

# By (liked, pinned). Each kind has its own share, so that no run of skips erases every yes.
CAPACITY = {(True, False): 32, (False, False): 40, (True, True): 64, (False, True): 64}

SPARE = 10
"""Rows are added some at a time, since adding them copies the rest."""


class Observations(NamedTuple):
    """The remembered verdicts, oldest first."""

    points: Floats
    liked: Mask
    pinned: Mask
    ages: NDArray[np.int_]
    """How many tracks have been rated since."""

    grams: Floats
    """Kernels among the verdicts: overall, then for each feature."""

    slots: Rows
    """Where each verdict stands in the memory's `rows`."""


class Memory:
    """The latest verdicts, each in a slot. A row of kernels is computed only when recalled."""

    def __init__(self, index: EmbeddingIndex) -> None:
        self.kernel = VectorKernel(index) if index.method.has_vectors else AngleKernel(index)
        self._clock = 0
        self._queues: dict[tuple[bool, bool], deque[int]] = {kind: deque() for kind in CAPACITY}
        self._verdicts: dict[int, tuple[Feedback, int]] = {}
        self._stale: set[int] = set()
        self._rows = np.empty((0, len(index)), np.float32)
        self._radii = np.empty(sum(CAPACITY.values()), np.float32)
        self._grams = np.empty((1 + self.kernel.features, 0, 0), np.float32)

    def __len__(self) -> int:
        return len(self._verdicts)

    @property
    def rows(self) -> Floats:
        """Overall kernels as of the last `recall`, of shape (slots, tracks)."""
        return self._rows[: len(self)]

    def add(self, verdict: Feedback) -> None:
        """Remember a verdict, if need be in place of the oldest of its kind."""
        kind = verdict.liked, verdict.pinned
        queue = self._queues[kind]
        slot = queue.popleft() if len(queue) == CAPACITY[kind] else len(self)
        queue.append(slot)
        self._clock += not verdict.pinned
        self._verdicts.pop(slot, None)
        self._verdicts[slot] = verdict, self._clock
        self._stale.add(slot)

    def count(self, accepted: int, skipped: int) -> None:
        """Move on as if verdicts had been added that later ones will all replace."""
        # Which slot a verdict gets decides the order of sums, and so their last digits.
        self._queues[True, False].rotate(-accepted)
        self._queues[False, False].rotate(-skipped)
        self._clock += accepted + skipped

    def release(self) -> None:
        """Free the rows. The grams stay, since their last digits depend on when they were made."""
        self._rows = np.empty((0, self._rows.shape[1]), np.float32)

    @contextmanager
    def twin(self) -> Iterator["Memory"]:
        """Yield a copy that may take one verdict. It shares the rows, which are large."""
        twin = copy(self)
        twin._queues = {kind: queue.copy() for kind, queue in self._queues.items()}
        twin._verdicts, twin._stale = self._verdicts.copy(), self._stale.copy()
        twin._radii, twin._grams = self._radii.copy(), self._grams.copy()
        at_risk = [queue[0] for kind, queue in self._queues.items() if len(queue) == CAPACITY[kind]]
        kept = self._rows[at_risk]
        try:
            yield twin
        finally:
            self._rows[at_risk] = kept

    def recall(self) -> Observations:
        """Return what is remembered, which must be at least one verdict."""
        slots = np.array(list(self._verdicts))
        verdicts, times = zip(*self._verdicts.values(), strict=True)
        points, liked, pinned = map(np.array, zip(*verdicts, strict=True))
        first = len(slots) - len(self._stale) if len(self._rows) else 0
        if len(slots) > len(self._rows):
            spare = min(SPARE, 1 + len(slots) // 4)  # There may be many young radios.
            self._rows = np.pad(self._rows, [(0, len(slots) + spare - len(self._rows)), (0, 0)])
            more = max(0, len(self._rows) - self._grams.shape[1])
            self._grams = np.pad(self._grams, [(0, 0), (0, more), (0, more)])
        for place in range(first, len(slots)):
            slot, known = slots[place], slots[: place + 1]
            self._rows[slot], self._radii[slot] = self.kernel.row(points[place])
            if slot in self._stale:
                among = self.kernel.among(points[: place + 1], self._radii[known])
                self._grams[:, slot, known] = self._grams[:, known, slot] = among
        self._stale.clear()
        ages = self._clock - np.array(times)
        grams = self._grams[:, : len(slots)].take(slots, 2).take(slots, 1)
        return Observations(points, liked, pinned, ages, grams, slots)


# Regression.

Doubles = NDArray[np.float64]

PRIOR_MEAN = -0.5
"""A yes is +1 and a skip −1, and most of a library is not what the listener wants now."""

NOISE = 0.3

STEADY, MOVING = 0.998, 0.85
"""How much of a listener's taste is left one verdict later."""

MOVING_ODDS, FEATURE_ODDS = -2.0, -4.0
"""Log odds of each guess against the steady listener, before any verdict."""

SLOPE = 2.5
"""From an expected verdict to the log odds of a yes."""

EVIDENCE, EVIDENCE_LEFT = 2.0, 0.95
"""How much a right prediction counts for a guess, and how much of that is left a verdict later."""


def regress(observed: Observations) -> tuple[Doubles, Doubles]:
    """Return each guess's probability, and its coefficients, of shape (guesses, verdicts).

    A guess expects for a track PRIOR_MEAN + coefficients · the track's kernels with the verdicts.
    """
    features = len(observed.grams) - 1
    # A track to stay away from counts as just skipped, for ever.
    ages = np.where(observed.pinned & ~observed.liked, 0, observed.ages)
    rates = np.log([STEADY, MOVING])
    clocks, kernels = [0, 1] + [0] * features, [0, 0, *range(1, features + 1)]
    fading = np.exp(rates[:, None, None] * np.abs(ages[:, None] - ages))
    grams = observed.grams[kernels] * fading[clocks]
    # Only vectors have kernels by feature, and theirs need no repair.
    covariances = (grams if features else _definite(grams)) + NOISE * np.eye(len(ages))
    targets = np.where(observed.liked, 1.0, -1.0)
    coefficients = np.linalg.solve(covariances, targets - PRIOR_MEAN)

    # The Cholesky factor gives the error in predicting each verdict from those before it.
    factors = np.linalg.cholesky(covariances)
    errors = (coefficients[:, None] @ factors)[:, 0] * factors.diagonal(axis1=1, axis2=2)
    surprises = np.logaddexp(0, -SLOPE * targets * (targets - errors))
    odds = np.array([0, MOVING_ODDS] + [FEATURE_ODDS] * features)
    odds -= surprises @ (EVIDENCE * EVIDENCE_LEFT**ages * ~observed.pinned)
    odds = np.exp(odds - odds.max())
    return odds / odds.sum(), coefficients * np.exp(rates[clocks, None] * (ages + 1))


def _definite(grams: Doubles) -> Doubles:
    """Add noise where distances that are not Euclidean leave a matrix indefinite."""
    identity = np.eye(grams.shape[-1])
    try:
        np.linalg.cholesky(grams + NOISE / 2 * identity)
    except np.linalg.LinAlgError:
        grams = grams - np.linalg.eigvalsh(grams)[:, :1, None].clip(max=0) * identity
    return grams


# Seed rotation. Left alone, the first seed to earn a yes would take over.

STRIKES = 2
"""After this many skips in a row among a seed's tracks, it gets no turn until a yes there."""

CHANGE_OF_MOOD = 5
"""This many skips in a row do the same to every seed."""


def due_tracks(observed: Observations, rows: Floats) -> Mask | None:
    """Return the tracks of the seed that has waited longest: those nearer to it than to the others.

    Return None after a skip, when the safest track should play, or if no two seeds take turns.
    """
    seeds = np.flatnonzero(observed.pinned & observed.liked)
    heard = np.flatnonzero(~observed.pinned)
    if len(seeds) < 2 or not len(heard) or not observed.liked[heard[-1]]:
        return None
    owners = observed.grams[0][np.ix_(heard, seeds)].argmax(axis=1)
    strikes, last_turns, run = np.zeros(len(seeds), int), np.full(len(seeds), -1), 0
    for turn, (owner, liked) in enumerate(zip(owners, observed.liked[heard], strict=True)):
        last_turns[owner] = turn
        strikes[owner], run = (0, 0) if liked else (strikes[owner] + 1, run + 1)
        if run == CHANGE_OF_MOOD:
            strikes[:] = STRIKES
    waiting = np.flatnonzero(strikes < STRIKES)
    if len(waiting) < 2:
        return None
    own = rows[observed.slots[seeds[waiting[last_turns[waiting].argmin()]]]]
    tracks = np.ones(len(own), bool)
    for slot in observed.slots[seeds]:
        tracks &= own >= rows[slot]
    return tracks


# The strategy.

SHORTLIST = 16
"""How many of the best tracks are compared feature by feature, which is too slow for all."""

TURN = 10.0
"""The head start of the tracks whose turn it is: more than expected verdicts ever differ by."""

LEANING = 0.15
"""How much a track's past counts, where a yes is 1. What the listener wants today counts more."""


class GaussianProcess(Strategy):
    """Ranks by the overall distance, and then lets single features reorder the best."""

    depth = max(CAPACITY[True, False], CAPACITY[False, False])

    def __init__(self, index: EmbeddingIndex, random_seed: int = 0) -> None:
        super().__init__(index, random_seed)
        self._memory = Memory(index)
        self._belief: tuple[Observations, Doubles, Doubles] | None = None
        self._leaning: tuple[Rows, Floats] | None = None
        self._costs: Floats = np.zeros(len(index), np.float32)

    def rate(self, point: Floats, liked: bool, *, pinned: bool = False) -> None:
        self._memory.add(Feedback(point, liked, pinned))
        self._belief = None

    def count(self, accepted: int, skipped: int) -> None:
        self._memory.count(accepted, skipped)

    def costs(self) -> Floats:
        if self._belief is None and len(self._memory):
            self._learn()
        return self._costs.copy()

    def lean(self, rows: Rows, likings: Floats) -> None:
        self._leaning, self._belief = (rows, LEANING * likings), None

    def release(self) -> None:
        self._leaning = None
        if len(self._memory):
            self._memory.release()
            self._belief, self._costs = None, np.empty(0, np.float32)

    def expects_skip(self, row: int) -> bool:
        if self._belief is None and len(self._memory):
            self._learn()
        return bool((self._costs[row] + TURN / 2) % TURN > TURN / 2)  # Less any head start.

    def ranking(self, excluded: Mask) -> Iterator[int]:
        rows = super().ranking(excluded)
        kernel, best = self._memory.kernel, np.fromiter(islice(rows, SHORTLIST), np.intp)
        if self._belief and isinstance(kernel, VectorKernel) and len(best) > 1:
            observed, overall, by_feature = self._belief
            kernels = [kernel.by_feature(self.index.points[row], observed.points) for row in best]
            gains = np.tensordot(kernels, by_feature) - overall @ self._memory.rows[:, best]
            best[:] = best[np.argsort(self._costs[best] - gains, kind="stable")]
        return chain(best.tolist(), rows)

    @contextmanager
    def _twin(self) -> Iterator[Strategy]:
        twin = copy(self)
        with self._memory.twin() as twin._memory:
            yield twin

    def _learn(self) -> None:
        observed = self._memory.recall()
        chances, coefficients = regress(observed)
        overall = np.empty(len(observed.slots))
        overall[observed.slots] = np.average(coefficients[:2], 0, chances[:2])
        self._costs = -overall.astype(np.float32) @ self._memory.rows - PRIOR_MEAN
        if self._leaning:
            self._costs[self._leaning[0]] -= self._leaning[1]
        if (turn := due_tracks(observed, self._memory.rows)) is not None:
            self._costs -= np.float32(TURN) * turn
        # On the shortlist, the guesses about features take their share from the overall ones.
        share = chances[2:]
        self._belief = observed, overall * share.sum(), coefficients[2:] * share[:, None]
