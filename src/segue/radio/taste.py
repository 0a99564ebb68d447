"""What a radio has learned in one space: a strategy, and the tracks that it was told of."""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from segue.catalog import Catalog
from segue.errors import SeedError
from segue.methods.contract import Floats
from segue.methods.space import Space
from segue.radio.strategies import StrategyMaker
from segue.radio.strategies.spread import typical_feature_distances
from segue.radio.trail import LIKED, PINNED, Step, key_of
from segue.store.history import Verdict
from segue.track import Track

_ACCEPTED_FOR_REASONS = 200


@dataclass(frozen=True)
class Reason:
    """The accepted track that another is closest to, and the facet in which it is closest."""

    closest: Track
    facet: str
    similarity: float

    def __str__(self) -> str:
        return f"sounds like {self.closest.name}, most in {self.facet}"


class Taste:
    def __init__(self, catalog: Catalog, space: Space, maker: StrategyMaker) -> None:
        self.space = space
        self._catalog, self._maker = catalog, maker
        self._beyond_space: dict[int | Path, Floats] = {}
        self.relearn([])

    def relearn(self, steps: Iterable[Step]) -> None:
        """Start over from these verdicts."""
        self.strategy = self._maker(self.space, 0)
        self._seeds: list[tuple[Track, Floats]] = []
        self._accepted: deque[tuple[Track, Floats]] = deque(maxlen=_ACCEPTED_FOR_REASONS)
        for step in steps:
            # A track that is neither described nor on disk any more has nothing left to teach.
            with suppress(SeedError):
                self.rate(step.track, step.verdict)

    def rate(self, track: Track, verdict: Verdict | None) -> None:
        point = self.point(track)
        self.strategy.rate(point, verdict in LIKED, pinned=verdict in PINNED)
        if verdict in LIKED:
            (self._seeds if verdict == "seed" else self._accepted).append((track, point))

    def point(self, track: Track) -> Floats:
        if (row := self.space.row(track.id)) is not None:
            return self.space.points[row]  # type: ignore[no-any-return]
        if (key := key_of(track)) not in self._beyond_space:
            self._beyond_space[key] = self._catalog.point(self.space, track)
        return self._beyond_space[key]

    def reason(self, track: Track) -> Reason | None:
        liked = [
            each for each in (*self._seeds, *self._accepted) if key_of(each[0]) != key_of(track)
        ]
        if not liked:
            return None
        method, fit, point = self.space.method, self.space.fit, self.point(track)
        points = np.array([point for _, point in liked])
        distances = method.distances(fit, point, points)
        best = int(distances.argmin())
        # Facets differ in scale, so each is held against its own usual distance.
        by_facet = method.compare(fit, point, points[[best]])[:, 0]
        facet = method.features[int((by_facet / typical_feature_distances(self.space)).argmin())]
        return Reason(liked[best][0], facet, float(method.similarity(distances)[best]))
