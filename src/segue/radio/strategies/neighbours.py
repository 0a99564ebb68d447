"""The strategies of Gärtner et al. 2007: two baselines, S1, S2 and the adaptive distance."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex
from segue.radio.strategies.contract import Feedback, Strategy, feature_covariance, feature_means

MEMORY = 1000
"""At this many verdicts the older half is forgotten. The paper's 729 tracks never get there."""

FAR = 1e30
"""The distance to the nearest of no tracks."""

BLOCK = 1 << 18
"""About how many combined distances exist at once, so that they stay in the processor's cache."""


class Shuffle(Strategy):
    """A baseline that ignores skips: one random order of the whole index."""

    learns = False
    depth = 0

    def rate(self, point: Floats, liked: bool, *, pinned: bool = False) -> None:
        pass

    def costs(self) -> Floats:
        order = np.random.default_rng(self.random_seed).permutation(len(self.index))
        return order.astype(np.float32)


class FixedList(Strategy):
    """A baseline that ignores skips: the plain playlist, by distance to the nearest seed."""

    learns = False
    depth = 0

    def __init__(self, index: EmbeddingIndex, random_seed: int = 0) -> None:
        super().__init__(index, random_seed)
        self._new_seeds: list[Floats] = []
        self._distances = np.full(len(index), np.finfo(np.float32).max, np.float32)

    def rate(self, point: Floats, liked: bool, *, pinned: bool = False) -> None:
        if liked and pinned:
            self._new_seeds.append(point)

    def costs(self) -> Floats:
        while self._new_seeds:
            distances = self.index.distances(self._new_seeds.pop())
            np.minimum(self._distances, distances, out=self._distances)
        return self._distances.copy()


class Adaptation(NamedTuple):
    """The paper's vector ⟨w_p, w_n, w_pn, v⟩."""

    liked: float
    skipped: float
    apart: float
    interval: int
    shrinking: bool = False
    """Whether the interval halves after each adaptation, down to 1."""

    centred: bool = False
    """Whether the search measures a distance from its mean over pairs, rather than from 0."""

    def is_due(self, skips: int) -> bool:
        """Return whether the skip of this number, counted from 1, sets off an adaptation."""
        interval = self.interval
        while self.shrinking and interval > 1 and skips > interval:
            skips -= interval
            interval //= 2
        return skips % interval == 0


class S1(Strategy):
    """Play the track nearest to any accepted one (section 2.4)."""

    depth = MEMORY

    def __init__(
        self, index: EmbeddingIndex, random_seed: int = 0, adaptation: Adaptation | None = None
    ) -> None:
        super().__init__(index, random_seed)
        self._adaptation = adaptation if len(index.method.features) > 1 else None
        self.depth_skips = adaptation.interval if adaptation else 0
        self._verdicts: list[Feedback] = []
        self._heard = self._skips = 0
        self._adapt_to: list[Feedback] | None = None
        self._weights: Floats | None = None
        self._start_over()

    def rate(self, point: Floats, liked: bool, *, pinned: bool = False) -> None:
        self._verdicts.append(Feedback(point, liked, pinned))
        if pinned:
            return
        self._heard += 1
        if self._heard == MEMORY:
            self._heard = MEMORY // 2
            older, newer = self._verdicts[: -self._heard], self._verdicts[-self._heard :]
            self._verdicts = [verdict for verdict in older if verdict.pinned] + newer
            self._start_over()
        if not liked:
            self._skips += 1
            if self._adaptation and self._adaptation.is_due(self._skips):
                self._adapt_to = self._verdicts.copy()

    def count(self, accepted: int, skipped: int) -> None:
        self._skips += skipped
        self._heard += accepted + skipped
        if self._heard >= MEMORY:
            self._heard = MEMORY // 2 + self._heard % (MEMORY // 2)

    def costs(self) -> Floats:
        return self._nearest(liked=True).copy()

    def _nearest(self, *, liked: bool) -> Floats:
        """Return each row's distance to the nearest accepted, or the nearest skipped, track."""
        self._adapt()
        nearest = self._distances[liked]
        for verdict in self._verdicts[self._measured[liked] :]:
            if verdict.liked == liked:
                np.minimum(nearest, self._distances_from(verdict.point), out=nearest)
        self._measured[liked] = len(self._verdicts)
        return nearest

    def _distances_from(self, point: Floats) -> Floats:
        if self._weights is None:
            return self.index.distances(point)
        return self._weights @ self.index.compare(point)

    def _adapt(self) -> None:
        if self._adaptation and self._adapt_to:
            weights = best_weights(self.index, self._adapt_to, self._adaptation)
            self._adapt_to = None
            if self._weights is None or (weights != self._weights).any():
                self._weights = weights
                self._start_over()

    def _start_over(self) -> None:
        self._measured = {True: 0, False: 0}
        self._distances = {
            liked: np.full(len(self.index), FAR, np.float32) for liked in (True, False)
        }


class S2(S1):
    """Like S1, among the tracks whose nearest rated track was accepted (section 2.4).

    The others follow, by their distance to an accepted track over that to a skipped one.
    """

    def costs(self) -> Floats:
        liked, skipped = self._nearest(liked=True), self._nearest(liked=False)
        # The logarithm of the ratio is not negative outside the subset, so the subset goes below 0.
        liked, skipped = np.maximum(liked, 1e-20), np.maximum(skipped, 1e-20)
        return np.where(liked < skipped, -1 / liked, np.log(liked) - np.log(skipped))


def best_weights(
    index: EmbeddingIndex, verdicts: Sequence[Feedback], adaptation: Adaptation
) -> Floats:
    """Return the weight of each feature in the subset that scores lowest: 0 if it is left out.

    This is the search of section 3.3, for the features that suit a listener. A track with no
    neighbour adds nothing. A tie goes to the subset with the most features.
    """
    weights = subset_weights(feature_covariance(index))
    liked = np.array([verdict.point for verdict in verdicts if verdict.liked])
    skipped = np.array([verdict.point for verdict in verdicts if not verdict.liked])
    scores = np.zeros(len(weights))
    for factor, points, others in (
        (adaptation.liked, liked, liked),
        (adaptation.skipped, skipped, skipped),
        (-adaptation.apart, liked, skipped),
    ):
        if factor and len(others) > (points is others):
            scores += factor * _nearest_sums(index, weights, points, others)
            if adaptation.centred:
                scores -= factor * len(points) * (weights @ feature_means(index))
    best: Floats = weights[scores.argmin()]
    return best


def subset_weights(covariance: Floats) -> Floats:
    """Return a row of weights for each subset of the features, with both normalisations.

    Each feature's distance is divided by its deviation over pairs, and then so is their sum.
    """
    weights = _subsets(len(covariance)) / _deviation(covariance.diagonal())
    variances = np.sum(weights @ covariance * weights, axis=1)
    return weights / _deviation(variances)[:, None]


def _deviation(variances: Floats) -> Floats:
    return np.sqrt(np.where(variances > 1e-12, variances, 1))


@cache
def _subsets(features: int) -> Floats:
    members = np.arange(1, 1 << features)[:, None] >> np.arange(features) & 1
    return members[np.argsort(-members.sum(axis=1), kind="stable")].astype(np.float32)


def _nearest_sums(index: EmbeddingIndex, weights: Floats, points: Floats, others: Floats) -> Floats:
    """Sum, for each subset, the distance from each point to its nearest neighbour in `others`."""
    sums = np.zeros(len(weights), np.float32)
    step = max(1, BLOCK // (len(weights) * len(others)))
    for start in range(0, len(points), step):
        block = points[start : start + step]
        pairs = np.array([index.compare(point, others) for point in block])
        combined = pairs.transpose(0, 2, 1) @ weights.T
        if points is others:
            own = np.arange(len(block))
            combined[own, start + own] = np.inf
        sums += combined.min(axis=1).sum(axis=0)
    return sums
