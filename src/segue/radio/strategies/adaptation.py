"""The search for the features that suit a listener (Gärtner et al. 2007, section 3.3)."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex
from segue.radio.strategies.contract import Feedback
from segue.radio.strategies.statistics import feature_covariance, feature_means

BLOCK = 1 << 18
"""About how many combined distances exist at once, so that they stay in the processor's cache."""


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


def best_weights(
    index: EmbeddingIndex, verdicts: Sequence[Feedback], adaptation: Adaptation
) -> Floats:
    """Return the weight of each feature in the subset that scores lowest: 0 if it is left out.

    A track with no neighbour adds nothing. A tie goes to the subset with the most features.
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
