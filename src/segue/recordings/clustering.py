"""Putting new and retagged tracks in the clusters of those that they match."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product, starmap

import numpy as np

from segue.errors import LibraryError
from segue.index.embedding import EmbeddingIndex
from segue.index.ranking import Rows
from segue.methods.describing import unpack_summaries
from segue.names import song
from segue.recordings.matching import WIDEST_DIFFERENCE, WIDEST_GAP, difference, tolerance
from segue.recordings.neighbours import neighbours
from segue.store import Store
from segue.store.recordings import Member
from segue.track import Track

LARGEST_CLUSTER = 64
"""More are not copies, but a block of like sounds such as one drum hit in many takes."""

_PAIRS_AT_ONCE = 2000


def find_copies(store: Store, index: EmbeddingIndex) -> None:
    """Look for the copies of those tracks of an index for which nobody has."""
    if index.method.contains:  # Its scans leave that to the method that it contains.
        return
    if not len(rows := index.rows(store.recordings.unmatched(index.descriptors))):
        return
    with store.transaction(write=False):
        matches = sorted(_matches(store, index, rows))
    # A library that cannot be written still answers, with the copies that it knows.
    with suppress(LibraryError), store.deriving():
        for track_id in store.recordings.clustered(index.ids[rows]):
            _leave_if_unlike(store, track_id)
        for _, a, b in matches:
            join(store, a, b)
        store.recordings.set_matched(index.ids[rows])


def join(store: Store, a: int, b: int) -> None:
    """Make one cluster of two tracks' own, unless tags or lengths tell any of them apart."""
    staying, coming = store.recordings.cluster(a), store.recordings.cluster(b)
    if staying == coming or not (staying and coming) or len(staying + coming) > LARGEST_CLUSTER:
        return
    pairs = _pairs(store, staying, coming)
    if not all(starmap(tolerance, pairs)):
        return
    if sum(each.confirmed for each in coming) > sum(each.confirmed for each in staying):
        a, staying, coming = b, coming, staying
    if not (host := next(each for each in staying if each.id == a)).cluster:
        label = store.recordings.new_label()
        store.recordings.save([host := host._replace(cluster=label, recording=label)])
    # Encoded audio that begins alike is no conversion, but an edit or an accident.
    is_edit = not {each.head for each in staying}.isdisjoint(each.head for each in coming)
    is_doubtful = is_edit or any(starmap(_are_other_songs, pairs))
    recording = store.recordings.new_label() if is_doubtful else host.recording
    store.recordings.save(
        each._replace(cluster=host.cluster, recording=recording, confirmed=False) for each in coming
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


def _leave_if_unlike(store: Store, track_id: int) -> None:
    """New tags may say that a track is another version after all."""
    members = store.recordings.cluster(track_id)
    own = [each for each in members if each.id == track_id]
    others = [each for each in members if each.id != track_id]
    if not all(starmap(tolerance, _pairs(store, own, others))):
        store.recordings.save([own[0]._replace(cluster=None, recording=None, confirmed=False)])


def _are_other_songs(a: Track, b: Track) -> bool:
    """Against the tags, only the whole audio is evidence enough, as long as it can be heard."""
    return len({song(a), song(b)} - {None}) > 1 and not (a.missing or b.missing)


def _pairs(store: Store, these: list[Member], those: list[Member]) -> list[tuple[Track, ...]]:
    return list(product(*(store.tracks.by_ids(m.id for m in some) for some in (these, those))))
