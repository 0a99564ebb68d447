"""S1 and S2, the nearest-neighbour strategies of Gärtner et al. 2007, section 2.4."""

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex
from segue.radio.strategies.adaptation import Adaptation, best_weights
from segue.radio.strategies.contract import Feedback, Strategy

MEMORY = 1000
"""At this many verdicts the older half is forgotten. The paper's 729 tracks never get there."""

FAR = 1e30
"""The distance to the nearest of no tracks."""


class S1(Strategy):
    """Play the track nearest to any accepted one."""

    def __init__(
        self, index: EmbeddingIndex, random_seed: int = 0, adaptation: Adaptation | None = None
    ) -> None:
        super().__init__(index, random_seed)
        self._adaptation = adaptation if len(index.method.features) > 1 else None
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
    """Like S1, among the tracks whose nearest rated track was accepted.

    The others follow, by their distance to an accepted track over that to a skipped one.
    """

    def costs(self) -> Floats:
        liked, skipped = self._nearest(liked=True), self._nearest(liked=False)
        # The logarithm of the ratio is not negative outside the subset, so the subset goes below 0.
        liked, skipped = np.maximum(liked, 1e-20), np.maximum(skipped, 1e-20)
        return np.where(liked < skipped, -1 / liked, np.log(liked) - np.log(skipped))
