"""The radio: from verdicts to the next track."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

import numpy as np

from segue.analysis.methods import Floats
from segue.collection.index.cache import IndexCache
from segue.collection.index.embedding import EmbeddingIndex, Mask, ranking
from segue.errors import NotAnalysedError
from segue.radio.candidates import Candidates, rested_before
from segue.radio.history import UNDO_DEPTH, Change, Play, RadioHistory
from segue.radio.preferences import PreferenceModel, Reason, past_likings
from segue.radio.strategies import Strategy, strategy_named
from segue.selection.request import Request
from segue.selection.seeds import resolve_track
from segue.store.plays import Verdict
from segue.track import Seed, Track

# Taking in new tracks costs in proportion to the library, so a larger one is looked at less often.
_SECONDS_A_TRACK = 0.005

_SKIPS_AVOIDED = 8
_NEAR_SHARE = 0.2


class Radio:
    """An endless sequence of tracks that learns from verdicts. Safe to share between threads.

    `Library.radio` makes one.
    """

    def __init__(
        self,
        indexes: IndexCache,
        index: EmbeddingIndex,
        request: Request,
        history: RadioHistory,
        *,
        hold_back: bool,
    ) -> None:
        self._indexes, self._store = indexes, indexes.store
        self._request, self._history, self._hold_back = request, history, hold_back
        self._began = time.time()
        self.lock = threading.RLock()
        """Hold this to keep other threads out, so that several calls are one step."""

        self._passed_over: set[int] = set()
        self._changes = deque(self._earlier_changes(), UNDO_DEPTH)
        self._deferred: list[Callable[[], None]] = []
        self._likings = self._past_likings() if hold_back else np.zeros(0, np.float32)
        self._use_index(index)

    def next(self) -> Track | None:
        """Return the next track, now counted as played, or None if nothing is left."""
        with self.lock:
            if track := self.peek():
                self.play(track)
            return track

    def peek(self) -> Track | None:
        """Return what `next` would, and change nothing."""
        return next(iter(self.choices(1)), None)

    def choices(self, n: int, supposing: tuple[Track, bool] | None = None) -> list[Track]:
        """Return the next track, then those that could take its place: up to `n` in all.

        `supposing` names a track with no verdict yet, and whether to reckon with a yes or a skip.
        """
        with self.lock:
            if self._history.is_archive_rewound():
                self._reload()
            self._follow_bans()
            if time.monotonic() > self._next_look:
                self._follow_library(at_any_cost=False)
            tracks = self._best(n, supposing)
            if not tracks and self._follow_library(at_any_cost=True):
                tracks = self._best(n, supposing)
            return tracks

    def why(self, track: Seed) -> Reason | None:
        """Return which accepted track this one is closest to, or None if there is no other."""
        with self.lock:
            self._follow_bans()
            return self._preferences.reason(self._resolve(track))

    def shortage(self) -> str:
        """Return a sentence on why nothing is left."""
        with self.lock:
            return self._candidates.selector.shortage()

    def batch(
        self, n: int, queued: Iterable[Track] = (), without: Iterable[int] = ()
    ) -> list[Track]:
        """Return up to `n` tracks to play in a row after those `queued`, and change nothing.

        Unlike `choices`, they are kept apart from one another. `without` are ids to leave out.
        """
        with self.lock:
            self.peek()  # To take in what has changed.
            store, preferences, filters = self._store, self._preferences, self._request.filters
            index, history = preferences.index, self._history
            ahead = Candidates(store, index, filters, history, hold_back=self._hold_back)
            ahead.selector.excluded[ahead.selector.rows_with_copies(without)] = True
            rank = preferences.strategy.ranking if preferences.likes_anything else self._by_chance
            for track in queued:
                ahead.selector.note(track)
            tracks: list[Track] = []
            while len(tracks) < n and (best := next(ahead.best(rank, [*self._passed_over]), None)):
                ahead.selector.note(best)
                ahead.selector.works.note(best)
                tracks.append(best)
            return tracks

    def trail(self, last: int | None = None) -> list[Play]:
        """Return the seeds and all that has played, in order, or only the `last` few."""
        with self.lock:
            return self._history.latest(last)

    def verdict(self, track: Track) -> Verdict | None:
        """Return the verdict on the play that keeps a track from playing again."""
        with self.lock:
            play = self._history.find(track)
            return play.verdict if play else None

    def play(self, track: Seed) -> None:
        """Count a track as played, with no verdict."""
        with self.lock:
            self._begin(self._resolve(track))
            self.settle()

    def pass_over(self, *track_ids: int) -> None:
        """Leave out tracks that cannot be played. One just begun no longer counts as played."""
        with self.lock:
            last = self._history.last()
            begun = last and not (last.verdict or last.heard) and last.time > self._began
            if last and begun and last.track.id in track_ids:
                self._history.remove(last)
            self._passed_over.update(track_ids)

    def refresh(self, without: Iterable[int] = ()) -> None:
        """Take in all that scans have found now, and pass over only these tracks."""
        with self.lock:
            self._passed_over = set(without)
            self._follow_library(at_any_cost=True)

    def accept(self, track: Seed) -> None:
        """Learn that the listener heard a track out."""
        self._step(self._resolve(track), "accepted")

    def skip(self, track: Seed) -> None:
        """Learn that the listener left a track early. A seed stays a seed."""
        self._step(self._resolve(track), "skipped")

    def more_like(self, track: Seed) -> None:
        """Make a track one of the seeds."""
        self._step(self._resolve(track), "seed")

    def less_like(self, track: Seed) -> None:
        """Stay away from a track's sound."""
        self._step(self._resolve(track), "unlike")

    def never(self, track: Seed) -> None:
        """Skip a track, and ban it from every radio and playlist of the library."""
        self._step(self._resolve(track), "skipped", ban=True)

    def undo(self) -> Track | None:
        """Take back the last verdict and return its track, or None if there is none.

        A track that has begun since, and has no verdict, may come again.
        """
        with self.lock:
            if not self._changes:
                return None
            if (change := self._changes.pop()).banned:
                self._store.plays.set_banned(change.track.id, False)
            self._take_back(change, self._history.last())
            self.settle()
            return change.track

    def settle(self) -> None:
        """Do the slow part of the latest changes, which a session keeps out of its transaction."""
        deferred, self._deferred = self._deferred, []
        for work in deferred:
            work()

    def _step(self, track: Track, verdict: Verdict, *, ban: bool = False) -> None:
        with self.lock:
            self._preferences.point(track)  # If it cannot be analysed, nothing is stored.
            change = self._judge(track, verdict)
            self.settle()
            banned = ban and self._store.plays.set_banned(track.id, True)
            self._changes.append(change._replace(banned=banned))

    def _earlier_changes(self) -> list[Change]:
        return self._history.last_changes()

    def _begin(self, track: Track) -> None:
        history, selector = self._history, self._candidates.selector
        history.reopen(track, rested_before(self._began))
        before = history.find(track)
        history.record(track, None, heard=0)
        selector.works.note(track)
        if not before:
            self._deferred.append(lambda: selector.note(track))
        elif before.verdict == "seed" and before.heard is None:
            # Of all the seeds, this one is playing.
            self._deferred.append(lambda: selector.separation.note(track))

    def _judge(self, track: Track, verdict: Verdict | None, heard: float | None = None) -> Change:
        if verdict in ("accepted", "skipped"):  # These judge a replay, not the earlier play.
            self._history.reopen(track, rested_before(self._began))
        change = self._history.judge(track, verdict, heard)
        if not change.before:
            self._deferred.append(lambda: self._candidates.selector.note(track))
        if change.verdict != (earlier := change.before and change.before.verdict):
            if earlier:
                self._preferences.relearn()
            else:
                self._preferences.rate(track, verdict)
            if verdict == "seed" and self._request.filters.stay_in_genre:
                self._deferred.append(self._candidates.refill)
        return change

    def _take_back(self, change: Change, begun: Play | None) -> None:
        self._history.undo(change, begun)
        self._preferences.relearn()
        self._deferred.append(self._candidates.refill)

    def _follow_bans(self) -> bool:
        return self._preferences.follow_bans()

    def _past_likings(self) -> Floats:
        likings = past_likings(self._store, self._history.account)
        banned = np.array(self._store.plays.banned_ids(), np.intp)
        np.minimum.at(likings, banned[banned < len(likings)], 0)
        own = self._history.played_ids()  # What the radio learns itself is not counted twice.
        likings[own[own < len(likings)]] = 0
        return likings

    def _resolve(self, seed: Seed) -> Track:
        return resolve_track(self._store, seed)

    def _best(self, n: int, supposing: tuple[Track, bool] | None) -> list[Track]:
        strategy = self._preferences.strategy
        if not supposing or self.verdict(supposing[0]):
            return list(islice(self._choices(strategy, None), n))
        with strategy.supposing(self._preferences.point(supposing[0]), supposing[1]) as supposed:
            return list(islice(self._choices(supposed, supposing), n))

    def _choices(self, strategy: Strategy, supposing: tuple[Track, bool] | None) -> Iterator[Track]:
        without = list(self._passed_over)
        has_a_lead = self._preferences.likes_anything or (supposing and supposing[1])
        new = self._candidates.best(strategy.ranking if has_a_lead else self._by_chance, without)
        first = list(islice(new, 1))
        oldest = self._history.first_time()
        if not (oldest and oldest < rested_before(self._began) and self._history.is_station()):
            return chain(first, new)
        old = self._candidates.replays(self._began, without)
        row = self._index.row(first[0].id) if first else None
        expects_skip = row is not None and strategy.expects_skip(row)
        if expects_skip or self._candidates.are_replays_due(supposing):
            return chain(old, first, new)
        return chain(first, new, old)

    def _by_chance(self, excluded: Mask) -> Iterator[int]:
        """Rank at random, for a radio that likes nothing yet, with what is near a skip last."""
        costs = np.random.default_rng(self._request.random_seed or 0).random(
            len(excluded), np.float32
        )
        for play in self._history.latest(_SKIPS_AVOIDED):
            if play.verdict:
                distances = self._index.distances(self._preferences.point(play.track))
                costs += distances < np.quantile(distances, _NEAR_SHARE)
        return ranking(costs, excluded)

    def _follow_library(self, *, at_any_cost: bool) -> bool:
        """Take in what scans have found, and return whether there was anything.

        A new fit would change what the verdicts mean. It is taken only in place of one that was
        made early in a scan or whose descriptions are gone, or when nothing else is left to play.
        """
        old = self._index
        self._next_look = time.monotonic() + _SECONDS_A_TRACK * len(old)
        try:
            new = self._indexes.get(self._request.method)
        except NotAnalysedError:
            return False
        outgrown = at_any_cost or len(new) >= 2 * len(old) or new.descriptors != old.descriptors
        if new is old or not (outgrown or _same_fit(old, new)):
            return False
        self._use_index(new)
        return True

    def _reload(self) -> None:
        """Start over from the stored plays."""
        self._deferred.clear()
        self._history.reload()
        self._use_index(self._index)

    def _use_index(self, index: EmbeddingIndex) -> None:
        store, request, history = self._store, self._request, self._history
        weighted, maker = index.weighted(request.weights), strategy_named(request.strategy)
        preferences = PreferenceModel(store, weighted, maker, history, self._likings, self.lock)
        self._candidates = Candidates(
            store, weighted, request.filters, history, hold_back=self._hold_back
        )
        self._index, self._preferences = index, preferences
        self._next_look = time.monotonic() + _SECONDS_A_TRACK * len(index)


def _same_fit(old: EmbeddingIndex, new: EmbeddingIndex) -> bool:
    return old.fit.keys() == new.fit.keys() and all(
        np.array_equal(old.fit[name], new.fit[name]) for name in old.fit
    )
