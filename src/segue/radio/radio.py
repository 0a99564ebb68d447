"""The radio: from verdicts to the next track."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from segue.collection.index.cache import IndexCache
from segue.collection.index.embedding import EmbeddingIndex, Mask, ranking
from segue.errors import NotAnalysedError
from segue.radio.candidates import Candidates, are_due, rested_before
from segue.radio.history import LIKED, Play, SessionHistory
from segue.radio.preferences import PreferenceModel, Reason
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
        history: SessionHistory,
        *,
        hold_back: bool,
    ) -> None:
        self._indexes, self._store = indexes, indexes.store
        self._request, self._history, self._hold_back = request, history, hold_back
        self._began = time.time()
        self._lock = threading.RLock()
        self._passed_over: set[int] = set()
        own = {play.track.id for play in history}  # What it learns itself is not counted twice.
        opinions = self._store.ratings.opinions(history.account) if hold_back else {}
        self._past = {i: each.liking for i, each in opinions.items() if i not in own}
        for track_id in self._past.keys() & self._store.plays.banned_ids():
            self._past[track_id] = min(0, self._past[track_id])
        self._enter(index)

    def locked(self) -> AbstractContextManager[object]:
        """Keep other threads out, so that several calls are one step."""
        return self._lock

    def next(self) -> Track | None:
        """Return the next track, now counted as played, or None if nothing is left."""
        with self.locked():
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
        with self.locked():
            self._follow_bans()
            if time.monotonic() > self._next_look:
                self._follow_library(at_any_cost=False)
            tracks = self._best(n, supposing)
            if not tracks and self._follow_library(at_any_cost=True):
                tracks = self._best(n, supposing)
            return tracks

    def why(self, track: Seed) -> Reason | None:
        """Return which accepted track this one is closest to, or None if there is no other."""
        with self.locked():
            self._follow_bans()
            return self._preferences.reason(self._resolve(track))

    def shortage(self) -> str:
        """Return a sentence on why nothing is left."""
        with self.locked():
            return self._candidates.selector.shortage()

    def batch(
        self, n: int, queued: Iterable[Track] = (), without: Iterable[int] = ()
    ) -> list[Track]:
        """Return up to `n` tracks to play in a row after those `queued`, and change nothing.

        Unlike `choices`, they are kept apart from one another. `without` are ids to leave out.
        """
        with self.locked():
            self.peek()  # It takes in what has changed.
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

    def trail(self) -> list[Play]:
        """Return the seeds and all that has played, in order, with the verdicts."""
        with self.locked():
            return list(self._history)

    def verdict(self, track: Track) -> Verdict | None:
        with self.locked():
            play = self._history.find(track)
            return play.verdict if play else None

    def play(self, track: Seed) -> None:
        """Count a track as played, with no verdict."""
        with self._changing():
            self._history.reopen(track := self._resolve(track), rested_before(self._began))
            before = self._history.find(track)
            self._history.record(track, None, heard=0)
            self._candidates.selector.works.note(track)
            if not before:
                self._candidates.selector.note(track)
            elif before.verdict == "seed" and before.heard is None:
                self._candidates.selector.separation.note(track)  # The others are not playing.

    def pass_over(self, *track_ids: int) -> None:
        """Leave out tracks that cannot be played. One just begun no longer counts as played."""
        with self.locked():
            last = self._history.last()
            begun = last and not (last.verdict or last.heard) and last.time > self._began
            if last and begun and last.track.id in track_ids:
                self._history.remove(last)
            self._passed_over.update(track_ids)

    def refresh(self, without: Iterable[int] = ()) -> None:
        """Take in all that scans have found now, and pass over only these tracks."""
        with self.locked():
            self._passed_over = set(without)
            self._follow_library(at_any_cost=True)

    def accept(self, track: Seed) -> None:
        """The listener heard this track out."""
        self._judge(self._resolve(track), "accepted")

    def skip(self, track: Seed) -> None:
        """The listener left this track early. A seed stays a seed."""
        self._judge(self._resolve(track), "skipped")

    def more_like(self, track: Seed) -> None:
        """Make a track one of the seeds."""
        self._judge(self._resolve(track), "seed")

    def less_like(self, track: Seed) -> None:
        """Stay away from a track's sound."""
        self._judge(self._resolve(track), "unlike")

    def never(self, track: Seed) -> None:
        """Skip a track, and ban it from every radio and playlist of the library."""
        with self._changing():
            self.skip(track := self._resolve(track))
            self._history.amend(banned=self._store.plays.set_banned(track.id, True))

    def undo(self) -> Track | None:
        """Take back the last verdict and return its track, or None if there is none.

        A track that has begun since, and has no verdict, may come again.
        """
        with self._changing():
            return self._undo(self._history.last()) if self._history.changes else None

    def _changing(self) -> AbstractContextManager[object]:
        """Changes that a session stores in one transaction are made inside this."""
        return self.locked()

    def _undo(self, begun: Play | None) -> Track:
        if (change := self._history.changes[-1]).banned:
            self._store.plays.set_banned(change.track.id, False)
        self._history.undo(begun)
        self._preferences.relearn(self._lessons())
        self._candidates.refill()
        return change.track

    def _judge(self, track: Track, verdict: Verdict | None, heard: float | None = None) -> None:
        with self.locked():
            self._preferences.point(track)  # If it cannot be analysed, nothing is stored.
            if verdict in (
                "accepted",
                "skipped",
            ):  # It is on a replay, and not on the earlier play.
                self._history.reopen(track, rested_before(self._began))
            before = self._history.find(track)
            play = self._history.judge(track, verdict, heard)
            if not before:
                self._candidates.selector.note(track)
            if play.verdict == (earlier := before and before.verdict):
                return
            if earlier:
                self._preferences.relearn(self._lessons())
            else:
                self._preferences.rate(track, verdict)
            if verdict == "seed" and self._request.filters.stay_in_genre:
                self._candidates.refill()

    def _lessons(self) -> list[Play]:
        """Return the verdicts to learn. A liked track that is banned, even a seed, is a skip."""
        self._disowned = banned = self._banned_likes()
        return [
            replace(play, verdict="skipped") if play.track.id in banned else play
            for play in self._history.judged()
        ]

    def _banned_likes(self) -> set[int]:
        banned = set(self._store.plays.banned_ids())
        return banned and banned & {p.track.id for p in self._history if p.verdict in LIKED}

    def _follow_bans(self) -> bool:
        """Learn afresh if a liked track has been banned or allowed. Return whether one was."""
        if changed := self._banned_likes() != self._disowned:
            self._preferences.relearn(self._lessons())
        return changed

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
        oldest = next(iter(self._history), None)
        if not (oldest and oldest.time < rested_before(self._began) and self._history.is_station()):
            return chain(first, new)
        old = self._candidates.replays(self._began, without)
        row = self._index.row(first[0].id) if first else None
        if (row is not None and strategy.expects_skip(row)) or are_due(self._history, supposing):
            return chain(old, first, new)
        return chain(first, new, old)

    def _by_chance(self, excluded: Mask) -> Iterator[int]:
        """Until something is liked, any track may play but those near what was skipped."""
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
        self._enter(new)
        return True

    def _enter(self, index: EmbeddingIndex) -> None:
        store, request, history = self._store, self._request, self._history
        weighted = index.weighted(request.weights)
        preferences = PreferenceModel(store, weighted, strategy_named(request.strategy), self._past)
        preferences.relearn(self._lessons())
        self._candidates = Candidates(
            store, weighted, request.filters, history, hold_back=self._hold_back
        )
        self._index, self._preferences = index, preferences
        self._next_look = time.monotonic() + _SECONDS_A_TRACK * len(index)


def _same_fit(old: EmbeddingIndex, new: EmbeddingIndex) -> bool:
    return old.fit.keys() == new.fit.keys() and all(
        np.array_equal(old.fit[name], new.fit[name]) for name in old.fit
    )
