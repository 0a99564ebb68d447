"""Clusters: tracks whose excerpts, tags and lengths are those of one recording.

The test is on descriptions from before the fit, so it is the same in a library of any size. A
description is full of accidents of the recording, which a copy shares and nothing else does: even
two takes of white noise differ by 0.23 or more, and the limits for sound alone lie below that.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segue.analysis.dsp.linear import canberra
from segue.analysis.methods import Description, Floats, Method, unpack_summaries
from segue.collection.index.embedding import EmbeddingIndex, Rows, nearest
from segue.collection.index.points import summary_of
from segue.errors import LibraryError, SeedError
from segue.names import are_other_versions, edition, likeness, plain, song, version
from segue.store import Store
from segue.store.index_files import BLOCK, blocks
from segue.store.recordings import Member
from segue.track import Track

WIDEST_DIFFERENCE = 0.24
WIDEST_GAP = 12.0
"""Editions of one recording differ in the silence around it by up to so many seconds."""

SAME_LENGTH = 0.3
_TRIED = 8
_TRIED_IF_ESTIMATED = 64

NEIGHBOURS = 6
TREES = 8
LEAF_SIZE = 256
"""One tree parts two copies about one time in three, so all of them hardly ever do."""

_FEW = 200
"""To compare so many tracks with all others costs less than the trees."""

LARGEST_CLUSTER = 64
"""A larger group is not of copies, but a block of like sounds, such as takes of one drum hit."""

_PAIRS_AT_ONCE = 2000
_ATTEMPTS = 3


def difference(method: Method, these: NDArray[Any], those: NDArray[Any]) -> Floats:
    """Return the Canberra distance along rows, on the scale of the limits here."""
    a, b = these.astype(np.float32, copy=False), those.astype(np.float32, copy=False)
    result: Floats = canberra(a, b) / method.distinctness
    return result


def tolerance(a: Track, b: Track) -> float:
    """Return how much two copies may differ in sound: the more else agrees, the more."""
    gap, names = abs(a.duration - b.duration), (song(a), song(b))
    if are_other_versions(a, b):
        return 0
    # One voice in one room sounds the same all through a book, whatever it says.
    if (a.is_speech or b.is_speech) and _title(a) != _title(b):
        return 0
    if not all(names):
        return 0.2 if gap <= SAME_LENGTH else 0.19 if gap <= 4 else 0
    if names[0] != names[1]:
        return 0.15 if gap <= SAME_LENGTH else 0
    if version(a) != version(b):
        return 0.1 if gap <= SAME_LENGTH else 0
    return WIDEST_DIFFERENCE if gap <= WIDEST_GAP else 0


def copy_in_library(
    store: Store, index: EmbeddingIndex, track: Track, summary: NDArray[Any], point: Floats
) -> Track | None:
    """Return a copy of a track that is not in the index."""
    rows = nearest(index.distances(point), _TRIED_IF_ESTIMATED if index.is_outdated else _TRIED)
    for other in store.tracks.by_ids(index.ids[rows]):
        if limit := tolerance(track, other):
            with suppress(SeedError):
                theirs = summary_of(store, index.method, other)
                if _pair_difference(index.method, summary, theirs) < limit:
                    return other
    return None


def _pair_difference(method: Method, *two: NDArray[Any]) -> float:
    """Compare features of the signal. The limits are not for a network's view of the style."""
    if not method.contains:
        return float(difference(method, *two))
    return _pair_difference(method.contains, *(method.contained(Description(s))[0] for s in two))


def _title(track: Track) -> str:
    return plain(track.title or track.path.stem)


def neighbours(index: EmbeddingIndex, rows: Rows) -> Rows:
    """Return pairs of rows, each pair once: these, with the few that are nearest to each."""
    others = _exact(index, rows) if len(rows) <= _FEW else _approximate(index)[rows]
    ours, theirs = np.broadcast_arrays(rows[:, None], others)
    codes = np.unique(np.minimum(ours, theirs) * len(index) + np.maximum(ours, theirs))
    pairs = np.column_stack(np.divmod(codes, len(index)))
    distinct: Rows = pairs[pairs[:, 0] != pairs[:, 1]]
    return distinct


def _exact(index: EmbeddingIndex, rows: Rows) -> Rows:
    """Return each row's nearest, itself among them."""
    points = index.points[rows]
    if not index.method.has_vectors or len(index) <= BLOCK:
        return np.array([nearest(index.distances(point), NEIGHBOURS + 1) for point in points])
    # One pass over the index serves all the rows. It keeps what beats the best few so far.
    best = np.full((NEIGHBOURS + 1, len(rows)), -np.inf, np.float32)
    shortlist, kept = [], []
    for start, block in blocks(index.points):
        cosines = block @ points.T
        near = np.unique(np.flatnonzero(cosines > best[0]) // len(rows))
        best = np.sort(np.vstack([best, cosines[near]]), axis=0)[-len(best) :]
        near = near[(cosines[near] >= best[0]).any(axis=1)]
        shortlist.append(start + near)
        kept.append(block[near])
    few = np.vstack(kept)
    ranked = [nearest(index.distances(point, few), NEIGHBOURS + 1) for point in points]
    return np.concatenate(shortlist)[ranked]


def _approximate(index: EmbeddingIndex) -> Rows:
    """Return each row's nearest in any leaf. Where there are too few, it is its own."""
    rng, everything = np.random.default_rng(0), np.arange(len(index))
    best = np.full((len(index), NEIGHBOURS), np.inf, np.float32)
    partners = np.repeat(everything[:, None], NEIGHBOURS, axis=1)
    for _ in range(TREES if len(index) > LEAF_SIZE else 1):
        new, others = np.empty_like(best), np.empty_like(partners)
        for rows, points in _leaves(index, everything, index.points, rng):
            distances, each = index.pairwise(points), np.arange(len(rows))
            distances[each, each] = np.inf
            for rank in range(NEIGHBOURS):
                closest = distances.argmin(axis=1)
                new[rows, rank], others[rows, rank] = distances[each, closest], rows[closest]
                distances[each, closest] = np.inf
        new[(others[:, :, None] == partners[:, None, :]).any(axis=2)] = np.inf
        best, partners = np.hstack([best, new]), np.hstack([partners, others])
        kept = np.argsort(best, kind="stable")[:, :NEIGHBOURS]
        best, partners = np.take_along_axis(best, kept, 1), np.take_along_axis(partners, kept, 1)
    return partners


def _leaves(
    index: EmbeddingIndex, rows: Rows, points: Floats, rng: "np.random.Generator"
) -> Iterator[tuple[Rows, Floats]]:
    """Halve the rows again and again, by which of two random tracks each is nearer to.

    This is a random projection tree (Dasgupta and Freund 2008).
    """
    if len(rows) <= LEAF_SIZE:
        yield rows, points
        return
    a, b = points[rng.choice(len(rows), 2, replace=False)]
    lead = index.distances(a, points) - index.distances(b, points)
    for half in np.array_split(np.argpartition(lead, len(rows) // 2), 2):
        yield from _leaves(index, rows[half], points[half], rng)


def find_copies(store: Store, index: EmbeddingIndex) -> None:
    """Put an index's new and retagged tracks in the clusters of those that they match."""
    if index.method.contains:  # Its scans leave that to the method that it contains.
        return
    if not len(rows := index.rows(store.recordings.unmatched(index.descriptors))):
        return
    with store.transaction(write=False):
        matches = sorted(_matches(store, index, rows))
    pairs = [(a, b) for _, a, b in matches]
    # A library that cannot be written still answers, with the copies that it knows.
    with suppress(LibraryError):
        join_clusters(store, pairs, matched=index.ids[rows].tolist())


def join_clusters(
    store: Store, pairs: Sequence[tuple[int, int]], *, matched: Sequence[int] = ()
) -> None:
    """Put each pair of tracks in one cluster, and note that the `matched` need no further search.

    The work is done in memory, and the write lock is taken only to store it. It is done again if
    another process has changed these clusters meanwhile, and in the end left to that one.
    """
    for _ in range(_ATTEMPTS):
        with store.transaction(write=False):
            clustered = store.recordings.clustered(matched)
            ids = {*clustered, *chain.from_iterable(pairs)}
            before, label = store.recordings.members(ids), store.recordings.new_label()
            clusters = _Clusters(store, before, label)
            for track_id in clustered:
                clusters.leave_if_unlike(track_id)
            for a, b in pairs:
                clusters.join(a, b)
        with store.deriving():
            if (store.recordings.members(ids), store.recordings.new_label()) == (before, label):
                store.recordings.save(set(clusters.members.values()).difference(before))
                store.recordings.set_matched(matched)
                return


class _Clusters:
    """Some clusters in memory. New labels count up from `label`."""

    def __init__(self, store: Store, members: list[Member], label: int) -> None:
        self._store, self._labels = store, count(label)
        self.members: dict[int, Member] = {}
        self._ids: dict[int | None, set[int]] = defaultdict(set)
        for member in members:
            self._put(member)

    def join(self, a: int, b: int) -> None:
        """Make one cluster of two tracks' own, unless tags or lengths tell any of them apart."""
        both = self._cluster(a), self._cluster(b)
        if both[0] == both[1] or not all(both) or sum(map(len, both)) > LARGEST_CLUSTER:
            return
        staying, coming = sorted(both, key=lambda some: (-sum(m.confirmed for m in some), some))
        tracks = self._tracks(staying + coming)
        if not all(tolerance(tracks[x.id], tracks[y.id]) for x in staying for y in coming):
            return
        if not staying[0].cluster:
            label = next(self._labels)
            staying = [staying[0]._replace(cluster=label, recording=label)]
            self._put(staying[0])
        for member in coming:
            recording = _likeliest(member, staying, tracks) or next(self._labels)
            staying.append(
                member._replace(cluster=staying[0].cluster, recording=recording, confirmed=False)
            )
            self._put(staying[-1])

    def leave_if_unlike(self, track_id: int) -> None:
        """Take a track out of its cluster if new tags say that it is another version."""
        tracks = self._tracks(self._cluster(track_id))
        if not all(tolerance(tracks[track_id], other) for other in tracks.values()):
            member = self.members[track_id]
            self._put(member._replace(cluster=None, recording=None, confirmed=False))

    def _cluster(self, track_id: int) -> list[Member]:
        if not (member := self.members.get(track_id)):
            return []
        ids = self._ids[member.cluster] if member.cluster else [track_id]
        return [self.members[each] for each in sorted(ids)]

    def _put(self, member: Member) -> None:
        if old := self.members.get(member.id):
            self._ids[old.cluster].remove(member.id)
        self.members[member.id] = member
        self._ids[member.cluster].add(member.id)

    def _tracks(self, members: Iterable[Member]) -> dict[int, Track]:
        return {track.id: track for track in self._store.tracks.by_ids(m.id for m in members)}


def _likeliest(new: Member, members: list[Member], tracks: dict[int, Track]) -> int | None:
    """Return the recording to count a track with until it is heard. Converted files keep names."""
    own = tracks[new.id]
    unlikely = {
        m.recording for m in members if _needs_hearing(own, tracks[m.id], new.head == m.head)
    }
    likely = [member for member in members if member.recording not in unlikely]
    if len({each.recording for each in likely}) > 1:
        likely.sort(key=lambda each: -likeness(own, tracks[each.id]))
    return likely[0].recording if likely else None


def _needs_hearing(a: Track, b: Track, begin_alike: bool) -> bool:
    """Whether two tracks count as copies only once all their audio, being there, is compared.

    Encoded audio that begins alike is no conversion, but an edit or an accident.
    """
    are_other_songs = len({song(a), song(b)} - {None}) > 1
    return (begin_alike or are_other_songs or edition(a) != edition(b)) and not (
        a.missing or b.missing
    )


def _matches(store: Store, index: EmbeddingIndex, rows: Rows) -> Iterator[tuple[float, int, int]]:
    """Yield the difference and the ids of each matching pair."""
    ids, places = np.unique(index.ids[neighbours(index, rows)], return_inverse=True)
    known = store.tracks.durations(ids)  # A track may have been forgotten meanwhile.
    lengths = np.array([known.get(track_id, np.nan) for track_id in ids.tolist()])[places]
    pairs = ids[places][np.abs(lengths[:, 0] - lengths[:, 1]) <= WIDEST_GAP]
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        some = pairs[start : start + _PAIRS_AT_ONCE]
        stored = store.descriptions.summaries(index.descriptors, some.ravel().tolist())
        if len(stored) < some.size:  # They have just been replaced, and will be matched again.
            return
        summaries = unpack_summaries(index.method, stored)
        differences = difference(index.method, summaries[::2], summaries[1::2])
        close = differences < WIDEST_DIFFERENCE
        tracks = {track.id: track for track in store.tracks.by_ids(np.unique(some[close]))}
        for (a, b), by in zip(some[close].tolist(), differences[close].tolist(), strict=True):
            if by < tolerance(tracks[a], tracks[b]):
                yield by, a, b
