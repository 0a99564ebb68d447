"""What a radio has learned in one index: a strategy, and the tracks that it was told of."""

from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.index.points import point_of
from segue.errors import SeedError
from segue.radio.history import LIKED, PINNED, Play, key_of
from segue.radio.strategies import StrategyMaker
from segue.radio.strategies.contract import typical_feature_distances
from segue.store import Store
from segue.store.plays import Verdict
from segue.track import Track

_ACCEPTED_FOR_REASONS = 200
_WORDS_IN_A_REASON = 2


@dataclass(frozen=True)
class Reason:
    """The accepted track that another is closest to, and the facet in which it is closest."""

    closest: Track
    facet: str
    similarity: float
    words: tuple[str, ...] = ()
    """What the model hears in both."""

    def __str__(self) -> str:
        both = f" (both: {', '.join(self.words)})" if self.words else ""
        return f"sounds like {self.closest.name}, most in {self.facet}{both}"


class PreferenceModel:
    def __init__(
        self,
        store: Store,
        index: EmbeddingIndex,
        maker: StrategyMaker,
        likings: Mapping[int, float],
    ) -> None:
        self.index = index
        rows = index.rows(list(likings))
        self._past = rows, np.array([likings[i] for i in index.ids[rows].tolist()], np.float32)
        self._store, self._maker = store, maker
        self._beyond_index: dict[int | Path, Floats] = {}
        self.relearn([])

    def relearn(self, plays: Iterable[Play]) -> None:
        """Start over from these verdicts."""
        self.strategy = self._maker(self.index, 0)
        self.strategy.lean(*self._past)
        self._seeds: list[tuple[Track, Floats]] = []
        self._accepted: deque[tuple[Track, Floats]] = deque(maxlen=_ACCEPTED_FOR_REASONS)
        for play in plays:
            # A track that is neither described nor on disk any more has nothing left to teach.
            with suppress(SeedError):
                self.rate(play.track, play.verdict)

    def rate(self, track: Track, verdict: Verdict | None) -> None:
        point = self.point(track)
        self.strategy.rate(point, verdict in LIKED, pinned=verdict in PINNED)
        if verdict in LIKED:
            (self._seeds if verdict == "seed" else self._accepted).append((track, point))

    @property
    def likes_anything(self) -> bool:
        return bool(self._seeds or self._accepted)

    def point(self, track: Track) -> Floats:
        if (row := self.index.row(track.id)) is not None:
            return self.index.points[row]  # type: ignore[no-any-return]
        if (key := key_of(track)) not in self._beyond_index:
            self._beyond_index[key] = point_of(self._store, self.index, track)
        return self._beyond_index[key]

    def reason(self, track: Track) -> Reason | None:
        liked = [
            each for each in (*self._seeds, *self._accepted) if key_of(each[0]) != key_of(track)
        ]
        if not liked:
            return None
        index, point = self.index, self.point(track)
        points = np.array([point for _, point in liked])
        distances = index.distances(point, points)
        best = int(distances.argmin())
        # Facets differ in scale, so each is held against its own usual distance.
        by_facet = index.compare(point, points[[best]])[:, 0]
        by_facet = by_facet / typical_feature_distances(index)
        if index.weights is not None:
            by_facet[index.weights == 0] = np.inf
        facet = index.method.features[int(by_facet.argmin())]
        closest = liked[best][0]
        words = tuple(word for word in track.words if word in closest.words)[:_WORDS_IN_A_REASON]
        return Reason(closest, facet, float(index.method.similarity(distances)[best]), words)
