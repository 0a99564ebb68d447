"""The tracks that a radio may still play, and the best of them."""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from segue.catalog import Catalog
from segue.errors import SeedError
from segue.methods.space import Space
from segue.radio.strategies import Strategy
from segue.radio.strategies.contract import Mask
from segue.radio.trail import Trail
from segue.selection import Filters, Selector
from segue.selection.spacing import ties
from segue.store.candidates import places_of
from segue.track import Track

HOLD_BACK_SECONDS = 24 * 3600
_RECHECK_SECONDS = 600
_SHORTLIST = 24


class Pool:
    def __init__(
        self, catalog: Catalog, space: Space, filters: Filters, trail: Trail, *, hold_back: bool
    ) -> None:
        self._catalog, self._space, self._filters, self._trail = catalog, space, filters, trail
        self._history, self._hold_back = catalog.store.history, hold_back
        self._held = space.rows([])
        self._held_until = -np.inf
        self.refill()

    def refill(self) -> None:
        """Start over from the trail, since a track that was out may be in again."""
        self._never = set(self._history.never_ids())
        seeds = [step.track for step in self._trail if step.verdict == "seed"]
        self.selector = Selector(self._catalog, self._space, self._filters, seeds)
        for track in self._trail.spent():
            # A seed from outside the library may have been deleted since.
            with suppress(SeedError):
                self.selector.note(track)

    def best(self, strategy: Strategy, n: int, without: list[int]) -> list[Track]:
        """Return the best track to play next, then those that could take its place."""
        self._catch_up()
        tracks: list[Track] = []
        # What was heard lately is held back only while anything else is left.
        for held in (self._held, self._held[:0]):
            out = self.selector.excluded.copy()
            out[held] = out[self._space.rows([*without, *(track.id for track in tracks)])] = True
            tracks += islice(self._ranked(strategy, out), n - len(tracks))
            if len(tracks) == n:
                break
        return tracks

    def _ranked(self, strategy: Strategy, out: Mask) -> Iterator[Track]:
        best, selector = strategy.ranked(out, _SHORTLIST), self.selector
        # The very best is mostly fit to play, which saves a second pass over the whole library.
        track = self._as_it_is_now(int(self._space.ids[best[0]])) if len(best) else None
        if track and not selector.spacing.crowding(track, ties(track)):
            yield track
            out[best[0]] = True
        # Among its best tracks, a strategy's order is finer than its costs.
        costs = strategy.costs()
        costs[best] = np.linspace(-2e37, -1e37, len(best))
        costs[out] = np.inf
        while picked := selector.pick(costs):
            rows = self._space.rows([picked.id])
            costs[rows] = np.inf
            if track := self._as_it_is_now(picked.id):
                yield track
            else:
                selector.excluded[rows] = True

    def _as_it_is_now(self, track_id: int) -> Track | None:
        """The selector remembers tracks as they were. Since then they may have moved or gone."""
        places = places_of(self._catalog.store.database, [track_id])
        return next(filter(self.selector.allows, (place.track() for place in places)), None)

    def _catch_up(self) -> None:
        """Take in what other radios and programs have stored."""
        never = set(self._history.never_ids())
        if self._never - never:
            self.refill()
        self.selector.ban(list(never - self._never))
        self._never = never
        if self._hold_back and time.time() > self._held_until:
            heard = self._history.heard_since(time.time() - HOLD_BACK_SECONDS)
            self._held = self._space.rows(heard)
            self._held_until = time.time() + _RECHECK_SECONDS
