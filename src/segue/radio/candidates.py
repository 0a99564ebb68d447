"""The tracks that a radio may still play, and the best of them."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from segue.collection.index.embedding import EmbeddingIndex, Mask
from segue.errors import SeedError
from segue.radio.history import SessionHistory
from segue.selection import works
from segue.selection.filters import Filters
from segue.selection.selector import Selector
from segue.store import Store
from segue.track import Track

# A station that has run out of new tracks that its listener likes returns to the liked ones.

REST_SECONDS = 24 * 3600
"""A track may return at the next listen, or after so long if the listen goes on."""

_AFTER_SKIPS = 0, 2, 8, 14
"""How many old tracks follow so many new ones that were skipped in a row."""


def rested_before(began: float) -> float:
    return max(began, time.time() - REST_SECONDS)


def are_due(history: SessionHistory, supposing: tuple[Track, bool] | None) -> bool:
    """Whether so many new tracks have been skipped that the next would be too."""
    skipped, since = history.new_tracks_skipped()
    if supposing and history.is_new(supposing[0]):
        skipped, since = (0 if supposing[1] else skipped + 1), 0
    return since < _AFTER_SKIPS[min(skipped, len(_AFTER_SKIPS) - 1)]


def replays(selector: Selector, history: SessionHistory, began: float) -> Iterator[Track]:
    """Yield the liked tracks that may play, the longest rested first."""
    rested = history.rested(rested_before(began))
    # A copy may have played in its place since, or been skipped.
    others = {track.id for track in history.spent()} - {track.id for track in rested}
    out = set(selector.rows_with_copies(others).tolist())
    rows = (row for track in rested for row in selector.rows_with_copies([track.id]).tolist())
    return selector.choices(row for row in rows if row not in out)


# The tracks that a radio may still play, and the best of them.

HOLD_BACK_SECONDS = 24 * 3600
_RECHECK_SECONDS = 600

Ranking = Callable[[Mask], Iterator[int]]


class Candidates:
    """With `hold_back`, what its listener heard lately comes only when nothing else is left."""

    def __init__(
        self,
        store: Store,
        index: EmbeddingIndex,
        filters: Filters,
        history: SessionHistory,
        *,
        hold_back: bool,
    ) -> None:
        self._store, self._index, self._filters, self._history = store, index, filters, history
        self._hold_back, self._held = hold_back, index.rows([])
        self.refill()

    def refill(self) -> None:
        """Start over from the history, since a track that was out may be in again."""
        self._held_until = -np.inf if self._hold_back else np.inf
        self._banned = set(self._store.plays.banned_ids())
        self.selector = self._new_selector()
        self._for_replays: Selector | None = None
        for track in self._history.spent():
            # A seed from outside the library may have been deleted since.
            with suppress(SeedError):
                self.selector.note(track)
        for play in self._history.latest(works.MEMORY):
            if play.heard is not None:
                self.selector.works.note(play.track)

    def best(self, ranking: Ranking, without: list[int]) -> Iterator[Track]:
        """Yield the best track to play next, then those that could take its place."""
        self._catch_up()
        self.selector.refresh(set(without))
        out = self.selector.excluded.copy()
        out[self._index.rows(without)] = True
        held = self._held[~out[self._held]]
        out[held] = True
        yield from self.selector.choices(ranking(out))
        if len(held):
            out[:] = True
            out[held] = False
            yield from self.selector.choices(ranking(out))

    def replays(self, began: float, without: list[int]) -> Iterator[Track]:
        """Yield the liked tracks of earlier listens. Call `best` first."""
        selector = self._for_replays = self._for_replays or self._new_selector()
        selector.separation, selector.works = self.selector.separation, self.selector.works
        selector.ban(list(self._banned))
        selector.refresh(set(without))
        yield from replays(selector, self._history, began)

    def _new_selector(self) -> Selector:
        seeds = [play.track for play in self._history if play.verdict == "seed"]
        return Selector(self._store, self._index, self._filters, seeds)

    def _catch_up(self) -> None:
        """Take in what other radios and programs have stored."""
        banned = set(self._store.plays.banned_ids())
        if self._banned - banned:
            self.refill()
        self.selector.ban(list(banned - self._banned))
        self._banned = banned
        if time.time() > self._held_until:
            since = time.time() - HOLD_BACK_SECONDS
            heard = self._store.plays.heard_since(since, self._history.account)
            self._held = self._index.rows(heard)
            self._held_until = time.time() + _RECHECK_SECONDS
