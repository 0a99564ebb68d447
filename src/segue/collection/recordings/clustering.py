"""Putting new and retagged tracks in the clusters of those that they match."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from segue.analysis.methods import unpack_summaries
from segue.collection.index.embedding import EmbeddingIndex
from segue.collection.index.ranking import Rows
from segue.collection.recordings.matching import (
    WIDEST_DIFFERENCE,
    WIDEST_GAP,
    difference,
    tolerance,
)
from segue.collection.recordings.neighbours import neighbours
from segue.errors import LibraryError
from segue.names import edition, likeness, song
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
    clusters = store.recordings.cluster(a), store.recordings.cluster(b)
    if clusters[0] == clusters[1] or not all(clusters) or sum(map(len, clusters)) > LARGEST_CLUSTER:
        return
    staying, coming = sorted(clusters, key=lambda some: (-sum(m.confirmed for m in some), some))
    tracks = _tracks(store, staying + coming)
    if not all(tolerance(tracks[x.id], tracks[y.id]) for x in staying for y in coming):
        return
    if not staying[0].cluster:
        label = store.recordings.new_label()
        staying = [staying[0]._replace(cluster=label, recording=label)]
        store.recordings.save(staying)
    for member in coming:
        recording = _likeliest(member, staying, tracks) or store.recordings.new_label()
        staying.append(
            member._replace(cluster=staying[0].cluster, recording=recording, confirmed=False)
        )
        store.recordings.save(staying[-1:])


def _likeliest(new: Member, members: list[Member], tracks: dict[int, Track]) -> int | None:
    """Return the recording to count a track with until it is heard. Converted files keep names."""
    own = tracks[new.id]
    doubted = {m.recording for m in members if _is_doubtful(own, tracks[m.id], new.head == m.head)}
    hosts = [member for member in members if member.recording not in doubted]
    if len({host.recording for host in hosts}) > 1:
        hosts.sort(key=lambda host: -likeness(own, tracks[host.id]))
    return hosts[0].recording if hosts else None


def _is_doubtful(a: Track, b: Track, begin_alike: bool) -> bool:
    """Whether only the whole audio is evidence enough, and can be heard.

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


def _leave_if_unlike(store: Store, track_id: int) -> None:
    """New tags may say that a track is another version after all."""
    members = {each.id: each for each in store.recordings.cluster(track_id)}
    tracks = _tracks(store, members.values())
    if not all(tolerance(tracks[track_id], other) for other in tracks.values()):
        alone = members[track_id]._replace(cluster=None, recording=None, confirmed=False)
        store.recordings.save([alone])


def _tracks(store: Store, members: Iterable[Member]) -> dict[int, Track]:
    return {track.id: track for track in store.tracks.by_ids(each.id for each in members)}
