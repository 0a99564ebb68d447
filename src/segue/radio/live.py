"""The radio that players drive."""

import threading
import time
from collections import deque
from typing import NamedTuple

import numpy as np

from segue.catalog import Catalog
from segue.catalog.seeds import resolve
from segue.errors import NotAnalysedError
from segue.methods.space import Space
from segue.radio.pool import Pool
from segue.radio.settings import Settings
from segue.radio.strategies import strategy_named
from segue.radio.taste import Reason, Taste
from segue.radio.trail import PINNED, Step, Trail
from segue.store.history import Verdict
from segue.track import Seed, Track

UNDO_DEPTH = 100

# Taking in new tracks costs in proportion to the library, so a larger one is looked at less often.
_SECONDS_A_TRACK = 0.005


class _Change(NamedTuple):
    before: Step | None
    after: Step
    barred: bool = False


class Radio:
    """An endless sequence of tracks that learns from verdicts. Safe to share between threads.

    `Library.radio` makes one.
    """

    def __init__(
        self, catalog: Catalog, space: Space, settings: Settings, trail: Trail, *, hold_back: bool
    ) -> None:
        self.settings = settings
        self._catalog, self._trail, self._hold_back = catalog, trail, hold_back
        self._began = time.time()
        self._lock = threading.RLock()
        self._passed_over: set[int] = set()
        self._changes = deque(
            (
                _Change(Step(step.track, step.time), step)
                for step in trail.judged()
                if step.verdict not in PINNED and step.time >= trail.rewound
            ),
            maxlen=UNDO_DEPTH,
        )
        self._enter(space)

    def next(self) -> Track | None:
        """Return the next track, now counted as played, or None if nothing is left."""
        with self._lock:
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
        with self._lock:
            if time.monotonic() > self._next_look:
                self._follow_library(used_up=False)
            tracks = self._best(n, supposing)
            if not tracks and self._follow_library(used_up=True):
                tracks = self._best(n, supposing)
            return tracks

    def why(self, track: Seed) -> Reason | None:
        """Return which accepted track this one is closest to, or None if there is no other."""
        with self._lock:
            return self._taste.reason(self._resolve(track))

    def shortage(self) -> str:
        """Return a sentence on why nothing is left."""
        with self._lock:
            return self._pool.selector.shortage()

    def trail(self) -> list[Step]:
        """Return the seeds and all that has played, in order, with the verdicts."""
        with self._lock:
            return list(self._trail)

    def verdict(self, track: Track) -> Verdict | None:
        with self._lock:
            step = self._trail.find(track)
            return step.verdict if step else None

    def play(self, track: Seed) -> None:
        """Count a track as played, with no verdict."""
        with self._lock:
            if not self._trail.find(track := self._resolve(track)):
                self._trail.record(track, None)
                self._pool.selector.note(track)

    def pass_over(self, *track_ids: int) -> None:
        """Leave out tracks that cannot be played. One just begun no longer counts as played."""
        with self._lock:
            last = self._trail.last()
            if last and not last.verdict and last.track.id in track_ids and last.time > self._began:
                self._trail.remove(last)
            self._passed_over.update(track_ids)

    def accept(self, track: Seed) -> None:
        """The listener heard this track out."""
        self._judge(track, "accepted")

    def skip(self, track: Seed) -> None:
        """The listener left this track early. A seed stays a seed."""
        self._judge(track, "skipped")

    def more_like(self, track: Seed) -> None:
        """Make a track one of the seeds."""
        self._judge(track, "seed")

    def less_like(self, track: Seed) -> None:
        """Stay away from a track's sound."""
        self._judge(track, "unlike")

    def never(self, track: Seed) -> None:
        """Skip a track, and bar it from every radio and playlist of the library."""
        with self._lock:
            self.skip(track := self._resolve(track))
            barred = self._catalog.store.history.set_never(track.id, True)
            self._changes[-1] = self._changes[-1]._replace(barred=barred)

    def undo(self) -> Track | None:
        """Take back the last verdict and return its track, or None if there is none.

        A track that has begun since, and has no verdict, may come again.
        """
        with self._lock:
            if not self._changes:
                return None
            before, after, barred = self._changes[-1]
            if barred:
                self._catalog.store.history.set_never(after.track.id, False)
            last = self._trail.last()
            if last and not last.verdict and last.time > (after.judged or 0):
                self._trail.remove(last)
            if before:
                self._trail.put(before)
            else:
                self._trail.remove(after)
            self._changes.pop()
            self._taste.relearn(self._trail.judged())
            self._pool.refill()
            return after.track

    def _judge(self, seed: Seed, verdict: Verdict) -> None:
        with self._lock:
            track = self._resolve(seed)
            self._taste.point(track)  # If it cannot be analysed, fail before anything is stored.
            before = self._trail.find(track)
            if before and (
                before.verdict == verdict or (before.verdict in PINNED and verdict not in PINNED)
            ):
                self._changes.append(_Change(before, before))
                return
            self._changes.append(_Change(before, self._trail.record(track, verdict)))
            if not before:
                self._pool.selector.note(track)
            if before and before.verdict:
                self._taste.relearn(self._trail.judged())
            else:
                self._taste.rate(track, verdict)
            if verdict == "seed" and self.settings.filters.stay_in_genre:
                self._pool.refill()

    def _resolve(self, seed: Seed) -> Track:
        return resolve(self._catalog.store, seed)

    def _best(self, n: int, supposing: tuple[Track, bool] | None) -> list[Track]:
        strategy, passed_over = self._taste.strategy, list(self._passed_over)
        if not supposing or self.verdict(supposing[0]):
            return self._pool.best(strategy, n, passed_over)
        with strategy.supposing(self._taste.point(supposing[0]), supposing[1]) as supposed:
            return self._pool.best(supposed, n, passed_over)

    def _follow_library(self, *, used_up: bool) -> bool:
        """Take in what scans have found, and return whether there was anything.

        A new fit would change what the verdicts mean. It is taken only in place of one that was
        made early in a scan, or when nothing else is left to play.
        """
        old = self._taste.space
        self._next_look = time.monotonic() + _SECONDS_A_TRACK * len(old)
        try:
            new = self._catalog.space(self.settings.method)
        except NotAnalysedError:
            return False
        if new is old or not (used_up or len(new) >= 2 * len(old) or _same_fit(old, new)):
            return False
        self._enter(new)
        return True

    def _enter(self, space: Space) -> None:
        settings = self.settings
        taste = Taste(self._catalog, space, strategy_named(settings.strategy))
        taste.relearn(self._trail.judged())
        self._pool = Pool(
            self._catalog, space, settings.filters, self._trail, hold_back=self._hold_back
        )
        self._taste = taste
        self._next_look = time.monotonic() + _SECONDS_A_TRACK * len(space)


def _same_fit(old: Space, new: Space) -> bool:
    return old.fit.keys() == new.fit.keys() and all(
        np.array_equal(old.fit[name], new.fit[name]) for name in old.fit
    )
