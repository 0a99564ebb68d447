"""What every track of a playlist, path or radio must pass."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import islice
from typing import NamedTuple

import numpy as np

from segue.index.embedding import EmbeddingIndex
from segue.selection.copies import MEMORY, Copies
from segue.selection.filters import Filters
from segue.selection.rules import load_rules
from segue.selection.separation import ArtistSeparation, Keys, separation_keys
from segue.selection.track_filter import TrackFilter
from segue.store import Store
from segue.track import Track

SEARCH_DEPTH = 1000
"""How far down a ranking to look for another artist before the separation is relaxed."""

_JUDGED_SINGLY = 500
"""After so many refusals, a pass over the whole library is the cheaper way to filter."""

_LARGEST_BATCH = 32
_MOST_CACHED = 10_000


class Candidate(NamedTuple):
    track: Track
    keys: Keys


class Selector:
    """It serves one index and one thread. For a new index, make another and note what has played.

    `seeds` tell it which genres to stay in, and which kinds not to keep apart. They are not noted
    as played. It knows the copies of the last `memory` tracks that were.
    """

    def __init__(
        self,
        store: Store,
        index: EmbeddingIndex,
        filters: Filters,
        seeds: Sequence[Track] = (),
        memory: int = MEMORY,
    ) -> None:
        self._store, self.index = store, index
        rules = load_rules(store, filters.rules)
        gap = rules.spacing if filters.spacing is None else filters.spacing
        self.separation = ArtistSeparation(gap)
        self.excluded = np.zeros(len(index), bool)
        """The rows known to be out: missing, banned, filtered, played, or copies of those.

        Filters and copies are found out as tracks come up. The caller may set more rows.
        """
        self.excluded[index.missing] = True
        self._filter = TrackFilter(store, index, filters, rules, seeds)
        self._copies = None if filters.keep_copies else Copies(store, index, memory)
        self._banned = None if filters.keep_copies else Copies(store, index)
        self.ban(store.plays.banned_ids())
        self._cache: dict[int, Candidate] = {}
        self._refused = self._copies_found = 0
        self._shortlists = self._filter.shortlists()

    def choices(self, ranking: Iterable[int]) -> Iterator[Track]:
        """Yield the best track to come next, then those that could take its place.

        That is the order of the ranked rows, but a track that would come too soon after its artist
        or album gives way. Nothing is noted as played.
        """
        waiting: list[tuple[int, int, Track]] = []
        candidates = enumerate(self.candidates(ranking))
        while True:
            for rank, (track, keys) in candidates:
                heappush(waiting, (self.separation.shortfall(track, keys), rank, track))
                if not waiting[0][0] or len(waiting) > SEARCH_DEPTH:
                    break
            if not waiting:
                return
            if not self.is_copy(track := heappop(waiting)[2]):
                yield track

    def candidates(self, ranking: Iterable[int]) -> Iterator[Candidate]:
        """Yield those of the ranked rows that are not excluded, and that match the filters."""
        rows, size = (row for row in ranking if not self.excluded[row]), 2
        # The very best is mostly fit to play, so the first batches read little.
        while batch := list(islice(rows, size)):
            yield from self._matching(batch)
            size = min(4 * size, _LARGEST_BATCH)

    def clear_cache(self) -> None:
        """Read tracks anew, since they may have been moved, retagged or forgotten."""
        self._cache.clear()

    def note(self, track: Track) -> None:
        """Record that a track has played. Neither it nor a copy of it will come again."""
        self.separation.note(track)
        self.exclude(track)

    def exclude(self, track: Track) -> None:
        """Leave out a track and its copies, without counting it in the separation."""
        self.excluded[self.index.rows([track.id])] = True
        if self._copies:
            self._copies.add(track)

    def ban(self, track_ids: Sequence[int]) -> None:
        """Leave out tracks that are never to play, and their copies."""
        self.excluded[self.index.rows(track_ids)] = True
        if self._banned and track_ids:
            for track in self._store.tracks.by_ids(track_ids[-MEMORY:]):
                self._banned.add(track)

    def is_eligible(self, track: Track) -> bool:
        """Whether a track may still play, separation aside."""
        out = track.missing or self.excluded[self.index.rows([track.id])].any()
        return not out and self._filter.matches(track) and not self.is_copy(track)

    def repeats(self, track: Track) -> bool:
        """Whether it is a copy of a track that has played."""
        return bool(self._copies and self._copies.holds(track))

    def is_copy(self, track: Track) -> bool:
        """Whether it is a copy of a played or banned track. If so, it is excluded from now on."""
        if not (self.repeats(track) or (self._banned and self._banned.holds(track))):
            return False
        self.excluded[self.index.rows([track.id])] = True
        self._copies_found += 1
        return True

    def shortage(self) -> str:
        """Return a sentence on why no more tracks are left."""
        if self._refused:
            return "Filters or rules leave out the rest: loosen them, or try --no-rules."
        if self._copies_found:
            return "The rest are copies of these: --keep-copies allows them."
        return "The library holds no more to play."

    def _matching(self, rows: list[int]) -> list[Candidate]:
        """Each file that holds a track is judged by itself, and the first that matches plays."""
        cache = self._cache
        if len(cache) > _MOST_CACHED:
            cache.clear()
        if new := {int(self.index.ids[row]): row for row in rows if row not in cache}:
            for track in self._store.tracks.in_every_file(new):
                if new[track.id] not in cache and self._filter.matches(track):
                    cache[new[track.id]] = Candidate(track, separation_keys(track))
            self._refuse([row for row in new.values() if row not in cache])
        return [cache[row] for row in rows if row in cache]

    def _refuse(self, rows: list[int]) -> None:
        self.excluded[rows] = True
        self._refused += len(rows)
        if self._refused > _JUDGED_SINGLY:
            for ids in self._shortlists:
                self.excluded |= np.isin(self.index.ids, ids, invert=True)
