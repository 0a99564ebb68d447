"""The tracks that a radio may still play, and the best of them."""

import time

import numpy as np

from segue.catalog import Catalog
from segue.methods.contract import Floats
from segue.methods.space import Space
from segue.radio.strategies import Strategy
from segue.radio.strategies.contract import Mask
from segue.radio.trail import Trail
from segue.selection import Filters, Selector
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
        self._held = np.zeros(len(space), bool)
        self._held_until = -np.inf
        self.refill()

    def refill(self) -> None:
        """Start over from the trail, since a track that was out may be in again."""
        self._never = set(self._history.never_ids())
        seeds = [step.track for step in self._trail if step.verdict == "seed"]
        self.selector = Selector(self._catalog, self._space, self._filters, seeds)
        for track in self._trail.spent():
            self.selector.note(track)

    def best(self, strategy: Strategy, n: int, without: list[int]) -> list[Track]:
        """Return the best track to play next, then those that could take its place."""
        self._catch_up()
        out = self.selector.excluded.copy()
        out[self._space.rows(without)] = True
        tracks: list[Track] = []
        # What was heard lately is held back only while anything else is left.
        for held in (self._held, np.False_) if self._hold_back else (np.False_,):
            costs = _costs(strategy, out | held)
            while len(tracks) < n and (track := self._pick(costs)):
                tracks.append(track)
                rows = self._space.rows([track.id])
                costs[rows], out[rows] = np.inf, True
            if len(tracks) == n:
                break
        return tracks

    def _pick(self, costs: Floats) -> Track | None:
        """The selector remembers tracks as they were. Since then they may have moved or gone."""
        while picked := self.selector.pick(costs):
            for place in places_of(self._catalog.store.database, [picked.id]):
                if self.selector.admits(track := place.track()):
                    return track
            self.selector.excluded[self._space.rows([picked.id])] = True
        return None

    def _catch_up(self) -> None:
        """Take in what other radios and programs have stored."""
        never = set(self._history.never_ids())
        if self._never - never:
            self.refill()
        self.selector.excluded[self._space.rows(list(never - self._never))] = True
        self._never = never
        if self._hold_back and time.time() > self._held_until:
            heard = self._history.heard_since(time.time() - HOLD_BACK_SECONDS)
            self._held[:] = False
            self._held[self._space.rows(heard)] = True
            self._held_until = time.time() + _RECHECK_SECONDS


def _costs(strategy: Strategy, out: Mask) -> Floats:
    """Return costs that keep the strategy's finer order among its best tracks."""
    best, costs = strategy.ranked(out, _SHORTLIST), strategy.costs()
    costs[out] = np.inf
    costs[best] = np.linspace(-2e37, -1e37, len(best))
    return costs
