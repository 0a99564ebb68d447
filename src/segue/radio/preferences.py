"""What a radio has learned: its listener's past likings, and a strategy fed with its verdicts."""

import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.index.points import point_of
from segue.errors import SeedError
from segue.radio.history import LIKED, PINNED, Key, RadioHistory, key_of
from segue.radio.strategies import Strategy, StrategyMaker
from segue.radio.strategies.contract import typical_feature_distances
from segue.store import Store
from segue.store.plays import Verdict
from segue.store.radios import Omitted
from segue.store.ratings import Opinion
from segue.track import Track

STRATEGY_BYTES = 70_000_000
"""Past this in one process, the radios that have been idle longest free what they can."""

_ALWAYS_READY = 3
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


@dataclass
class _Learned:
    strategy: Strategy
    verdicts: int = 0
    leanings: int | None = None
    """How many tracks the listener's past says something of. None until the strategy is told."""

    seeds: list[tuple[Track, Floats]] = field(default_factory=list)
    accepted: deque[tuple[Track, Floats]] = field(
        default_factory=lambda: deque(maxlen=_ACCEPTED_FOR_REASONS)
    )

    def rate(self, track: Track, point: Floats, verdict: Verdict | None) -> None:
        self.strategy.rate(point, verdict in LIKED, pinned=verdict in PINNED)
        self.verdicts += 1
        if verdict in LIKED:
            (self.seeds if verdict == "seed" else self.accepted).append((track, point))

    def size(self) -> int:
        """Estimate what `release` frees: by default, a row of floats for each recent verdict."""
        rows = min(self.verdicts, 72) * 5 // 4 + 2  # With those kept spare, and the costs.
        return 4 * len(self.strategy.index) * rows + 12 * (self.leanings or 0)


class PreferenceModel:
    """A strategy over one index, learned from a history when it is needed.

    `lock` is its radio's, and must be held while the strategy is used.
    """

    def __init__(
        self,
        store: Store,
        index: EmbeddingIndex,
        maker: StrategyMaker,
        history: RadioHistory,
        likings: Floats,
        lock: "threading.RLock",
    ) -> None:
        self.index, self._lock = index, lock
        self._store, self._maker, self._history, self._likings = store, maker, history, likings
        self._beyond_index: dict[Key, Floats] = {}
        self.relearn()

    @property
    def strategy(self) -> Strategy:
        return self._recall().strategy

    @property
    def likes_anything(self) -> bool:
        learned = self._recall()
        return bool(learned.seeds or learned.accepted)

    def relearn(self) -> None:
        """Start over from the history, at the next use."""
        self._learned: _Learned | None = None
        self._banned_likes = self._history.banned_likes()

    def follow_bans(self) -> bool:
        """Start over if a liked track has been banned or allowed. Return whether one was."""
        if changed := self._history.banned_likes() != self._banned_likes:
            self.relearn()
        return changed

    def rate(self, track: Track, verdict: Verdict | None) -> None:
        """Take in a verdict that has just been added to the history."""
        if learned := self._learned:
            learned.rate(track, self.point(track), verdict)

    def point(self, track: Track) -> Floats:
        if (row := self.index.row(track.id)) is not None:
            return self.index.points[row]  # type: ignore[no-any-return]
        if (key := key_of(track)) not in self._beyond_index:
            self._beyond_index[key] = point_of(self._store, self.index, track)
        return self._beyond_index[key]

    def reason(self, track: Track) -> Reason | None:
        learned, key = self._recall(), key_of(track)
        liked = [each for each in (*learned.seeds, *learned.accepted) if key_of(each[0]) != key]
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

    def _recall(self) -> _Learned:
        """Return what has been learned, and make room for it at the cost of idle models."""
        learned = self._learned = self._learned or self._learn()
        if learned.leanings is None:
            ids = self.index.ids
            likings = self._likings[ids[: ids.searchsorted(len(self._likings))]]
            learned.strategy.lean(rows := np.flatnonzero(likings != 0), likings[rows])
            learned.leanings = len(rows)
        with _sizes_lock:
            _sizes.pop(self, None)
            _sizes[self] = learned.size()
            if (excess := sum(_sizes.values()) - STRATEGY_BYTES) > 0:
                for idle in list(_sizes)[:-_ALWAYS_READY]:
                    if excess > 0 and idle._release():
                        excess -= _sizes.pop(idle)
        return learned

    def _release(self) -> bool:
        """Free most of the strategy's memory, unless another thread is using it."""
        if not self._lock.acquire(blocking=False):
            return False
        try:
            if learned := self._learned:
                learned.strategy.release()
                learned.leanings = None
        finally:
            self._lock.release()
        return True

    def _learn(self) -> _Learned:
        index, banned = self.index, self._banned_likes
        learned = _Learned(strategy := self._maker(index, 0))
        depth = None if strategy.depth is None else max(strategy.depth, _ACCEPTED_FOR_REASONS)
        for play in self._history.verdicts(index, depth, strategy.depth_skips, banned):
            if isinstance(play, Omitted):
                strategy.count(*play)
                continue
            # A track that is neither described nor on disk any more has nothing left to teach.
            with suppress(SeedError):
                # A liked track that is banned, even a seed, is a skip.
                verdict = "skipped" if play.track.id in banned else play.verdict
                learned.rate(play.track, self.point(play.track), verdict)
        return learned


_sizes: WeakKeyDictionary[PreferenceModel, int] = WeakKeyDictionary()
"""The bytes that each live model's strategy takes, the one that was used last at the end."""

_sizes_lock = threading.Lock()


def past_likings(store: Store, account: int | None) -> Floats:
    """Return `Opinion.liking` by track id, up to the highest that has any, with 0 for none.

    The cost depends on the size of the library, and not on the number of plays.
    """
    totals, (copies, recordings) = store.plays.totals(account), store.recordings.labels()
    ratings = np.array([] if account else store.ratings.all(), float).reshape(-1, 3)
    rated, stars, elsewhere = ratings[:, 0].astype(np.intp), ratings[:, 1], ratings[:, 2]
    size = max(totals.shape[1], copies.max(initial=0) + 1, rated.max(initial=0) + 1)
    listens, skips = np.pad(totals, [(0, 0), (0, size - totals.shape[1])])

    # All that is known of a recording is gathered at its first copy, and then given to the others.
    _, first, which = np.unique(recordings, return_index=True, return_inverse=True)
    heads, head_of = copies[first], np.arange(size)
    head_of[copies] = heads[which]
    listens[heads], skips[heads] = (np.bincount(which, row[copies]) for row in (listens, skips))
    most = np.zeros(size, np.float32)  # Two programs may have counted the same plays.
    np.maximum.at(most, head_of[rated], elsewhere)
    listens += most
    likings = np.asarray(Opinion(None, listens, skips, None).liking)  # Of all tracks at once.
    has_stars = ~np.isnan(stars)
    newest = dict(zip(head_of[rated[has_stars]].tolist(), stars[has_stars].tolist(), strict=True))
    of_stars = {given: Opinion(given, 0, 0, None).liking for given in set(newest.values())}
    outright = {head: of_stars[given] for head, given in newest.items() if given}
    likings[list(outright)] = list(outright.values())
    likings[copies] = likings[head_of[copies]]
    return likings
