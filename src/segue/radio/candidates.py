"""The tracks that a radio may still play, and the best of them.

A station that has run out of new tracks that its listener likes returns to the liked ones.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice

import numpy as np

from segue.collection.index.embedding import EmbeddingIndex, Mask
from segue.errors import SeedError
from segue.names import piece, song
from segue.radio.history import RadioHistory
from segue.selection import works
from segue.selection.filters import Filters
from segue.selection.selector import SEARCH_DEPTH, ArtistSeparation, Keys, Selector
from segue.store import Store
from segue.store.radios import is_marked
from segue.track import Track

HOLD_BACK_SECONDS = 24 * 3600
_RECHECK_SECONDS = 600

REST_SECONDS = 24 * 3600
"""A track may return at the next listen, or after so long if the listen goes on."""

_RESTED_AT_ONCE = 32

_REPLAYS_AFTER_SKIPS = 0, 2, 8, 14
"""How many old tracks follow so many new ones that were skipped in a row."""

Ranking = Callable[[Mask], Iterator[int]]


class Candidates:
    """A radio's selector, kept in step with its history and the bans.

    With `hold_back`, what its listener heard lately comes only when nothing else is left.
    """

    def __init__(
        self,
        store: Store,
        index: EmbeddingIndex,
        filters: Filters,
        history: RadioHistory,
        *,
        hold_back: bool,
    ) -> None:
        self._store, self._index, self._filters, self._history = store, index, filters, history
        self._hold_back, self._recent = hold_back, index.rows([])
        self.refill()

    def refill(self) -> None:
        """Start over from the history, since a track that was out may be in again."""
        self._next_check = -np.inf if self._hold_back else np.inf
        self._banned = set(self._store.plays.banned_ids())
        self.selector = selector = self._new_selector()
        self._for_replays: Selector | None = None
        if (archived := self._history.spent_in_archive()).any():
            self._exclude_archived(archived)
        for track in self._history.spent(selector.separation.gap):
            # A seed from outside the library may have been deleted since.
            with suppress(SeedError):
                selector.note(track)
        for play in self._history.latest(works.MEMORY):
            if play.heard is not None:
                selector.works.note(play.track)

    def best(self, ranking: Ranking, without: list[int]) -> Iterator[Track]:
        """Yield the best track to play next, then those that could take its place."""
        self._catch_up()
        self.selector.refresh(set(without))
        out = self.selector.excluded.copy()
        out[self._index.rows(without)] = True
        recent = self._recent[~out[self._recent]]
        out[recent] = True
        yield from self.selector.choices(ranking(out))
        if len(recent):
            out[:] = True
            out[recent] = False
            yield from self.selector.choices(ranking(out))

    def replays(self, began: float, without: list[int]) -> Iterator[Track]:
        """Yield the liked tracks of earlier listens, longest rested first. Call `best` before."""
        selector = self._for_replays = self._for_replays or self._new_selector()
        selector.separation, selector.works = self.selector.separation, self.selector.works
        selector.ban(list(self._banned))
        selector.refresh(set(without))
        yield from selector.choices(self._rested_rows(rested_before(began)))

    def are_replays_due(self, supposing: tuple[Track, bool] | None) -> bool:
        """Whether so many new tracks have been skipped in a row that the next would be too."""
        if supposing and self._history.is_new(supposing[0]):
            return not supposing[1]
        skipped = replays = 0
        for verdict, is_replay in self._history.backwards():
            replays += is_replay and not skipped
            skipped += not is_replay and verdict == "skipped"
            if replays < _REPLAYS_AFTER_SKIPS[skipped]:
                return True
            if replays == _REPLAYS_AFTER_SKIPS[-1] or (not is_replay and verdict == "accepted"):
                break
        return False

    def _rested_rows(self, before: float) -> Iterator[int]:
        store, history, rested = self._store, self._history, self._history.rested(before)
        while batch := list(islice(rested, _RESTED_AT_ONCE)):
            clustered = set(store.recordings.clustered(batch))
            for track_id in batch:
                ids = [track_id]
                if track_id in clustered:
                    # A copy may have played in its place since, or been skipped.
                    copies = store.tracks.by_ids(ids := store.recordings.with_copies(ids))
                    if any(history.is_resting(copy, before) for copy in copies):
                        continue
                yield from (row for row in map(self._index.row, ids) if row is not None)

    def _exclude_archived(self, is_spent: Mask) -> None:
        store, selector = self._store, self.selector
        selector.separation = _ArchiveSeparation(selector.separation.gap, store, is_spent)
        ids, recordings = store.recordings.labels()
        spent = is_spent.take(ids, mode="clip") & (ids < len(is_spent))
        # Of two spent copies, the second counts as a repeat of the first.
        firsts = ids[spent][np.unique(recordings[spent], return_index=True)[1]]
        copies = np.setdiff1d(ids[np.isin(recordings, recordings[spent])], firsts)
        selector.exclude_ids(np.flatnonzero(is_spent), copies)
        unindexed = is_spent.copy()
        unindexed[self._index.ids[self._index.ids < len(is_spent)]] = False
        for track in store.tracks.by_ids(np.flatnonzero(unindexed).tolist()):
            with suppress(SeedError):
                selector.exclude(track)

    def _new_selector(self) -> Selector:
        return Selector(self._store, self._index, self._filters, self._history.seeds())

    def _catch_up(self) -> None:
        """Take in what other radios and programs have stored."""
        banned = set(self._store.plays.banned_ids())
        if self._banned - banned:
            self.refill()
        self.selector.ban(list(banned - self._banned))
        self._banned = banned
        if time.time() > self._next_check:
            since = time.time() - HOLD_BACK_SECONDS
            heard = self._store.plays.heard_since(since, self._history.account)
            self._recent = self._index.rows(heard)
            self._next_check = time.time() + _RECHECK_SECONDS


def rested_before(began: float) -> float:
    """Return the time before which a track must have last played, to return in a listen."""
    return max(began, time.time() - REST_SECONDS)


class _ArchiveSeparation(ArtistSeparation):
    """Artist separation that also knows the pieces in an archive, by searching for each."""

    def __init__(self, gap: int, store: Store, is_spent: Mask) -> None:
        super().__init__(gap)
        self._has_played = lru_cache(2 * SEARCH_DEPTH)(partial(_has_played, store, is_spent))

    def shortfall(self, track: Track, keys: Keys) -> int:
        if (early := super().shortfall(track, keys)) or not (self.gap and (name := piece(track))):
            return early
        return int(self._has_played(name, song(track), track.id))


def _has_played(store: Store, is_spent: Mask, name: str, words: str, track_id: int) -> bool:
    """Whether a spent track is the piece of this name: the track itself, or one with its words."""

    def any_is(track_ids: list[int]) -> bool:
        spent = [each for each in track_ids if is_marked(is_spent, each)]
        return bool(spent) and name in map(piece, store.tracks.by_ids(spent))

    return any_is([track_id]) or any_is(store.search.track_ids(words, limit=-1))
