"""The `Selector`, which every track of a list or radio must pass, and artist separation."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.collection.index.embedding import EmbeddingIndex, Rows, ranking
from segue.collection.index.points import point_of, summary_of
from segue.collection.recordings.clusters import copy_in_library
from segue.collection.recordings.copies import confirm
from segue.errors import with_hint
from segue.names import album_key, artists, piece
from segue.selection.filters import Filters, TrackFilter
from segue.selection.rules import load_rules
from segue.selection.works import WorkOrder
from segue.store import Store
from segue.store.tracks import completed
from segue.track import Track

SEARCH_DEPTH = 1000
"""How far down a ranking to look for another artist before the separation is relaxed."""

_JUDGED_SINGLY = 500
"""After so many refusals, a pass over the whole library is the cheaper way to filter."""

_LARGEST_BATCH = 32
_MOST_CACHED = 20_000
_MOST_NAMED = 3

SKIPPED_DAYS = 3
"""For so long after a skip, a track is deprioritised."""

Keys = frozenset[str]
"""The artists and the album of a track."""


class Candidate(NamedTuple):
    track: Track
    keys: Keys
    recording: set[int]
    """The ids of the track and of its copies."""


class Selector:
    """Takes from a ranking the tracks that may come next.

    One serves one index and one thread. For a new index, make another and note what has played.
    `seeds` say which genres to stay in, and which kinds not to keep apart. They are not noted
    as played. A row stands for its recording, and gives the best copy that the filters allow.
    """

    def __init__(
        self,
        store: Store,
        index: EmbeddingIndex,
        filters: Filters,
        seeds: Sequence[Track] = (),
        *,
        bans: bool = True,
    ) -> None:
        self._store, self.index, self._keep_copies = store, index, filters.keep_copies
        rules = load_rules(store, filters.rules)
        gap = rules.spacing if filters.spacing is None else filters.spacing
        self.separation = ArtistSeparation(gap)
        self.works = WorkOrder()
        self.excluded = np.zeros(len(index), bool)
        """The rows known to be out: missing, banned, filtered, played, or copies of those.

        Filters are found out as tracks come up. The caller may set more rows.
        """
        self.excluded[index.missing] = True
        self._filter = TrackFilter(store, index, filters, rules, seeds)
        self.notices = self._filter.notices
        self._cache: dict[int, Candidate] = {}
        self._unplayable: Collection[int] = ()
        self._copies: set[int] = set()
        self._refusals: Counter[str] = Counter()
        self._shortlists = self._filter.shortlists()
        self._has_bans = False
        self.ban(store.plays.banned_ids() if bans else [])

    def choices(self, ranking: Iterable[int]) -> Iterator[Track]:
        """Yield the best track to come next, then those that could take its place.

        That is the order of the ranked rows, but a track that would come too soon after its artist
        or album gives way. Nothing is noted as played.
        """
        waiting: list[tuple[int, int, Track]] = []
        candidates = enumerate(self.candidates(ranking))
        while True:
            for rank, (track, keys, _) in candidates:
                heappush(waiting, (self.separation.shortfall(track, keys), rank, track))
                if not waiting[0][0] or len(waiting) > SEARCH_DEPTH:
                    break
            if not waiting:
                return
            yield heappop(waiting)[2]

    def candidates(self, ranking: Iterable[int]) -> Iterator[Candidate]:
        """Yield those of the ranked rows that are not excluded, and that match the filters."""
        rows, size, given = (row for row in ranking if not self.excluded[row]), 2, set()
        # The very best is mostly fit to play, so the first batches read little.
        while batch := list(islice(rows, size)):
            for candidate in self._matching(batch):
                if candidate.track.id not in given and not self.works.is_too_late(candidate.track):
                    given.add(candidate.track.id)
                    yield candidate
            size = min(4 * size, _LARGEST_BATCH)

    def by_chance(self, random_seed: int, last: Rows | None = None) -> Iterator[int]:
        """Return a ranking in which any row may be first, but those that are to come `last`."""
        costs = np.random.default_rng(random_seed).random(len(self.index), np.float32)
        costs[[] if last is None else last] += 1
        return ranking(costs, self.excluded)

    def best_copy(self, track: Track) -> Track | None:
        """Return the file that would play for a track, unless it is out."""
        if not len(rows := self.index.rows([track.id])):
            return None if track.missing or self._filter.objection(track) else track
        found = next(self.candidates(rows.tolist()), None)
        return found and found.track

    def confirm(self, tracks: Iterable[Track]) -> None:
        """Make sure of the copies of tracks that were asked for, before one takes their place."""
        confirm(self._store, [track.id for track in tracks])
        self._cache.clear()

    def rows_with_copies(self, track_ids: Iterable[int]) -> Rows:
        return self.index.rows(self._store.recordings.with_copies(track_ids))

    def refresh(self, unplayable: Collection[int]) -> None:
        """Read tracks anew, since they may have changed. Copies may play in place of these."""
        self._cache.clear()
        self._unplayable = unplayable

    def note(self, track: Track) -> None:
        """Record that a track has played. Neither it nor a copy of it will come again."""
        self.separation.note(track)
        self.exclude(track)

    def exclude(self, track: Track) -> None:
        """Leave out a track and its copies, without counting it in the separation."""
        for track_id in [track.id] if self._keep_copies else self._recording(track):
            if (row := self.index.row(track_id)) is not None and not self.excluded[row]:
                self.excluded[row] = True
                self._copies |= {track_id} - {track.id}

    def exclude_ids(self, track_ids: NDArray[np.int64], copy_ids: NDArray[np.int64]) -> None:
        """Leave out many tracks of the index at once, as `exclude` does, given their copies."""
        if not self._keep_copies:
            rows = self.index.rows(copy_ids)
            self._copies.update(self.index.ids[rows[~self.excluded[rows]]].tolist())
            self.excluded[rows] = True
        self.excluded[self.index.rows(track_ids)] = True

    def ban(self, track_ids: Sequence[int]) -> None:
        """Leave out tracks that are never to play."""
        self.excluded[self.index.rows(track_ids)] = True
        self._has_bans |= bool(track_ids)

    def repeats(self, track: Track) -> bool:
        """Whether a track is a copy of one that has played."""
        return track.id in self._copies

    def shortage(self, *, rest: bool = True) -> str:
        """Return a sentence on why no more tracks are left."""
        causes = [label for label, _ in self._refusals.most_common(_MOST_NAMED)]
        if causes or self._has_bans:
            subject = "The rest" if rest else "All"
            return f"{subject} are left out by {' and '.join(causes or ['your bans'])}."
        if self._copies:
            return with_hint(
                "The rest are copies of these:",
                "--keep-copies allows them.",
                "a playlist's fine tuning can keep them.",
            )
        return "The library holds no more to play."

    def _recording(self, track: Track) -> Collection[int]:
        store, index = self._store, self.index
        if (row := index.row(track.id)) in self._cache:
            return self._cache[row].recording
        if row is None:
            summary, point = summary_of(store, index.method, track), point_of(store, index, track)
            track = copy_in_library(store, index, track, summary, point) or track
        return store.recordings.with_copies([track.id])

    def _matching(self, rows: list[int]) -> list[Candidate]:
        cache = self._cache
        if len(cache) > _MOST_CACHED:
            cache.clear()
        if new := {int(self.index.ids[row]): row for row in rows if row not in cache}:
            copies = self._store.tracks.copies_of_each(new)
            for track_id, row in new.items():
                if track := self._first_allowed(track_id, files := copies.get(track_id, [])):
                    cache[row] = Candidate(track, separation_keys(track), {c.id for c in files})
                else:
                    self.excluded[row] = True
            if self._refusals.total() > _JUDGED_SINGLY:
                self._refuse_all_unlisted()
        return [cache[row] for row in rows if row in cache]

    def _first_allowed(self, track_id: int, copies: list[Track]) -> Track | None:
        """Return the best copy that passes, judging each with the tags that it or a copy has."""
        objection = None
        for file in copies:
            is_other = file.id != track_id
            if is_other and (self._keep_copies or self.index.row(file.id) is None):
                continue
            if file.id not in self._unplayable:
                track = completed(file, copies) if len(copies) > 1 else file
                if not (objection := self._filter.objection(track)):
                    return track
        self._refusals.update([objection] if objection else [])
        return None

    def _refuse_all_unlisted(self) -> None:
        """Exclude at once every row that is not on some filter's shortlist."""
        for label, ids in self._shortlists:
            unlisted = np.isin(self.index.ids, ids, invert=True) & ~self.excluded
            self._refusals += Counter({label: int(unlisted.sum())})
            self.excluded |= unlisted


def deprioritised_rows(store: Store, index: EmbeddingIndex, filters: Filters) -> Rows:
    """Return the rows to take only when nothing else is left: just skipped, or under 2.5 stars."""
    if filters.rules is False or "rating" in filters.included:
        return index.rows([])
    return index.rows(store.ratings.deprioritised(time.time() - SKIPPED_DAYS * 24 * 3600))


class ArtistSeparation:
    """Keeps one artist or album from coming twice within `gap` tracks, as radio programming does.

    Other versions of a song that has played are kept for last.
    """

    def __init__(self, gap: int) -> None:
        self.gap = gap
        self._recent: deque[Keys] = deque(maxlen=gap)
        self._pieces: set[str] = set()

    def note(self, track: Track) -> None:
        self._recent.appendleft(separation_keys(track))
        if self.gap and (name := piece(track)):
            self._pieces.add(name)

    def shortfall(self, track: Track, keys: Keys) -> int:
        """Return how many tracks too early this one would be: 0 if it may come now."""
        early = next((self.gap - age for age, old in enumerate(self._recent) if old & keys), 0)
        return early or (1 if piece(track) in self._pieces else 0)


def separation_keys(track: Track) -> Keys:
    """Return a track's artists and album. Tracks that share any should not play close together."""
    return artists(track) | ({album} if (album := album_key(track)) else set())


def clashes(all_keys: Sequence[Keys]) -> NDArray[np.bool_]:
    """Return which pairs of tracks share an artist or an album."""
    holders = defaultdict(list)
    for number, keys in enumerate(all_keys):
        for key in keys:
            holders[key].append(number)
    matrix = np.zeros((len(all_keys), len(all_keys)), bool)
    for numbers in holders.values():
        if len(numbers) > 1:
            matrix[np.ix_(numbers, numbers)] = True
    np.fill_diagonal(matrix, False)
    return matrix
